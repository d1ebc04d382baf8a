// Which thread issues in which cycle. The pipeline takes one instruction a cycle and holds at most one of
// each thread, so a thread that has issued is not ready again until that instruction has left. Among the
// ready threads the slot goes round in order of number. With n runnable threads, these two rules settle into
// a rotation in which each issues every max(depth, n) cycles.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "sim/resources/types.hpp"

namespace sim {

class Pipeline {
 public:
  explicit Pipeline(unsigned depth) : depth_(depth) { ready_at_.fill(never); }

  unsigned depth() const { return depth_; }

  // The first cycle in which the thread asks for a slot.
  Cycle ready_at(unsigned thread) const { return ready_at_[thread]; }

  // Whether an instruction of the thread is still on its way through.
  bool holds(unsigned thread, Cycle now) const { return now < clear_at_[thread]; }

  // The first cycle, from `now` on, in which some thread is ready.
  Cycle next_slot(Cycle now) const {
    Cycle first = never;
    for (const Cycle cycle : ready_at_) first = std::min(first, cycle);
    return std::max(now, first);
  }

  // The thread that gets a slot which `next_slot` has found.
  unsigned choose(Cycle slot) const {
    unsigned thread = last_;
    do {
      thread = (thread + 1) % max_threads;
    } while (ready_at_[thread] > slot);
    return thread;
  }

  void issue(unsigned thread, Cycle slot) {
    last_ = thread;
    ready_at_[thread] = clear_at_[thread] = slot + depth_;
  }

  // Takes the thread out of the rotation until `cycle`, which may be `never`, or puts it back sooner.
  void resume_at(unsigned thread, Cycle cycle) { ready_at_[thread] = std::max(cycle, clear_at_[thread]); }

  // Moves the thread on by whole turns of a steady rotation.
  void postpone(unsigned thread, std::uint64_t cycles) {
    ready_at_[thread] += cycles;
    clear_at_[thread] += cycles;
  }

  unsigned last_issued() const { return last_; }
  bool operator==(const Pipeline&) const = default;

 private:
  std::array<Cycle, max_threads> ready_at_;
  std::array<Cycle, max_threads> clear_at_{};
  unsigned last_ = max_threads - 1;
  unsigned depth_;
};

}  // namespace sim
