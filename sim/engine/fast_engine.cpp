#include "sim/engine/fast_engine.hpp"

#include <algorithm>

#include "sim/core/issue.hpp"
#include "sim/engine/ahead/present_access.hpp"
#include "sim/engine/escort.hpp"
#include "sim/engine/periodic/steady_state.hpp"

namespace sim {

FastEngine::FastEngine(Tile& tile, bool compiles) : tile_(tile), ahead_(tile, compiles) {
  for (Thread& t : tile.threads) threads_[t.number] = &t;
}

void FastEngine::synchronise() {
  ahead_.rewind_all();
  ahead_.schedule.release();
  if (RunCounts* counts = ahead_.counts()) {
    for (unsigned thread = 0; thread < max_threads; ++thread) counts->close(thread);
  }
}

void FastEngine::restore(const Tile& snapshot) {
  synchronise();
  ahead_.forget_code_unlike(snapshot.memory);
  tile_ = snapshot;
}

void FastEngine::observe(SlotObserver* observer) {
  synchronise();
  observer_ = observer;
  escort_ = observer != nullptr ? observer->escort() : nullptr;
  ahead_.follow(observer != nullptr ? observer->follower() : nullptr);
}

void FastEngine::count(SlotCounts& counts) {
  synchronise();
  ahead_.count(counts);
}

[[gnu::noinline, gnu::flatten]] void FastEngine::add_to_counts(const Thread& t, Slot::Kind kind, Address pc,
                                                               const isa::Instruction& instruction) {
  ahead_.counts()->add(CountedSlot::of(tile_, t, kind, pc, instruction));
}

void FastEngine::run(Cycle until) {
  if (tile_.memory.was_touched()) ahead_.forget_touched_code();
  observer_ != nullptr ? run_observed(until) : run_unobserved(until);
}

// Goes on as far as no slot has work: to the end of the run, to `work`, or to the next thing that a port does
// for a thread or the board. Returns whether the run goes on. If the ports have news for the caller, it ends
// after this cycle.
inline bool FastEngine::advance_to(Cycle work, Cycle& until) {
  tile_.now = std::max(tile_.now, std::min({work, until, tile_.port_readiness.next}));
  if (tile_.now >= until) return false;
  if (tile_.now < tile_.port_readiness.next) return true;
  advance_ports_by(tile_, std::min(work, until - 1));
  if (tile_.needs_attention() || tile_.at_rest()) until = tile_.now + 1;
  return true;
}

// Gives the present slot to the thread, whatever it is about to do. Here and below, `flatten` inlines all of
// the core that is called.
[[gnu::noinline, gnu::flatten]] void FastEngine::issue_any(Thread& t) {
  const Cycle slot = tile_.now;
  const Address pc = t.pc;
  bool is_shared = false;
  if (t.dual_issue) {
    const Bundle bundle = ahead_.bundle(t.pc);
    issue_bundle(t, bundle);
    count_slot(t, unseen_.kind, pc, bundle.instruction);
    is_shared = !bundle.can_run_ahead();
  } else {
    const Decoded decoded = ahead_.decoded(t.pc);
    if (decoded.instruction.op == isa::Op::tsetmr) ahead_.rewind_all();  // it writes another's register
    PresentAccess monitor{ahead_, t.number};
    issue(tile_, t, decoded, monitor, unseen_);
    count_slot(t, unseen_.kind, pc, decoded.instruction);
    is_shared = !decoded.can_run_ahead();
  }
  tile_.now = slot + 1;
  ahead_.schedule.after_slot(t, slot);
  if (!is_shared) ++until_next_attempt_;  // only shared slots count
}

// The next slot with work in it, in the general case. It is `never` if the run is over.
[[gnu::noinline, gnu::flatten]] Schedule::Work FastEngine::find_work() {
  while (tile_.now < until_) {
    const Cycle event = ahead_.rewind_for_events();
    const Cycle horizon = std::min(std::min(until_, tile_.port_readiness.next), event);
    const Schedule::Work work = ahead_.schedule.next_work(horizon);
    if (work.slot < horizon) return work;
    if (!advance_to(std::min(work.slot, event), until_)) break;
  }
  return {never, 0};
}

// Each turn of the loop is one slot with work in it. A program that talks or drives pins spends most of its
// time here, so the usual case is in line: one thread is plainly next, and its instruction is routine
// (decoded.hpp).
[[gnu::flatten]] void FastEngine::run_unobserved(Cycle until) {
  Tile& tile = tile_;
  Schedule& schedule = ahead_.schedule;
  if (until == never && tile.at_rest()) return;
  until_ = until;
  for (;;) {
    Schedule::Work work = schedule.obvious_work();
    if (work.slot >= until_ || work.slot >= tile.port_readiness.next || ahead_.has_listeners()) [[unlikely]] {
      if (Schedule::is_obvious(work) && !ahead_.has_listeners()) {
        if (!advance_to(work.slot, until_)) return;
        continue;
      }
      work = find_work();
      if (work.slot == never) return;
    }

    tile.now = work.slot;
    Thread& thread = *threads_[work.thread];
    const Decoded* next = ahead_.known(thread);
    bool has_completed = false;
    if (next != nullptr && next->is_routine) [[likely]] {
      NoMemory none;
      Slot unseen;
      const Address pc = thread.pc;
      issue(tile, thread, *next, none, unseen);
      count_slot(thread, unseen.kind, pc, next->instruction);
      schedule.after_routine_slot(thread);
      tile.now += 1;
      has_completed = unseen.kind == Slot::Kind::instruction && !thread.wait;
    } else if (const Bundle* bundle = ahead_.known_bundle(thread); bundle != nullptr && bundle->is_routine) {
      issue_routine_bundle(thread, *bundle);
    } else {
      issue_any(thread);
    }
    if (!tile.notices.empty()) return;

    if (has_completed) [[likely]] {
      if (DecodeCache::after(*next).can_run_ahead()) ahead_.run(thread);
    } else if (!thread.wait) {
      ahead_.try_to_run(thread);
    } else if (schedule.may_be_idle() && tile.at_rest()) {
      return;  // the board must know, in case of deadlock
    }
    if (tile.has_output()) return;
    // Threads that talk or poll all the time may have fallen into a steady state.
    if (--until_next_attempt_ == 0) [[unlikely]] {
      try_steady_state(until_);
      if (tile.needs_attention() || tile.at_rest()) return;
    }
  }
}

[[gnu::flatten]] void FastEngine::run_observed(Cycle until) {
  Tile& tile = tile_;
  const bool rested = tile.at_rest();
  if (rested && until == never) return;
  Escort* const escort = ahead_.counts() == nullptr ? escort_ : nullptr;  // it does not count its slots
  sprints_.interrupt();
  while (tile.now < until) {
    const Cycle horizon = std::min(until, tile.port_readiness.next);
    if (ahead_.trail() != nullptr && sprints_.try_to_run(horizon)) continue;
    sprints_.interrupt();
    if (escort != nullptr && !escort->run(ahead_.code(), horizon, *observer_)) return;
    const auto [cycle, number] = tile.pipeline.next_turn(tile.now);
    if (cycle >= horizon) {
      if (!advance_to(cycle, until)) return;
      continue;
    }

    tile.now = cycle;
    Thread& thread = tile.threads[number];
    PresentAccess monitor{ahead_, number};
    const bool go_on = thread.dual_issue ? issue_bundle(thread, ahead_.bundle(thread.pc))
                                         : issue_observed(tile, thread, Decoded(ahead_.decoded(thread.pc)),
                                                          monitor, observer_, unseen_);
    count_slot(thread, unseen_.kind, unseen_.pc, unseen_.instruction);
    tile.now += 1;
    if (!go_on || tile.needs_attention() || (!rested && thread.wait && tile.at_rest())) return;
  }
}

// Each attempt that gains too little doubles the back-off before the next.
[[gnu::noinline]] void FastEngine::try_steady_state(Cycle until) {
  constexpr unsigned worthwhile_slots = 1024;
  std::uint64_t slots = 0;
  if (until - tile_.now > worthwhile_slots) {
    synchronise();
    SteadyState steady(tile_, ahead_.counts() != nullptr ? &ahead_.counts()->counts() : nullptr);
    observer_ = &steady;
    run_observed(until);
    observer_ = nullptr;
    slots = steady.repeat(until, ahead_.code());
  }
  until_next_attempt_ = back_off_ =
      slots >= worthwhile_slots ? min_back_off : std::min(2 * back_off_, max_back_off);
}

[[gnu::flatten]] Cycle FastEngine::next_action() {
  const Cycle ports = std::max(tile_.now, tile_.port_readiness.next);
  if (observer_ != nullptr)
    return tile_.at_rest() ? never : std::min(ports, tile_.pipeline.next_slot(tile_.now));
  if (tile_.memory.was_touched()) ahead_.forget_touched_code();
  const Cycle event = ahead_.rewind_for_events();
  return std::min(std::min(ports, event), ahead_.schedule.earliest_work());
}

}  // namespace sim
