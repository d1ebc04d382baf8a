// Counting the slots of threads that run ahead (sim/engine/ahead/run_ahead.hpp), for a profile.
//
// A run is executed before the cycles of its slots are known. So each slot is counted at once, and charged
// with the *period* at which its thread is likely to issue. The run also notes in its undo log each block
// that it enters, and each slot that is interpreted. That *path* has two uses. If the thread is rewound, it
// says which counts to take back. And if the schedule finds that a slot does not keep to the period, it says
// whose slot that is, so that the difference can be charged to it:
//
//     slot of the run       0     1     2     3     4
//     path                  block 7           block 12
//     expected in cycle     100   104   108   112   116
//     passes in cycle       100   104   108   113   117    the first slot of block 12 gets one more cycle
//
// Where the code does not say where a call goes, the run lists its two ends. They are counted when the run is
// *closed*, which is when all its slots have passed.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/engine/counts/slot_counts.hpp"
#include "sim/engine/undo_log.hpp"

namespace sim {

class RunCounts {
 public:
  // Where the run that is being executed puts its counts. Compiled code reads this.
  struct Cursor {
    std::uint64_t* counters = nullptr;  // see `BlockCounts`
    Sums::Key* jumps_end = nullptr;
  };

  // A step of the path is a note in the log. It has one of these with a value in the bits below it, and then
  // the budget that was left before the step, as an `Activation::counter`.
  enum Step : Word {
    entered_block = UndoLog::Entry::note,     // the value is the number of its first slot
    stopped_block = entered_block | 1 << 28,  // the number of the first slot that it did not issue
    instruction = entered_block | 2 << 28,    // its offset in RAM, plus one if it is a word long
    fetch_no_op = entered_block | 3 << 28,    // likewise, of the instruction that follows
  };

  RunCounts(SlotCounts& counts, Address ram_base, unsigned max_slots);

  SlotCounts& counts() const { return counts_; }
  const Cursor& cursor() const { return cursor_; }

  // For a slot in its own cycle.
  void add(const CountedSlot& slot) {
    close(slot.thread);
    counts_.add(slot);
  }

  // For the compiler.

  Word add_block(const std::vector<BlockCounts::Counted>& slots);
  // How the counts alone show the instruction's calls, if they do.
  static BlockCounts::Counted counted(Address pc, unsigned size, const isa::Instruction& i, bool dual_issue);
  // If not, whether it may make any. It must then list each jump, as one to address 0 if it is not taken.
  bool must_list_jumps(Address pc, const isa::Instruction& i, bool dual_issue) const;
  static Word jump_source(Address pc, isa::Op op) {
    return SlotCounts::jump_key(pc, {}, transfer_of(op)).address;
  }

  // While a run is executed.

  // Before the log is cleared. The run's first slot is expected in cycle `first`.
  void begin(unsigned thread, const UndoLog& log, unsigned budget, Cycle first, unsigned period);
  // Before the log is undone, for a run that is to be executed again.
  void begin_again(unsigned thread, unsigned budget);
  void end(unsigned slots) {
    running_->slots = slots;
    running_->jumps_end = cursor_.jumps_end;
  }

  // For threaded code, which does with these what host code does in line.
  void enter_block(Word number, Word counter, UndoLog& log) const {
    ++cursor_.counters[number];
    log.note(entered_block | number, counter);
  }
  void stop_block(Word number, Word counter, UndoLog& log) const {
    --cursor_.counters[number];
    log.note(stopped_block | number, counter);
  }

  // For the interpreter. `left` counts this slot among those left in the budget.
  void add_fetch_no_op(Address pc, unsigned size, unsigned left, UndoLog& log);
  void add_instruction(Address pc, const isa::Instruction& i, Address next_pc, unsigned left, UndoLog& log);

  // While its slots are owed. The thread owes `owed`, and the first of those is in that cycle.

  // The rest are expected at this period.
  void expect(unsigned thread, unsigned owed, Cycle slot, unsigned period) {
    Run& run = runs_[thread];
    const Pace pace{run.slots - owed, period, slot};
    if (run.pace.period != period || run.pace.cycle_of(pace.first) != slot) set_pace(run, pace);
  }
  // Nothing is known of the rest.
  void pass_slot(unsigned thread, unsigned owed, Cycle slot) {
    Run& run = runs_[thread];
    const Pace pace{run.slots - owed, run.period, slot};
    if (run.pace.cycle_of(pace.first) != slot) set_pace(run, pace);
  }

  // The thread owes nothing.
  void close(unsigned thread) {
    if (runs_[thread].slots != 0) close(runs_[thread]);
  }

 private:
  // The slots of a run are named by their index in it.
  struct Pace {
    unsigned first = 0;  // those before it have been charged
    unsigned period = 0;
    Cycle cycle{};

    Cycle cycle_of(unsigned slot) const { return cycle + std::uint64_t{slot - first} * period; }
  };
  // A step of the path, with its slots.
  struct Place {
    const UndoLog::Entry* step = nullptr;
    const UndoLog::Entry* next = nullptr;  // where to look for the step after it
    unsigned begin = 0, end = 0;
  };
  struct Run {
    unsigned thread = 0;
    std::unique_ptr<Sums::Key[]> jumps;
    Sums::Key* jumps_end = nullptr;
    const UndoLog* log = nullptr;
    unsigned budget = 0, period = 0;
    unsigned slots = 0;  // none once it is closed
    Pace pace{};
    Place place{};  // of the last slot that was looked for
  };

  void start(Run& run, unsigned budget);
  void set_pace(Run& run, Pace pace);
  void close(Run& run);
  void charge_until(Run& run, unsigned end);
  void charge(Run& run, unsigned begin, unsigned end, std::uint64_t cycles);
  static Place find_slot(Run& run, unsigned slot);
  void add_along(std::span<const UndoLog::Entry> path, const Run& run, std::uint64_t* table,
                 std::uint64_t amount, Sums::Sum for_one_slot);
  void add_step(Step kind, Address pc, unsigned size, unsigned left, UndoLog& log);
  Sums::Sum& sum_of(const Run& run, Word step);

  SlotCounts& counts_;
  const Address base_;  // of RAM
  Cursor cursor_;
  std::array<Run, max_threads> runs_;
  Run* running_ = nullptr;
};

}  // namespace sim
