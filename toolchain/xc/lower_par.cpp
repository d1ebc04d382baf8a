// Each thread of a par becomes a function, which is given a struct of the variables that it shares with its
// parent. A routine in assembly starts them. The first runs on the thread that met the par, and the others on
// stacks in that routine's frame; their sizes are expressions that only the mapper can work out.
#include <algorithm>
#include <utility>

#include "toolchain/xc/lowering.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

// The frame, from sp up: the word that a callee may use, r4, and each child's stack. A stack of n words
// takes n + 1, since its thread may use the word that its sp points at.
std::string par_routine(const std::string& name, const std::vector<std::string>& entries) {
  std::string text = fmt::format(".pushsection .text\n.cc_top {0}.function, {0}\n.set {0}.top0, 1\n", name);
  std::string starts;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    text += fmt::format(".set {0}.top{1}, {0}.top{2} + {3}.nstackwords + 1\n", name, i, i - 1, entries[i]);
    starts += fmt::format(
        "getst r1, res[r4]\nldap r11, {2}\ninit t[r1]:pc, r11\nldap r11, {0}.done\ninit t[r1]:lr, r11\n"
        "ldaw r11, sp[{0}.top{1}]\ninit t[r1]:sp, r11\nset t[r1]:r0, r0\n",
        name, i, entries[i]);
  }
  return text +
         fmt::format(
             ".set {0}.frame, {0}.top{1} + 1\n.align 4\n.type {0}, @function\n{0}:\n.cfi_startproc\n"
             "entsp {0}.frame\n.cfi_def_cfa_offset 4 * {0}.frame\n.cfi_offset 15, 0\n"
             "stw r4, sp[1]\n.cfi_rel_offset 4, 4\ngetr r4, 3\n{2}msync res[r4]\nbl {3}\nmjoin res[r4]\n"
             "freer res[r4]\nldw r4, sp[1]\nretsp {0}.frame\n.cfi_endproc\n.size {0}, . - {0}\n"
             ".type {0}.done, @function\n{0}.done:\n.cfi_startproc\n.cfi_undefined 15\nssync\n.cfi_endproc\n"
             ".size {0}.done, . - {0}.done\n.cc_bottom {0}.function\n.popsection",
             name, entries.size() - 1, starts, entries[0]);
}

// A thread that is just `f();` can start at f.
const Function* bare_call(const Stmt& body) {
  const auto* evaluation = body.as<Evaluation>();
  const Call* call = evaluation ? evaluation->expression->as<Call>() : nullptr;
  if (!call || !call->arguments.empty() || call->stack_pragma || evaluation->expression->type->record)
    return nullptr;
  return call->function() && call->function()->attributes.instruction.empty() ? call->function() : nullptr;
}

bool has_bound_variable(const Variable& variable) {
  return variable.has_hidden_bound || variable.bound ||
         (variable.is_reference() && variable.type->base->is_open_array());
}

// The threads that use the channel, first end first.
std::vector<const Thread*> users_of(const Channel& channel, const std::vector<Thread>& threads) {
  std::vector<const Thread*> users;
  for (const Thread& thread : threads) {
    if (thread.ends.contains(channel)) users.push_back(&thread);
  }
  return users;
}

}  // namespace

void Lowering::lower(const Stmt& s, const Par&) { par(s, analysis_.plans.at({&s, frame_.bindings})); }

void Lowering::par(const Stmt& s, const std::vector<Thread>& threads) {
  if (threads.empty()) return;
  frame_.has_par = true;
  const Text name = fmt::format("{}__par{}", function_->name->text, ++last_par_);
  std::set<int> captured;
  std::vector<Text> entries;
  Text definitions;
  for (const Thread& thread : threads) {
    if (const Function* function = bare_call(*thread.body)) {
      keep(*function);
      entries.push_back(function->symbol());
    } else {
      entries.push_back(fmt::format("{}_thread{}", name, entries.size() + 1));
      definitions += thread_function(s, thread, entries.back(), "struct " + name, captured);
    }
  }
  assembly(par_routine(name, entries));

  Text fields;
  Text values;
  for (const int id : captured) {
    const Variable& variable = unit_.variables[id];
    const Text own = name_of(variable);
    fields += declare_shared(variable, own) + "; ";
    values += (is_shared_by_address(variable) ? "&" + storage(variable) : own) + ", ";
    if (variable.type->holds(Kind::chan)) {
      fields += declare_shared(variable, other_end(variable)) + "; ";
      values += other_end(variable) + ", ";
    } else if (has_bound_variable(variable)) {
      fields += "unsigned " + bound_name(variable) + "; ";
      values += bound_name(variable) + ", ";
    }
  }
  functions_ += fmt::format("struct {0} {{ {1}}};\nvoid {0}();\n{2}", name, fields, definitions);
  emit(captured.empty() ? name + "();" : fmt::format("{0}(&(struct {0}){{{1}}});", name, values));
}

Lowering::Text Lowering::declare_shared(const Variable& variable, const Text& name) {
  const Type& type = *variable.type;
  return is_shared_by_address(variable) ? types_.declare(type, "(*" + name + ")")
                                        : types_.declare_parameter(type, name);
}

