// Watching a run without looking at every slot.
//
// A `SlotObserver` sees each slot, which is some hundred times slower than compiled code. But most observers
// care for only a few instructions, such as calls and returns. A *follower* says which, by giving each a
// *note*. The fast engine then runs the threads at full speed for a stretch, called a *sprint*, and each
// noted instruction leaves a *mark* on the way:
//
//     cycle 100    bl f          leaves a mark: its note, its pc, where it went, sp and its slot
//     cycle 104    add r0, r0, 1
//     cycle 108    retsp 0       leaves a mark
//
// Afterwards the follower is shown the marks of all the threads, in order of time. If a mark is not enough
// for it, because it has found a fault or needs to look at memory, it declines that mark. The sprint is then
// cut short just before it, and the observer is shown that slot in full.
//
// So every slot reaches the observer either in a sprint or through `on_slot`, and it must come to the same
// result both ways. The reference engine never sprints.
#pragma once

#include <array>
#include <span>

#include "sim/core/slot.hpp"

namespace sim {

// The thread just after a noted instruction. Compiled code writes these.
struct Mark {
  static constexpr unsigned first_preserved = 4;

  Word note;
  Address pc;
  Address next_pc;
  Address sp;
  std::uint16_t fetch_no_ops;     // so far in the sprint
  std::uint16_t slots_left;       // of the thread's `Stride::slots`
  std::array<Word, 7> preserved;  // r4 to r10, if the follower wants them
};

// When one thread issues during a sprint.
struct Stride {
  unsigned thread;
  Cycle first;
  unsigned period;
  unsigned slots;

  Cycle last() const { return first + std::uint64_t{slots - 1} * period; }
  unsigned slots_through(const Mark& mark) const { return slots - mark.slots_left; }
  Cycle cycle_of(const Mark& mark) const { return first + std::uint64_t{slots_through(mark) - 1} * period; }
};

class Follower {
 public:
  struct Limits {
    Cycle end = never;
    std::uint64_t slots = ~std::uint64_t{0};  // of all threads together
  };

  virtual ~Follower() = default;

  // Zero if the instruction need leave no mark. It is asked once, and only the fields that say what the
  // instruction is are filled in.
  virtual Word note_for(const Slot& slot) = 0;
  virtual bool wants_registers() const { return false; }

  // The tile is exact here. If the sprint `continues` the last, nothing has happened since that ended.
  virtual Limits begin_sprint(const Tile& /*tile*/, bool /*continues*/) { return {}; }

  // Returns how many it has taken. The tile is not exact, and must not be looked at.
  virtual std::size_t follow(const Stride& stride, std::span<const Mark> marks) = 0;

  // For each thread that had a slot in the sprint, with the slots that it did have.
  virtual void end_sprint(const Stride& /*stride*/, unsigned /*fetch_no_ops*/) {}
};

}  // namespace sim
