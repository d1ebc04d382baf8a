// When things happen, apart from what they compute. A thread that has run ahead owes the pipeline the slots
// that it used. Nothing happens in such a slot, but it delays the other threads exactly as the instruction
// would have. Once the rotation is steady, whole turns of it are paid by arithmetic.
#pragma once

#include <array>

#include "sim/core/pipeline.hpp"
#include "sim/core/thread.hpp"

namespace sim {

using OwedSlots = std::array<unsigned, max_threads>;

// A view of the state that scheduling changes. The fast engine also applies it to copies, to look ahead.
struct Schedule {
  struct Work {
    Cycle slot;
    unsigned thread;
  };

  const std::array<Thread, max_threads>& threads;
  Pipeline& pipeline;
  OwedSlots& owed;
  Cycle& now;

  // Passes over the slots in which nothing happens, and returns the first in which something must. If its
  // cycle is not before `horizon`, it may be any slot and has no thread.
  Work next_work(Cycle horizon) {
    const Work work = next_slot(horizon);
    return work.slot < horizon && is_empty(work) ? pass_empty_slots(horizon) : work;
  }

  Work next_slot(Cycle horizon) const {
    const Cycle slot = pipeline.next_slot(now);
    return {slot, slot < horizon ? pipeline.choose(slot) : 0};
  }

 private:
  // Owed, or kept by a paused thread in fast mode.
  bool is_empty(Work work) const {
    return owed[work.thread] != 0 ||
           (threads[work.thread].wait && work.slot < threads[work.thread].wait.until);
  }
  void pass(Work work);
  Work pass_empty_slots(Cycle horizon);
  void pass_whole_turns(Cycle horizon);
};

}  // namespace sim
