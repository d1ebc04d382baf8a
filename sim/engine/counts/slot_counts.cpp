#include "sim/engine/counts/slot_counts.hpp"

namespace sim {

// An instruction that a thread waits in counts as run, since the thread will never come back to it.
void SlotCounts::end_thread(unsigned thread, Address pc, Cycle end) {
  const Progress last = std::exchange(progress_[thread], {});
  if (!last.is_running) return;
  Sums::Sum& sum = slots_[thread][{raw(pc), last.paused_size}];
  sum.times += pc == last.paused_at;
  if (end > last.since) sum.cycles += end - last.since;
}

// The first slot of each thread is now charged from its last one in the period before, as it is in every
// period that follows.
void SlotCounts::repeat(std::span<const CountedSlot> slots, std::uint64_t period, std::uint64_t times) {
  if (times == 0) return;
  unsigned threads = 0;
  for (CountedSlot slot : slots) {
    slot.cycle += period;
    add(slot, times);
    threads |= 1U << slot.thread;
  }
  for_each_bit(threads, [&](unsigned thread) { progress_[thread].since += (times - 1) * period; });
}

void SlotCounts::save() {
  saved_progress_ = progress_;
  for (Sums& sums : slots_) sums.save();
  for (Sums& sums : jumps_) sums.save();
  blocks_.save();
}

void SlotCounts::restore() {
  progress_ = saved_progress_;
  for (Sums& sums : slots_) sums.restore();
  for (Sums& sums : jumps_) sums.restore();
  blocks_.restore();
}

SlotCounts::Totals SlotCounts::totals(unsigned thread) const {
  Totals totals;
  const auto add_slot = [&](Address pc, unsigned size, std::uint64_t times, std::uint64_t cycles) {
    if (size != 0) totals.runs[{pc, size}] += times;
    totals.cycles[pc] += cycles;
  };
  const auto add_jump = [&](Address from, Address to, bool is_call, std::uint64_t times) {
    if (is_call || is_tail_call_(from, to)) totals.calls[{from, to}] += times;
  };
  slots_[thread].for_each([&](Sums::Key key, Sums::Sum sum) {
    add_slot(Address{key.address}, key.detail, sum.times, sum.cycles);
  });
  jumps_[thread].for_each([&](Sums::Key key, Sums::Sum sum) {
    add_jump(Address{key.address & ~1U}, Address{key.detail}, key.address % 2 != 0, sum.times);
  });
  blocks_.for_each(thread, [&](const BlockCounts::Counted& slot, std::uint64_t times, std::uint64_t cycles) {
    add_slot(slot.pc, slot.size, times, cycles);
    if (slot.transfer != Transfer::neither)
      add_jump(slot.pc, slot.target, slot.transfer == Transfer::call, times);
  });

  const auto is_zero = [](const auto& entry) { return entry.second == 0; };
  std::erase_if(totals.runs, is_zero);
  std::erase_if(totals.cycles, is_zero);
  std::erase_if(totals.calls, is_zero);
  return totals;
}

}  // namespace sim
