#include "sim/report/wait_cause.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "isa/board/pins.hpp"
#include "sim/report/interface_waits.hpp"
#include "sim/report/waiting.hpp"

namespace sim {
namespace {

using StoppedTile = StoppedBoard::StoppedTile;

constexpr std::string_view route_rule = "a route holds its link until END or PAUSE is sent";

bool has_on_stack(const StoppedTile& tile, unsigned thread, Word value) {
  const Memory& memory = tile.view->memory();
  return std::ranges::any_of(tile.backtraces[thread], [&](const Frame& frame) {
    for (Address word = frame.sp; word <= frame.base && memory.contains(word); word += 4) {
      if (memory.word(word) == value) return true;
    }
    return false;
  });
}

// A channel end belongs to nobody in particular, so this goes by the best evidence there is. An id may also
// be an innocent small number, which is why a register or a word of stack counts for least.
int evidence_of_use(const StoppedTile& tile, unsigned number, unsigned end) {
  const Tile& state = tile.view->tile();
  const Thread& t = state.threads[number];
  const ResourceId id = state.channels.id_of(end);
  if ((t.wait && t.wait.resource == id) || std::ranges::count(state.events.enabled_by(number), id) != 0)
    return 5;
  if (state.channels.ends[end].user == number) return 4;
  if (t.instructions == 0 || t.wait.reason == WaitReason::slaves) return 0;
  // A master still has copies of the ends that it allocated for its slaves.
  const bool is_master = std::ranges::any_of(state.synchronisers, [&](const Synchroniser& sync) {
    return sync.slaves != 0 && sync.master == number;
  });
  if (std::count(t.r.begin(), t.r.begin() + Context::cp, raw(id)) != 0) return t.in_use && !is_master ? 3 : 1;
  if (has_on_stack(tile, number, raw(id))) return is_master ? 1 : 2;
  return 0;
}

std::string port_name(unsigned index) { return resource_name(ResourceId{isa::port_layouts()[index].id}); }

// A port does nothing without the edges of its clock, so that is looked at first.
std::string port_obstacle(const Ports& ports, ResourceId id) {
  if (type_of(id) == ResourceType::clock_block) {
    const auto source = ports.clock_blocks()[number_of(id)].source;
    return "it cannot stop until it is low" +
           (source ? ", and it follows the pin of " + port_name(*source) : "");
  }
  const unsigned index = isa::find_port(raw(id)).value(), number = ports.clock_of(index);
  const ClockBlock& clock = ports.clock_blocks()[number];
  const Port port = ports.port(index);
  const std::string its_clock =
      number == 0 ? "its clock, XS1_CLKBLK_REF," : fmt::format("its clock, XS1_CLKBLK_{},", number);
  if (!clock.in_use) return its_clock + " is switched off";
  if (!clock.running) return its_clock + " is not running: it was never started, or has been stopped";
  if (clock.source)
    return fmt::format("{} ticks only when the pin of {} changes", its_clock, port_name(*clock.source));
  if (port.uses_ready_in() && !port.ready_in) {
    if (!clock.ready_in)
      return fmt::format("it needs a ready signal, and {} has no port to give one", its_clock);
    return fmt::format("it needs a ready signal, and the pin of {} is low", port_name(*clock.ready_in));
  }
  if (port.condition == Port::Condition::none) return "only its pins or its clock can provide that";
  return fmt::format("its pins must {} {:#x}",
                     port.condition == Port::Condition::equal ? "become" : "change from",
                     port.comparand & port.mask());
}

// The questions about one thread's wait. Each answer notes in `awaited_` the threads that it names.
class Inquiry {
 public:
  Inquiry(const StoppedBoard& board, BoardThread waiter)
      : board_(board), waiter_(waiter), tile_(state_of(waiter.tile)) {}

  WaitCause answer() && {
    std::string text = explain();
    return {std::move(text), std::move(awaited_)};
  }

 private:
  const Tile& state_of(unsigned tile) const { return board_.tiles[tile].view->tile(); }

