#include "sim/engine/ahead/schedule.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "sim/engine/counts/run_counts.hpp"

namespace sim {
namespace {

// With more threads than stages, several are ready in each cycle: those that have issued least lately. Their
// order repeats if the pipeline's choice among them is always the one that has waited longest.
bool repeats(std::span<const std::uint8_t> order, unsigned depth) {
  unsigned ready = 0, previous = order.back(), next_ready = order.size() - depth;
  for (unsigned phase = 0; phase < next_ready; ++phase) ready |= 1U << order[phase];
  for (const unsigned thread : order) {
    ready |= 1U << order[next_ready];
    next_ready = next_ready + 1 == order.size() ? 0 : next_ready + 1;
    previous = Pipeline::first_after(previous, ready);
    if (previous != thread) return false;
    ready &= ~(1U << previous);
  }
  return true;
}

// A processor without an instruction for it would call a library function for `std::popcount`.
unsigned count_of(unsigned threads) {
  unsigned count = 0;
  for_each_bit(threads, [&](unsigned) { ++count; });
  return count;
}

}  // namespace

[[gnu::flatten]] Schedule::Work Schedule::find_work(Cycle horizon) {
  if (!is_counted_) count_threads();
  for (;;) {
    if (period_ != 0 || try_to_rotate()) {
      is_plain_ = keepers_ == 0 && !pipeline_.has_priorities();
      const Work work = first_work_in_rotation();
      Work waker = first_wake_up();
      waker.slot = std::max(waker.slot, now_);
      const Work first = work.slot < waker.slot ? work : waker;
      if (first.slot >= horizon) return first;
      // With priorities the pipeline must hear of all slots in their order.
      if (!pipeline_.has_priorities() && (work.slot < waker.slot || can_join(waker))) return first;
      now_ = first.slot;
      leave_rotation(now_);
    }

    const Work turn = pipeline_.next_turn(now_);
    if (turn.slot >= horizon) return turn;
    const Wait& wait = threads_[turn.thread].wait;
    calm_ = (running_ >> turn.thread & 1) != 0 ? calm_ + 1 : 0;
    if (owed_[turn.thread] == 0 && (!wait || turn.slot >= wait.until)) return turn;
    pipeline_.issue(turn.thread, turn.slot);
    if (!wait) {
      if (counts_ != nullptr) counts_->pass_slot(turn.thread, owed_[turn.thread], turn.slot);
      --owed_[turn.thread];
    }
    now_ = turn.slot + 1;
  }
}

Cycle Schedule::find_earliest_work() const {
  if (period_ != 0) return std::max(now_, std::min(first_work_in_rotation().slot, first_wake_up().slot));
  Cycle first = never;
  for_each_bit(pipeline_.asking(), [&](unsigned thread) {
    const Wait& wait = threads_[thread].wait;
    const Cycle paid_up = pipeline_.ready_at(thread) + std::uint64_t{owed_[thread]} * pipeline_.depth();
    first = std::min(first, wait ? std::max(paid_up, wait.until) : paid_up);
  });
  return std::max(now_, first);
}

Cycle Schedule::first_slot_from(unsigned thread, Cycle from) const {
  const Cycle slot = due_[thread];
  if (slot >= from) return from + (slot - from) % period_;
  return from + (period_ - 1 - (from - slot - 1) % period_);
}

inline Schedule::Work Schedule::first_work_in_rotation() const {
  Work first = first_due();
  for_each_bit(keepers_, [&](unsigned thread) {
    const Cycle until = threads_[thread].wait.until;
    const Cycle slot = until == never ? never : first_slot_from(thread, std::max(until, now_));
    if (slot < first.slot) first = {slot, thread};
  });
  return first;
}

// Whether the thread has the slot to itself.
[[gnu::noinline]] bool Schedule::can_join(Work waker) const {
  bool is_free = true;
  for_each_bit(pipeline_.asking() & ~(1U << waker.thread), [&](unsigned other) {
    const bool runs = (running_ >> other & 1) != 0;
    is_free &= (runs ? first_slot_from(other, waker.slot) : pipeline_.ready_at(other)) > waker.slot;
  });
  return is_free;
}

void Schedule::count_threads() {
  running_ = keepers_ = calm_ = 0;
  for_each_bit(pipeline_.asking(), [&](unsigned thread) {
    const Thread& t = threads_[thread];
    if (!t.wait || t.keeps_slot()) running_ |= 1U << thread;
    if (t.keeps_slot()) keepers_ |= 1U << thread;
  });
  is_counted_ = true;
}

unsigned Schedule::period_of_rotation() const { return std::max(pipeline_.depth(), count_of(running_)); }

bool Schedule::try_to_rotate() {
  const unsigned depth = pipeline_.depth(), period = period_of_rotation();
  // A full pipeline leaves its rotation whenever a thread pauses or wakes, so it first waits for a calm.
  if (period > depth) {
    if (calm_ < period || pipeline_.has_priorities()) return false;
    calm_ = 0;
  }

  unsigned phases = 0;
  std::array<std::uint8_t, Pipeline::max_depth> order{};
  for (unsigned rest = running_; rest != 0; rest &= rest - 1) {
    const unsigned thread = std::countr_zero(rest);
    const Cycle next = pipeline_.ready_at(thread) + (period - depth);
    const std::uint64_t phase = next - now_;
    if (phase >= period || (phases >> phase & 1) != 0) return false;
    phases |= 1U << phase;
    order[phase] = thread;
    due_[thread] = next + std::uint64_t{owed_[thread]} * period;
  }
  if (period > depth && !repeats({order.data(), period}, depth)) return false;
  period_ = period;
  since_ = now_;
  if (counts_ != nullptr) [[unlikely]] {
    for_each_bit(running_, [&](unsigned thread) {
      const unsigned owed = owed_[thread];
      if (owed != 0) counts_->expect(thread, owed, due_[thread] - std::uint64_t{owed} * period, period);
    });
  }
  return true;
}

// Tells the pipeline of each thread's last slot before `at`.
void Schedule::leave_rotation(Cycle at) {
  owed_.fill(0);
  const auto bring_up_to_date = [&](unsigned thread) {
    const Cycle next = first_slot_from(thread, at);
    if (due_[thread] > next) owed_[thread] = (due_[thread] - at) / period_;
    if (next >= since_ + period_) pipeline_.issue_in_past(thread, next - period_);
  };
  for_each_bit(running_ & ~pipeline_.high_priority(), bring_up_to_date);
  for_each_bit(running_ & pipeline_.high_priority(), bring_up_to_date);
  period_ = calm_ = 0;
  is_plain_ = false;
}

void Schedule::cancel_debt(unsigned thread) {
  due_[thread] = due_[thread] - std::uint64_t{owed(thread)} * period_;
  owed_[thread] = 0;
}

void Schedule::release() {
  if (period_ != 0) leave_rotation(now_);
  is_counted_ = false;
}

}  // namespace sim
