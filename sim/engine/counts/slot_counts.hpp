// The raw figures of a profile: for each thread of a tile, how often each instruction ran, the cycles that it
// took, and where each call went. Nothing is sampled, and the program is not changed.
//
// Each slot is charged with the cycles since its thread's slot before, so a wait falls to the instruction
// that waited:
//
//     cycle 100    add r0, r0, 1
//     cycle 104    in r1, res[r2]    pauses       4 cycles
//     cycle 150    in r1, res[r2]    completes    46 cycles, and one run
//     cycle 155    bl f              is delayed   5 cycles, one run and one call
//
// An observer of every slot could work that out, but the engine would have to give up all its shortcuts. So
// the engine keeps the counts itself, in each of the ways that it has to pass time:
//
//     a slot in its own cycle     `add`
//     a thread that runs ahead    run_counts.hpp
//     a steady state              `repeat`
//     a tile that runs early      `save`, and `restore` if that is taken back
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "sim/engine/counts/block_counts.hpp"
#include "sim/engine/counts/sums.hpp"

namespace sim {

class SlotCounts {
 public:
  using IsTailCall = std::function<bool(Address from, Address to)>;

  // Of one thread. No count is zero.
  struct Totals {
    std::map<std::pair<Address, unsigned>, std::uint64_t> runs;  // by address and size
    std::map<Address, std::uint64_t> cycles;
    std::map<std::pair<Address, Address>, std::uint64_t> calls;  // from and to, tail calls too

    bool operator==(const Totals&) const = default;
  };

  explicit SlotCounts(IsTailCall is_tail_call) : is_tail_call_(std::move(is_tail_call)) {}

  // For the engine's caller, who must synchronise it first.

  // The thread, which is at `pc`, has no more cycles from `end` on. It need not be running.
  void end_thread(unsigned thread, Address pc, Cycle end);
  Totals totals(unsigned thread) const;
  // `restore` goes back to the last `save`.
  void save();
  void restore();

  // For the engine.

  void add(const CountedSlot& slot, std::uint64_t times = 1);
  // The slots that were added last are one period, which has now passed that many more times.
  void repeat(std::span<const CountedSlot> slots, std::uint64_t period, std::uint64_t times);

 private:
  friend class RunCounts;

  struct Progress {
    bool is_running = false;
    Cycle since{};  // the first cycle that has not been charged
    Address paused_at{};
    unsigned paused_size = 0;

    // Returns the cycles to charge to the thread's slot in that cycle.
    std::uint64_t pass(Cycle slot) {
      if (!std::exchange(is_running, true)) since = slot;
      return slot + 1 - std::exchange(since, slot + 1);
    }
  };

  // The address of an instruction that has completed is even, so its lowest bit can mark a call.
  static Sums::Key jump_key(Address from, Address to, Transfer transfer) {
    return {raw(from) | (transfer == Transfer::call), raw(to)};
  }

  IsTailCall is_tail_call_;
  std::array<Progress, max_threads> progress_, saved_progress_;
  std::array<Sums, max_threads> slots_;  // by address and size
  std::array<Sums, max_threads> jumps_;
  BlockCounts blocks_;
};

// An instruction that a thread waits in counts as run if an event ends the wait, but not if an interrupt
// does, since the thread then comes back to it.
inline void SlotCounts::add(const CountedSlot& slot, std::uint64_t times) {
  Progress& progress = progress_[slot.thread];
  Sums::Sum& sum = slots_[slot.thread][{raw(slot.pc), slot.size}];
  sum.cycles += times * progress.pass(slot.cycle);

  switch (slot.kind) {
    case Slot::Kind::fetch_no_op:
    case Slot::Kind::idle: return;
    case Slot::Kind::paused:
      progress.paused_at = slot.pc;
      progress.paused_size = slot.size;
      return;
    case Slot::Kind::event: sum.times += slot.pc == progress.paused_at ? times : 0; break;
    case Slot::Kind::interrupt: break;
    case Slot::Kind::trapped: sum.times += times; break;
    case Slot::Kind::instruction:
      sum.times += times;
      if (slot.is_last) {
        progress.is_running = false;
      } else if (slot.transfer != Transfer::neither) {
        jumps_[slot.thread][jump_key(slot.pc, slot.next_pc, slot.transfer)].times += times;
      }
      break;
  }
  progress.paused_at = Address{};
}

}  // namespace sim
