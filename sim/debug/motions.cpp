#include "sim/debug/motions.hpp"

#include <algorithm>
#include <set>

#include "isa/error.hpp"
#include "sim/debug/places.hpp"
#include "sim/debug/present.hpp"
#include "sim/debug/scope.hpp"
#include "sim/report/bad_value.hpp"

namespace sim::debug {
namespace {

using Kind = StopCondition::Kind;

// A step over a call can only end in a function that the thread is in now. That does not hold where a runtime
// moves frames about, and such a runtime has annotations.
std::vector<Address> landings(const Present& present, const StopCondition& until, const Backtrace& frames) {
  const Program& program = present.program(until.focus.tile);
  if (program.can_migrate() || !present.loaded(until.focus.tile).annotations.empty()) return {};
  std::set<Address> addresses(until.goals.begin(), until.goals.end()), callers;
  if (until.kind == Kind::comeback) addresses.insert(until.from.address);
  for (const Frame& frame : std::span(frames).subspan(1))
    callers.insert(program.function_start(frame.pc).value_or(frame.pc));
  for (const Address function : callers) {
    for (const Address pc : statements_in(program, function)) addresses.insert(pc);
  }
  const Address own = frames.front().pc;
  for (const Address pc : statements_in(program, program.function_start(own).value_or(own))) {
    if (is_wanted_line(until, program, pc)) addresses.insert(pc);
  }
  return {addresses.begin(), addresses.end()};
}

class Planner {
 public:
  Planner(const Present& present, const Focus& focus, const Move& move)
      : present_(present),
        focus_(focus),
        move_(move),
        tile_(present.tile(focus.tile)),
        thread_(present.thread(focus)),
        frames_(present.frames(focus)) {
    if (!thread_.in_use && !move.is_backward)
      isa::fail("thread {} is free; choose another with `thread N`", thread_.number);
  }

  Motion plan() const {
    Motion motion = move_.kind == Move::Kind::out               ? out()
                    : move_.kind > Move::Kind::over_instruction ? line()
                                                                : instruction();
    StopCondition& until = motion.until;
    until.focus = focus_;
    if (until.kind == Kind::outer_line || until.kind == Kind::later_line || until.kind == Kind::comeback)
      until.landings = landings(present_, until, frames_);
    return motion;
  }

 private:
  std::size_t movable_from(std::size_t frame) const {
    return movable_depth(tile_.program(), std::span(frames_).subspan(frame));
  }

  Motion instruction() const {
    const auto next = after_call(tile_, thread_);
    if (next && move_.kind == Move::Kind::over_instruction && !move_.is_backward)
      return {{Kind::comeback, 0, {*next, thread_.sp(), frames_.size(), movable_from(0)}}};
    const std::uint64_t done = tile_.progress(thread_);
    return {{Kind::instruction, move_.is_backward ? done - std::min(move_.count, done) : done + move_.count}};
  }

  Motion line() const {
    if (!has_source_lines(present_, focus_.tile))
      isa::fail("the program has no source lines; build it with -g, or use stepi");
    const Frame& frame = frames_.front();
    StopCondition until{
        Kind::line, tile_.progress(thread_), {frame.pc, frame.base, frames_.size(), movable_from(0)}};
    // Start-up code has no line to stay on, and `main` is among its callees.
    if ((move_.kind == Move::Kind::line || !tile_.program().line_at(frame.pc)) && move_.place.empty())
      return {until};
    until.kind = move_.kind == Move::Kind::until ? Kind::later_line : Kind::outer_line;
    if (move_.place.empty()) return {until};
    for (const Site& site : sites_of(present_, focus_, move_.place)) {
      if (site.tile == focus_.tile) until.goals = site.addresses;
    }
    if (until.goals.empty()) isa::fail("that code is only on another tile; use tbreak");
    return {until};
  }

  Motion out() const {
    const std::size_t above = focus_.frame + 1;
    if (above >= frames_.size()) isa::fail("this is the thread's outermost frame");
    const Frame &callee = frames_[above - 1], &caller = frames_[above];
    if (move_.is_backward) {
      if (caller.arrival != Frame::Arrival::call) isa::fail("no call made this frame");
      return {{Kind::call, 0, {caller.pc, caller.sp}}};
    }
    // After a migration on demand, the real caller lies beyond a frame of the runtime's.
    const bool skips_runtime = movable_from(above) == 0 && movable_from(above - 1) != 0;
    const std::size_t movable = movable_from(skips_runtime ? above + 1 : above);
    const Address base = caller.arrival == Frame::Arrival::link ? callee.base : caller.sp;
    return {{Kind::comeback, 0, {caller.resumption(), base, frames_.size() - above, movable}}, callee.pc};
  }

