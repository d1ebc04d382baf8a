// The contract between the compiler and the code that it makes for one kind of host.
//
// Compiled code does only what is sure to succeed. Before an instruction that would trap, touch a word that
// the thread does not own or move sp out of bounds, and before a block that it cannot pay for, it stops with
// nothing half done, and the interpreter takes over.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/core/follower.hpp"
#include "sim/engine/counts/run_counts.hpp"
#include "sim/engine/jit/region.hpp"
#include "sim/engine/undo_log.hpp"

namespace sim {

// What compiled code needs to run one thread.
struct Activation {
  // One subtraction both takes slots from the top half and adds fetch no-ops to the bottom half.
  static constexpr unsigned slot_shift = 16;
  static constexpr Word charge(Cost cost) { return (cost.slots << slot_shift) - cost.fetch_no_ops; }

  Registers* registers;  // of a `Context`
  std::uint8_t* ram;
  const std::uint8_t* rights;  // followed by enough zeros for any offset from sp, dp or cp
  UndoLog::Entry* log_end;
  Mark* trail_end;
  Word counter;
  CodeLocation location;

  // As indexes of words. A pointer that is no use stands at the end of RAM, where nobody has rights; and if
  // that is sp, its bounds admit nothing.
  SignedWord sp, lowest_sp = 0, highest_sp = -1, dp, cp;
};

// Where compiled code is. Offset 0 leaves compiled code, so it stands for a location that has none.
struct CodeMap {
  const std::uint8_t* base;
  const Word* offsets;  // by `CodeLocation`
};

// What compiled code does for those who watch the run.
struct Watching {
  bool tags_returns = false;                  // see `WordTag`
  bool marks_registers = false;               // see `Mark`
  const RunCounts::Cursor* counts = nullptr;  // if there is a profile
};

class Backend {
 public:
  struct Code {
    isa::Bytes bytes;
    std::vector<Word> entries;  // offsets from `CodeMap::base`
  };
  using EntryFunction = void (*)(Activation*);

  virtual ~Backend() = default;

  // Of a private instruction.
  virtual bool can_translate(const isa::Instruction& instruction) const = 0;

  // The code that belongs at offset 0. Its one entry is an `EntryFunction`.
  virtual Code prologue() = 0;

  // Code to be put at `offset`, with an entry for each block.
  virtual Code translate(std::span<const Block> region, Word offset, Watching watching) = 0;
};

// Null on a host for which there is none.
std::unique_ptr<Backend> make_backend(const isa::Chip& chip, CodeMap map);

}  // namespace sim
