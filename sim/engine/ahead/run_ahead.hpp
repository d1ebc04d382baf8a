// Running threads ahead of time, and taking it back when that turns out to be wrong.
//
// The chip starts, or *issues*, one instruction a cycle, and the threads take these *slots* in turn.
// Simulating it in that order is slow, because the host must switch thread at every instruction. It is much
// faster to run many instructions of one thread in a row, and the result is the same as long as no other
// thread can tell.
//
// Say that thread A issues every fourth cycle, and at cycle 100 comes to this:
//
//     cycle 100    ldw r0, dp[total]
//     cycle 104    add r0, r0, 1
//     cycle 108    stw r0, dp[total]
//     cycle 112    out res[r1], r0
//
// The first three are *private*: they use nothing but RAM and A's own registers. So at cycle 100 the engine
// saves A's registers as a *checkpoint*, marks `total` as A's word (ownership.hpp), and executes all three,
// logging the old value of each word that is stored. It stops at the `out`, since other threads can see when
// that happens. A has now *run ahead*, and *owes* the pipeline three slots. Nothing is executed in the slots
// at 100, 104 and 108, but A still takes them, so every other thread keeps its true timing (schedule.hpp). At
// 112 A owes nothing, and the `out` runs in its own cycle. The cycle that the tile as a whole has reached is
// called *the present*, and whatever is done before its cycle has come is done *early*.
//
// Now say that thread B loads `total` at cycle 105. On the chip it gets the old value, but here A has already
// stored the new one. B finds that the word is A's and that A still owes a slot, so A is *rewound*: the log
// restores `total`, the checkpoint restores the registers, and the two instructions whose slots have passed
// are executed again. A is now just as it would be on the chip at cycle 105, and B's load goes ahead.
//
// A thread is also rewound when its event or interrupt is due, when code is overwritten, and when anyone
// wants to see the tile. A run stops before any instruction that is not private, that would trap, that would
// cross its stack bounds, or that needs a word which is held by another thread that still owes slots. That
// instruction then issues in its own cycle, so a trap or a stack overflow is never reported early.
#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <vector>

#include "sim/core/tile.hpp"
#include "sim/engine/ahead/ownership.hpp"
#include "sim/engine/ahead/schedule.hpp"
#include "sim/engine/ahead/trail.hpp"
#include "sim/engine/counts/run_counts.hpp"
#include "sim/engine/decode_cache.hpp"
#include "sim/engine/jit/compiler.hpp"
#include "sim/engine/undo_log.hpp"

namespace sim {

class RunAhead {
 public:
  static constexpr unsigned max_slots = 1 << 14;

  RunAhead(Tile& tile, bool compiles);

  Schedule schedule;

  // For a thread that has just had a slot and is not paused. Runs it on, if that is likely to save time.
  void try_to_run(Thread& t) {
    const Decoded* const next = t.dual_issue ? known_bundle(t) : known(t);
    if (next != nullptr && next->can_run_ahead()) run(t);
  }
  // The same, for a caller that has found that its next instruction can run ahead.
  void run(Thread& t);

  // Runs such a thread through private instructions alone, for the slots of a stride at most. Returns the
  // slots that it would owe.
  unsigned run_privately(Thread& t, const Stride& stride);

  // From now on runs leave marks for the follower, or for nobody if it is null. No thread may be ahead.
  void follow(Follower* follower);
  Trail* trail() { return trail_ ? &*trail_ : nullptr; }

  // From now on the slots of runs are counted. No thread may be ahead.
  void count(SlotCounts& counts);
  RunCounts* counts() const { return counts_.get(); }  // null until then

  // Rewinds each thread whose event or interrupt is due. Returns the first cycle in which that of another
  // that is ahead will be, as things stand.
  Cycle rewind_for_events() { return has_listeners() ? rewind_listeners() : never; }
  // Whether a thread may be ahead with events or interrupts enabled.
  bool has_listeners() const { return listening_ != 0; }

  // Brings the threads of a set back to the present. Bit n stands for thread n.
  void rewind(unsigned threads);
  void rewind_all() { rewind((1U << max_threads) - 1); }