  const Present& present_;
  const Focus& focus_;
  const Move& move_;
  const TileView& tile_;
  ThreadView thread_;
  Backtrace frames_;
};

StopCondition slot_of(const Focus& thread, Cycle cycle) {
  return {.kind = Kind::slot, .count = raw(cycle), .focus = thread, .is_backward = true};
}

}  // namespace

Motion plan_move(const Present& present, const Focus& focus, const Move& move) {
  Motion motion =
      move.kind == Move::Kind::onward ? Motion{{.focus = focus}} : Planner(present, focus, move).plan();
  motion.until.heeds_breakpoints = true;
  motion.until.is_backward = move.is_backward;
  return motion;
}

bool has_source_lines(const Present& present, unsigned tile) {
  return present.program(tile).elf() && !present.program(tile).debug_info()->lines().empty();
}

std::string result_text(const Present& present, const Focus& focus, Address function) {
  const ThreadView thread = present.thread(focus);
  const isa::Abi& abi = abi_of(thread.isa);
  const Word low = thread.registers[abi.first_argument], high = thread.registers[abi.first_argument + 1];
  Scope scope(present.run(), focus);
  const Type* type = scope.function_type(function)->result;
  if (!type) {
    return fmt::format("Returned with {} = {} ({:#x})", abi.register_names[abi.first_argument],
                       static_cast<SignedWord>(low), low);
  }
  if (!type->is_number()) return "";
  return "Returned " + value_text(scope.tile(), Value::of(type, std::uint64_t{high} << 32 | low));
}

StopCondition last_store_to(const Extent& memory) {
  return {Kind::store, memory.bytes, {memory.address}, {memory.tile}, false, true};
}

StopCondition cause_of_fault(const Present& present, const Focus& focus) {
  const std::optional<Stop>& stop = present.run().stop();
  const unsigned index = stop && stop->thread ? stop->tile : focus.tile;
  const Run::LoadedTile& tile = present.loaded(index);
  if (const auto bad = stop && stop->trap ? find_bad_value(tile.view, *stop->trap) : std::nullopt)
    return last_store_to({index, bad->word, 4});

  // What has been only a warning may still be the cause of whatever followed.
  const Overflow* overflow = tile.overflows.empty() ? nullptr : &tile.overflows.back();
  if (!tile.findings.empty() && (!overflow || overflow->cycle < tile.findings.back().cycle)) {
    const Finding& finding = tile.findings.back();
    // Corruption may come to light long after the store.
    return finding.kind == Finding::Kind::stack_corruption ? last_store_to({index, *finding.address, 4})
                                                           : slot_of({index, finding.thread}, finding.cycle);
  }
  if (overflow) return slot_of({index, overflow->thread}, overflow->cycle);
  if (stop && stop->trap) return slot_of({index, *stop->thread}, stop->trap->cycle);
  if (const auto waiter = stop ? last_to_wait(present, *stop) : std::nullopt)
    return slot_of(*waiter, present.tile(waiter->tile).tile().threads[waiter->thread].wait.since);
  isa::fail(
      "there has been no overflow or crash that points to a store; say which memory is wrong: blame EXPR");
}

std::optional<Focus> last_to_wait(const Present& present, const Stop& stop) {
  if (stop.kind != Stop::Kind::deadlock && stop.kind != Stop::Kind::no_input) return std::nullopt;
  std::optional<Focus> last;
  // One that waits at the end of a `par` is no cause, unless all the others do too.
  std::pair<bool, Cycle> latest;
  for (const unsigned index : present.loaded_tiles()) {
    for (const Thread& t : present.tile(index).tile().threads) {
      if (!t.in_use || !t.wait || t.wait.reason == WaitReason::start || present.loaded(index).is_done)
        continue;
      const std::pair rank{t.wait.reason > WaitReason::master,
                           present.run().simulation().board_cycle(index, t.wait.since)};
      if (last && rank < latest) continue;
      latest = rank;
      last = {index, t.number};
    }
  }
  return last;
}

}  // namespace sim::debug
