#include "toolchain/xc/desugar/connections.hpp"

#include <algorithm>

#include "toolchain/xc/desugar/messages.hpp"
#include "toolchain/xc/desugar/resources.hpp"

namespace toolchain::xc {

using Task = Placement::Task;

struct Connector::Making {
  const Variable& variable;
  const Interface& interface;
  const Placement* par;
  Statements taking;
  Statements freeing;
  std::map<const Task*, const Expr*> shared;  // the channel end of each server that needs only one
  std::map<int, const Expr*> channels;        // by element, of the servers whose clients are on this tile
};

namespace {

// For xsim's reports: the names of the variable, the server and each function, parted by spaces.
const Expr* names(Builder& make, const Variable& variable, const Task* server) {
  const Call* call = server ? server->branch->call() : nullptr;
  std::string text = fmt::format("{} {}", variable.name->text, call ? call->function()->name->text : "");
  for (const Method& method : variable.type->element().interface()->methods)
    text += fmt::format(" {}", method.name->text);
  return make.expr(make.types.pointer_to(make.types.character), String{std::move(text)});
}

// Room for the largest call that can come from another tile.
const Variable& new_buffer(Builder& make, const Interface& interface) {
  std::int64_t words = 0;
  for (const Method& method : interface.methods) words = std::max(words, message_of(make, method).words);
  return make.temporary(
      "buffer", make.types.array_of(make.types.integer(8, true), (layout::call_words + words + 1) / 2));
}

}  // namespace

const Stmt* Connector::declare(const Variable& variable, const Placement* par, bool is_in_tiled_main) {
  Making making{variable, *variable.type->element().interface(), par, {make_.declare(variable)}};
  int index = 0;
  if (par || !is_in_tiled_main) {
    for (const ResourcePart& part : resources_in(make_, make_.name(variable)))
      connect(making, part.place, {variable.id, index++});
  }
  if (variable.type->is_array()) note_sharers(making);
  // Another tile may still be sending to one whose threads have all ended.
  if (is_in_tiled_main) making.freeing.clear();
  making.taking.push_back(
      make_.stmt(Cleanup{make_.sequence({making.freeing.rbegin(), making.freeing.rend()})}));
  return make_.sequence(std::move(making.taking));
}

void Connector::connect(Making& making, const Expr* end, const Channel& connection) {
  const Placement* par = making.par;
  const Task* server = par ? par->owner(connection, Role::server) : nullptr;
  const Task* client = par ? par->owner(connection, Role::client) : nullptr;
  const auto is_here = [&](const Task* task) { return task && (!par->tile || task->tile == *par->tile); };
  if (par && !is_here(server) && !is_here(client)) return;
  const bool is_remote = server && client && server->tile != client->tile;
  if (const Token* tie = is_remote ? making.interface.ties_to_tile : nullptr) {
    throw Fault{
        making.variable.name->place(),
        fmt::format("the ends of '{}' are on different tiles, but must be on one",
                    making.variable.name->text),
        {{tie->place(),
          tie->is("sametile")
              ? "the interface says so here"
              : "this function passes a pointer or a resource, which means nothing on another tile"}}};
  }

  const Expr* none = make_.number(0);
  const Expr* calls = is_remote && !is_here(server) ? none : server_channel(making, server, client);
  const Expr* notifications =
      making.interface.notifications && (!par || is_here(client)) ? new_channel_end(making) : none;
  const Expr* record = make_.name(make_.temporary("connection", make_.words(layout::connection_words)));
  making.taking.insert(making.taking.end(),
                       {make_.declare(*record->variable()), make_.assign(end, make_.word(record)),
                        make_.evaluate(make_.runtime("__xc_connect", {record, calls, notifications,
                                                                      names(make_, making.variable, server),
                                                                      make_.number(connection.second)}))});
  if (notifications != none)
    making.freeing.push_back(make_.evaluate(make_.runtime("__xc_disconnect", {record})));
  if (!is_remote && !calls->as<Number>()) making.channels[connection.second] = calls;
  if (!is_remote) return;

  const Variable* buffer = is_here(server) ? &new_buffer(make_, making.interface) : nullptr;
  if (buffer) making.taking.push_back(make_.declare(*buffer));
  const Expr* other_tile = link(*par->tile, (buffer ? client : server)->tile);
  making.taking.push_back(make_.evaluate(
      make_.runtime("__xc_connect_tiles", {record, other_tile, buffer ? make_.name(*buffer) : none})));
}

// It counts only if the elements that share the first one's channel end are all at the front.
void Connector::note_sharers(Making& making) {
  if (!making.channels.contains(0)) return;
  int count = 0;
  for (const auto& [index, channel] : making.channels) {
    if (channel == making.channels.at(0) && index != count++) return;
  }
  making.taking.push_back(
      make_.evaluate(make_.runtime("__xc_share_server", {make_.name(making.variable), make_.number(count)})));
}

const Expr* Connector::server_channel(Making& making, const Task* server, const Task* client) {
  if (making.par && !client) return make_.number(0);
  if (!server || server == client || server->tile != client->tile) return new_channel_end(making);
  const auto stays = [&](const Task* task, Role role) {
    return keeps_ends(*task->branch->body, making.interface, role);
  };
  const bool is_only_direct =
      server->is_distributed ? !server->needs_lock
                             : server->group && server->group == client->group && stays(client, Role::client);
  if (is_only_direct && !making.interface.notifications) return make_.number(0);
  if (!making.shared.contains(server) && !server->is_distributed && !stays(server, Role::server))
    return new_channel_end(making);
  const Expr*& shared = making.shared[server];
  if (!shared) shared = new_channel_end(making);
  return shared;
}

const Expr* Connector::new_channel_end(Making& making) {
  const Expr* id = make_.name(make_.temporary("id"));
  making.taking.insert(making.taking.end(),
                       {make_.declare(*id->variable()), make_.assembly("getr %0, 2", {writing(id)}, {})});
  making.freeing.push_back(free_resource(make_, id));
  return id;
}

// The mapper connects one channel between each two tiles, over which they tell each other their channel ends.
const Expr* Connector::link(int here, int there) {
  const auto symbol = [](int from, int to) { return fmt::format("main__tile{}_to_tile{}", from, to); };
  const Variable*& end = links_[{here, there}];
  if (!end) {
    end = &make_.external(symbol(here, there));
    if (here < there) {
      make_.program.assembly.push_back(
          fmt::format(".tile_channel {}, {}, {}, {}", symbol(here, there), here, symbol(there, here), there));
    }
  }
  return make_.name(*end);
}

}  // namespace toolchain::xc
