// When things happen, apart from what they compute. A thread that has run ahead owes the pipeline the slots
// that it used. Nothing happens in such a slot, but it delays the other threads as the instruction would
// have.
//
// Mostly the threads that can run are *in rotation*: each issues once in every period, in a phase of its own,
// and so none delays another. With four stages, say that A owes three slots at cycle 100, and B one at 102:
//
//     cycle    100 101 102 103 104 105 106 107 108 109 110 111 112
//     thread    a       b       a       B       a       B       A      capitals have work
//
// Then the owed slots need no visit. A is simply due at 112 and B at 106, and the pipeline is not told of the
// slots in between. A thread that wakes at 105 finds its phase free, and joins in. One that wakes at 104 must
// contend with A for the slot. So the rotation is *left*: the pipeline is brought up to date, and its own
// rule gives out slots one by one until the threads have fallen into a rotation again.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "sim/core/pipeline.hpp"
#include "sim/core/thread.hpp"

namespace sim {

class RunCounts;

class Schedule {
 public:
  using Work = Pipeline::Turn;

  Schedule(const std::array<Thread, max_threads>& threads, Pipeline& pipeline, Cycle& now)
      : threads_(threads), pipeline_(pipeline), now_(now) {}

  // The next slot with work in it, or any that is not before `horizon`. It may move `now` over empty slots.
  Work next_work(Cycle horizon) {
    const Work work = obvious_work();
    return is_obvious(work) ? work : find_work(horizon);
  }

  // The same, if it can be found without going slot by slot. If not, `is_obvious` is false of the result, and
  // its slot is `never`.
  Work obvious_work() const {
    if (!is_plain_) [[unlikely]] {
      return unknown;
    }
    const Work work = running_ == 0 ? Work{never, 0} : earliest(running_, due_);
    if ((pipeline_.asking() & ~running_) == 0) return work;
    const Work waker = first_wake_up();
    if (waker.slot > work.slot) return work;
    const bool is_alone = !has_several_bits(pipeline_.asking());
    return waker.slot >= now_ && (is_alone || can_join(waker)) ? waker : unknown;
  }
  static bool is_obvious(Work work) { return work.thread != unknown.thread; }

  // No slot before this one has work, as things stand.
  Cycle earliest_work() const {
    if (!is_plain_) return find_earliest_work();
    return std::max(now_, std::min(first_due().slot, first_wake_up().slot));
  }

  // To be called when the thread has had the slot that `next_work` gave.
  void after_slot(const Thread& t, Cycle slot) {
    if (t.wait || !t.in_use) return after_last_slot(t, slot);
    keepers_ &= ~(1U << t.number);
    // The instruction may have put off its thread's next slot, or given it priority.
    if (pipeline_.ready_at(t.number) != slot + pipeline_.depth() || pipeline_.has_priorities()) [[unlikely]] {
      running_ &= ~(1U << t.number);
      if (period_ != 0) leave_rotation(slot + 1);
    }
    running_ |= 1U << t.number;
    due_[t.number] = slot + period_;
  }

  // The same after a routine instruction (sim/core/decoded.hpp), while it is still the present.
  void after_routine_slot(const Thread& t) {
    if (t.wait) return after_last_slot(t, now_);
    if (!is_plain_) [[unlikely]] {
      return after_slot(t, now_);
    }
    running_ |= 1U << t.number;
    due_[t.number] = now_ + period_;
  }

  // False if some thread is sure to have work.
  bool may_be_idle() const { return (pipeline_.asking() & ~keepers_) == 0; }

  // For a thread that is running and owes nothing.
  void owe(unsigned thread, unsigned slots) {
    if (period_ == 0) {
      owed_[thread] = slots;
    } else {
      due_[thread] += std::uint64_t{slots} * period_;
    }
  }
  unsigned owed(unsigned thread) const {
    if (period_ == 0) return owed_[thread];
    return is_ahead(thread) ? (due_[thread] - now_) / period_ : 0;
  }
  bool is_ahead(unsigned thread) const {
    if (period_ == 0) return owed_[thread] != 0;
    return ((running_ & ~keepers_) >> thread & 1) != 0 && due_[thread] >= now_ + period_;
  }
  void cancel_debt(unsigned thread);

  // For a profile: the cycles from one slot of a running thread to its next, as things stand.
  unsigned likely_period() const { return period_ != 0 ? period_ : period_of_rotation(); }
  // From now on it tells the counts when owed slots pass, unless that is in the rotation in which they were
  // first owed.
  void report_to(RunCounts* counts) { counts_ = counts; }

  // Brings the pipeline up to date. Others may then change it and the threads, until the next `next_work`.
  void release();

 private:
  static constexpr Work unknown{never, max_threads};

  // Of a set that is not empty.
  static Work earliest(unsigned threads, const std::array<Cycle, max_threads>& slots) {
    const unsigned lowest = std::countr_zero(threads);
    Work first{slots[lowest], lowest};
    for_each_bit(threads & (threads - 1), [&](unsigned thread) {
      if (slots[thread] < first.slot) first = {slots[thread], thread};
    });
    return first;
  }
  // Of the threads in rotation.
  Work first_due() const {
    const unsigned threads = running_ & ~keepers_;
    return threads == 0 ? Work{never, 0} : earliest(threads, due_);
  }
  // Of the others.
  Work first_wake_up() const {
    const unsigned threads = pipeline_.asking() & ~running_;
    return threads == 0 ? Work{never, 0} : earliest(threads, pipeline_.ready_times());
  }

  void after_last_slot(const Thread& t, Cycle slot) {
    calm_ = 0;
    if (t.in_use && t.keeps_slot()) {
      running_ |= 1U << t.number;
      keepers_ |= 1U << t.number;
      is_plain_ = false;
      due_[t.number] = slot + period_;
      return;
    }
    running_ &= ~(1U << t.number);
    keepers_ &= ~(1U << t.number);
    if (period_ > pipeline_.depth()) leave_rotation(slot + 1);
  }

  Work find_work(Cycle horizon);
  Cycle find_earliest_work() const;
  Work first_work_in_rotation() const;
  bool can_join(Work waker) const;
  void count_threads();
  unsigned period_of_rotation() const;
  bool try_to_rotate();
  void leave_rotation(Cycle at);
  Cycle first_slot_from(unsigned thread, Cycle from) const;

  const std::array<Thread, max_threads>& threads_;
  Pipeline& pipeline_;
  Cycle& now_;
  RunCounts* counts_ = nullptr;

  // Bit n stands for thread n.
  unsigned running_ = 0;  // those that take slots
  unsigned keepers_ = 0;  // among them, those that are paused in fast mode, and so leave their slots empty
  bool is_counted_ = false;

  // In rotation.
  unsigned period_ = 0;    // zero otherwise
  bool is_plain_ = false;  // there are no keepers and no priorities
  Cycle since_{};
  std::array<Cycle, max_threads> due_{};  // each thread's next slot with work; for a keeper, any of its slots

  // Otherwise.
  std::array<unsigned, max_threads> owed_{};
  unsigned calm_ = 0;  // slots since a thread joined or left
};

}  // namespace sim