  std::string explain() {
    const Wait& wait = tile_.threads[waiter_.number].wait;
    switch (wait.reason) {
      case WaitReason::slaves: return absent_slaves(wait.resource);
      case WaitReason::master:
      case WaitReason::start: return absent_master();
      case WaitReason::lock: return holder(wait.resource);
      case WaitReason::rv32: return tile_.rv32.lock ? holder(*tile_.rv32.lock) : "";
      case WaitReason::token:
      case WaitReason::word: return senders(wait.resource);
      case WaitReason::output: return output_obstacle(wait.resource);
      case WaitReason::port: return port_obstacle(tile_.ports, wait.resource);
      case WaitReason::event: return event_sources();
      default: return "";
    }
  }

  std::string await(BoardThread thread) {
    if (thread == waiter_) return "this thread itself";
    const StoppedTile& tile = board_.tiles[thread.tile];
    const std::string name =
        fmt::format("{}thread {}", thread.tile == waiter_.tile ? "" : tile.view->name() + " ", thread.number);
    if (!tile.view->tile().threads[thread.number].in_use) return name + " (which has ended)";
    if (tile.is_done) return name + " (whose tile has finished)";
    awaited_.push_back(thread);
    return name;
  }

  std::string user_of(unsigned tile, unsigned end) {
    int best = 0;
    BoardThread user;
    for (unsigned number = 0; number < board_.tiles[tile].backtraces.size(); ++number) {
      const int evidence = evidence_of_use(board_.tiles[tile], number, end);
      // The waiter is the likeliest to have a stray copy of the other end's id.
      const bool is_doubtful = BoardThread{tile, number} == waiter_ && evidence < 4;
      if (evidence > best && !is_doubtful) best = evidence, user = {tile, number};
    }
    const std::string end_name = resource_name(state_of(tile).channels.id_of(end));
    if (best != 0) return fmt::format("{}, on {}", await(user), end_name);
    return fmt::format("{}{}, which no thread has used", end_name,
                       tile != waiter_.tile ? " of " + board_.tiles[tile].view->name() : "");
  }

  static std::string ids(const std::vector<ResourceId>& ends) {
    std::vector<std::string> numbers;
    for (const ResourceId end : ends) numbers.push_back(fmt::format("{:#x}", raw(end)));
    return fmt::format("channel end{} {}", ends.size() == 1 ? "" : "s", prose_list(numbers, " and "));
  }

  std::optional<std::string> held_in_network(ResourceId destination) const {
    const auto packet = std::ranges::find(board_.blocked_packets, destination, &BlockedPacket::destination);
    if (packet == board_.blocked_packets.end()) return std::nullopt;
    return fmt::format(
        "a packet for {:#x} is stuck at the switch of node {}, where every link {} is held by a route to {}; "
        "{}",
        raw(destination), packet->node, packet->is_last_hop ? "down to its tile" : "that leads its way",
        ids(packet->holders), route_rule);
  }

  std::optional<std::string> held_at_tile(unsigned end) const {
    const Channels& channels = tile_.channels;
    if (channels.ends[end].route != ChannelEnd::Route::closed || channels.could_send(end, 1))
      return std::nullopt;
    std::vector<ResourceId> holders;
    for (const Uplink& link : channels.uplinks) holders.push_back(channels.id_of(link.sender));
    return fmt::format("all {} links from {} to its switch are held by routes from {}; {}", holders.size(),
                       board_.tiles[waiter_.tile].view->name(), ids(holders), route_rule);
  }

