// What the compiler makes where it has no backend for the host: each block is a list of calls to functions
// that were compiled with xsim, one for each kind of instruction. This is known as threaded code. It is
// quicker than the interpreter because a block's slots and fetch no-ops are known in advance (region.hpp),
// and each function is the core's own case with all the other cases left out. It keeps the contract in
// backend.hpp.
#pragma once

#include <span>
#include <vector>

#include "sim/engine/counts/run_counts.hpp"
#include "sim/engine/jit/region.hpp"
#include "sim/engine/undo_log.hpp"

namespace sim {

class ThreadedCode {
 public:
  struct Machine;

  struct Call {
    // Goes on to the rest of the block, and returns the location at which that ends.
    using Function = CodeLocation (*)(const Call*, Machine&);

    Function function;
    isa::Instruction instruction{};
    Address pc{};
    CodeLocation location{};
    Word cost = 0;  // of the block from here on, as a change to `Activation::counter`
    unsigned buffered_after_jump = 0;
    Word number = 0;  // of its first slot, if that is counted
  };

  // `entries` gives, by location, a number that `add` has returned, or zero.
  ThreadedCode(Tile& tile, const DecodeCache& code, const Word* entries)
      : tile_(tile), code_(code), entries_(entries), calls_(1) {}

  // Returns the entry of each block, or nothing if there is no room.
  std::vector<Word> add(std::span<const Block> region);
  void clear() { calls_.resize(1); }
  void set_counts(const RunCounts* counts) { counts_ = counts; }

  // Takes the slots from the counter, and returns where the thread has stopped.
  CodeLocation run(Thread& t, const StackBounds& bounds, const std::uint8_t* rights, UndoLog& log,
                   Word& counter);

 private:
  Tile& tile_;
  const DecodeCache& code_;
  const Word* entries_;
  const RunCounts* counts_ = nullptr;
  std::vector<Call> calls_;
};

}  // namespace sim