  // For a slot in the present: makes sure that nobody has touched the word out of order.
  void claim(unsigned thread, Word word, Ownership::Right wanted) {
    if ((ownership_.rights_of(thread)[word] & wanted) == 0) take(thread, word, wanted);
  }

  // For a slot in the present. The result is good until the next claim.
  const Decoded& decoded(Address pc) {
    if (!tile_.memory.admits<std::uint16_t>(pc)) return decode_elsewhere(pc);
    const Decoded& known = code_.at(pc - tile_.memory.base());
    return known.is_known ? known : decode(pc);
  }

  // The entry for the thread's next instruction, which may not have been filled. Null for a bundle, or
  // outside RAM.
  const Decoded* known(const Thread& t) const {
    const Word index = std::rotr(t.pc - base_, 1);  // an odd address is then far out of range
    return !t.dual_issue && index < halfwords_ ? &code_.at_halfword(index) : nullptr;
  }

  // Likewise for a bundle.
  const Bundle* known_bundle(const Thread& t) const {
    const Word index = std::rotr(t.pc - base_, 2);
    return t.dual_issue && index < halfwords_ / 2 ? &code_.bundle_at(4 * index) : nullptr;
  }

  Bundle bundle(Address pc);

  const DecodeCache& code() const { return code_; }

  // Drops what was decoded from memory that has been written from outside.
  void forget_touched_code();
  // Likewise wherever RAM is about to be replaced by something else.
  void forget_code_unlike(const Memory& coming);

 private:
  class EarlyAccess;

  // A thread's latest run, and what has been learnt about how far to let it go.
  struct Run {
    UndoLog log;
    Compiler::Entrance entrance;
    Context checkpoint;
    StackBounds bounds;
    unsigned slots = 0;      // that it used
    unsigned budget = 256;   // slots that the next may use
    unsigned back_off = 0;   // slots to issue in the present before the next
    unsigned failures = 0;   // runs in a row that were too short to be worth their cost
    VectorRegisters vector;  // more of the checkpoint, on a chip that has them
  };

  Cycle rewind_listeners();
  void keep_off_guard(const Thread& t, StackBounds& bounds);
  unsigned begin_run(Thread& t, Run& run, unsigned budget);
  unsigned repeat(Thread& t, unsigned slots);
  void rewind(Thread& t);
  static void update_back_off(Run& run, unsigned useful_slots);
  unsigned advance(Thread& t, Run& run, unsigned budget);
  unsigned advance_by_turns(Thread& t, Run& run, unsigned budget);
  bool must_stop(const Thread& t) const {
    const Decoded& next = t.dual_issue ? code_.bundle_at(t.pc - base_) : code_.at(t.pc - base_);
    return next.is_known && !next.can_run_ahead();
  }
  template <Issue Mode>
  bool interpret(Thread& t, unsigned& budget);
  bool decode_early(const Decoded& cached, Address pc);
  bool decode_early(const Bundle& cached, Address pc);
  bool may_decode_early(const Decoded& cached, Address pc) const;

  void take(unsigned thread, Word word, Ownership::Right wanted);
  bool take_early(const Thread& t, Word word, Ownership::Right wanted);
  bool any_ahead(unsigned threads) const;

  unsigned writers_of_code_at(Address pc) const;
  const Decoded& decode(Address pc);
  const Decoded& decode_elsewhere(Address pc) { return elsewhere_ = decode_at(tile_, pc); }
  void forget_code(Word word);

  Tile& tile_;
  const Address base_ = tile_.memory.base();  // of RAM
  const Word halfwords_ = tile_.memory.size() / 2;
  Ownership ownership_;
  DecodeCache code_;
  Compiler compiler_;
  std::optional<Trail> trail_;
  std::unique_ptr<RunCounts> counts_;
  std::vector<Run> runs_;   // by thread
  unsigned listening_ = 0;  // bit n: thread n may be ahead with events or interrupts enabled
  Decoded elsewhere_;       // the last that was not in RAM
};

}  // namespace sim