  std::string senders(ResourceId id) {
    if (const auto obstacle = held_in_network(id)) return *obstacle;

    // Only one route to a channel end is open at a time.
    const ChannelEnd& own = tile_.channels.ends[number_of(id)];
    const std::string queue =
        "another sender is ready, but an earlier route here has not been closed with END";
    if (!own.queued.empty() && own.sender < ChannelEnd::from_switch)
      return fmt::format("{} by {}", queue, user_of(waiter_.tile, own.sender));
    if (!own.queued.empty()) return queue + " by its sender on another tile";

    std::vector<std::string> found;
    for (unsigned tile = 0; tile < board_.tiles.size(); ++tile) {
      const auto& ends = state_of(tile).channels.ends;
      for (unsigned end = 0; end < ends.size(); ++end) {
        if (ends[end].in_use && ends[end].destination == id) found.push_back(user_of(tile, end));
      }
    }
    if (!found.empty()) return fmt::format("it could come from {}", prose_list(found, " or "));

    const TileView& view = *board_.tiles[waiter_.tile].view;
    const bool is_in_select = tile_.threads[waiter_.number].wait.reason == WaitReason::event;
    const std::optional<std::string> name = interface_at(view, id);
    if (describe_interface_wait(view, waiter_.number) && !(is_in_select && name))
      return "the server is busy, has ended, or has no case open for that call";
    if (name) return fmt::format("nothing is on its way through the interface `{}`", *name);
    return fmt::format("no channel end has {:#x} as its destination", raw(id));
  }

  std::string output_obstacle(ResourceId id) {
    const ResourceId destination = tile_.channels.ends[number_of(id)].destination;
    if (const auto obstacle = held_at_tile(number_of(id))) return *obstacle;
    if (const auto obstacle = held_in_network(destination); obstacle && !tile_.channels.is_local(destination))
      return *obstacle;

    for (unsigned tile = 0; tile < board_.tiles.size(); ++tile) {
      const Channels& channels = state_of(tile).channels;
      if (!channels.is_local(destination) || number_of(destination) >= channels.ends.size()) continue;
      const ChannelEnd& far_end = channels.ends[number_of(destination)];
      if (far_end.sender < ChannelEnd::from_switch && channels.id_of(far_end.sender) != id)
        return fmt::format("the route there is held open by {}", user_of(tile, far_end.sender));
      if (tile_.channels.ends[number_of(id)].route == ChannelEnd::Route::requested)
        return "the route there is held open by a sender on another tile";
      return fmt::format("room could come from an input by {}", user_of(tile, number_of(destination)));
    }
    return fmt::format("its destination, {:#x}, is on no tile", raw(destination));
  }

  std::string event_sources() {
    std::vector<std::string> found;
    for (const ResourceId id : tile_.events.enabled_by(waiter_.number)) {
      if (type_of(id) == ResourceType::channel_end) found.push_back(senders(id));
      if (type_of(id) == ResourceType::port)
        found.push_back(fmt::format("for {}, {}", resource_name(id), port_obstacle(tile_.ports, id)));
    }
    return prose_list(found, ", or ");
  }

  std::string absent_slaves(ResourceId id) {
    const Synchroniser& sync = tile_.synchronisers[number_of(id)];
    std::vector<std::string> absent;
    for_each_bit(sync.slaves & ~sync.arrived,
                 [&](unsigned number) { absent.push_back(await({waiter_.tile, number})); });
    if (absent.empty()) return "";
    return fmt::format("{} {} not reached `ssync`", prose_list(absent, " and "),
                       absent.size() == 1 ? "has" : "have");
  }

  std::string absent_master() {
    const ResourceId id = tile_.threads[waiter_.number].synchroniser;
    if (id == ResourceId{}) return "no thread has done `start` for it";
    const Synchroniser& sync = tile_.synchronisers[number_of(id)];
    if (sync.arrived >> sync.master & 1) return absent_slaves(id);
    return fmt::format("{} has not reached `msync` or `mjoin`", await({waiter_.tile, sync.master}));
  }

  std::string holder(ResourceId id) {
    const auto holder = tile_.locks[number_of(id)].holder;
    return holder ? await({waiter_.tile, *holder}) + " holds it" : "";
  }

  const StoppedBoard& board_;
  const BoardThread waiter_;
  const Tile& tile_;
  std::vector<BoardThread> awaited_;
};

}  // namespace

WaitCause cause_of_wait(const StoppedBoard& board, BoardThread thread) {
  return thread.number < max_threads ? Inquiry(board, thread).answer() : WaitCause{};
}

}  // namespace sim