Lowering::Text Lowering::thread_function(const Stmt& par, const Thread& thread, const Text& name,
                                         const Text& shared, std::set<int>& captured) {
  Frame outer =
      std::exchange(frame_, {.bindings = thread.bindings, .first_inner_id = par.as<Par>()->first_inner_id});
  frame_.cleanups.resize(outer.cleanups.size() + 2 * thread.levels);
  mark(*thread.body->at);
  emit(fmt::format("__attribute__((used)) static void {}({} *__shared) {{\f", name, shared));
  const std::size_t start = frame_.out.size();
  braced(*thread.body);
  Text copies;
  for (const int id : frame_.captured) copies += unpack(unit_.variables[id], thread);
  frame_.out.insert(start, copies);
  captured.insert(frame_.captured.begin(), frame_.captured.end());
  Text text = finished_body();
  frame_ = std::move(outer);
  return text;
}

Lowering::Text Lowering::unpack(const Variable& variable, const Thread& thread) {
  if (variable.type->holds(Kind::chan)) return unpack_channels(variable, thread);
  const Text name(variable.name->text);
  Text text = fmt::format("{} = __shared->{}; ", declare_shared(variable, name), name);
  if (has_bound_variable(variable))
    text += fmt::format("unsigned {0} = __shared->{0}; ", bound_name(variable));
  return text;
}

// The second thread to use a channel sees its two ends the other way round. One that is first for some
// elements of an array and second for others, like a stage of a pipeline, needs arrays of its own.
Lowering::Text Lowering::unpack_channels(const Variable& variable, const Thread& thread) {
  const Text names[] = {Text(variable.name->text), other_end(variable)};
  const auto first = thread.ends.lower_bound({variable.id, 0});
  const auto last = thread.ends.lower_bound({variable.id + 1, 0});
  const auto is_second = [](const auto& entry) { return entry.second == End::second; };
  const bool swaps = std::any_of(first, last, is_second);
  const bool is_mixed = swaps && !std::all_of(first, last, is_second);
  Text text;
  for (int side = 0; side < (frame_.has_par ? 2 : 1); ++side) {
    if (!is_mixed) {
      text += fmt::format("{} = __shared->{}; ", declare_shared(variable, names[side]), names[side ^ swaps]);
      continue;
    }
    text += types_.declare(*variable.type, names[side]) + "; ";
    for (auto entry = first; entry != last; ++entry) {
      text += fmt::format("((unsigned *){0})[{2}] = ((unsigned *)__shared->{1})[{2}]; ", names[side],
                          names[side ^ is_second(*entry)], entry->first.second);
    }
  }
  return text;
}

// A `main` that places its threads becomes a `main` for each tile, with that tile's threads and channel ends.
void Lowering::tiled_main(const Function& main) {
  const std::vector<const Stmt*>& items = main.body->as<Block>()->items;
  const Stmt& s =
      **std::find_if(items.begin(), items.end(), [](const Stmt* item) { return item->as<Par>(); });
  const std::vector<Thread>& threads = analysis_.plans.at({&s, {}});
  std::map<int, std::vector<Thread>> tiles;
  for (const Thread& thread : threads) tiles[thread.tile.value_or(0)].push_back(thread);
  if (tiles.empty()) tiles[0];
  for (const auto& [tile, own] : tiles) {
    const Text name = fmt::format("main__tile{}", tile);
    begin_function(main, "int " + name + closed(main_parameters(main), "void"));
    frame_.result = "0";
    assembly(fmt::format(".on_tile {}, {}", name, tile));
    for (const Stmt* item : items) {
      if (item == &s) break;
      const auto* declaration = item->as<Declaration>();
      if (!declaration || !allocates(*declaration->variable)) {
        statement(*item);
        continue;
      }
      mark(*item->at);
      tile_channels(*declaration->variable, threads, tile);
      frame_.cleanups.emplace_back();
    }
    mark(*s.at);
    par(s, own);
    end_function();
  }
}

// The mapper connects a channel between two tiles before either starts. None of these is ever freed.
void Lowering::tile_channels(const Variable& variable, const std::vector<Thread>& threads, int tile) {
  const Text name(variable.name->text);
  emit(types_.declare(*variable.type, name) + "; " + types_.declare(*variable.type, other_end(variable)) +
       ";");
  int element = 0;
  for (const Leaf& leaf : leaves("", *variable.type)) {
    const std::vector<const Thread*> users = users_of({variable.id, element++}, threads);
    if (users.empty()) continue;
    const int tiles[] = {users.front()->tile.value_or(0), users.back()->tile.value_or(0)};
    const Text ends[] = {name + leaf.text, other_end(variable) + leaf.text};
    if (tiles[0] != tile && tiles[1] != tile) continue;
    if (tiles[0] == tiles[1]) {
      emit(new_channel(ends[0], ends[1]));
      continue;
    }
    const Text stem = fmt::format("main__{}_{}_end", name, element - 1);
    const int side = tiles[1] == tile;
    emit(fmt::format("extern const unsigned {0}{1}; {2} = {0}{1};", stem, side, ends[side]));
    if (side == 0) assembly(fmt::format(".tile_channel {0}0, {1}, {0}1, {2}", stem, tiles[0], tiles[1]));
  }
}

}  // namespace toolchain::xc
