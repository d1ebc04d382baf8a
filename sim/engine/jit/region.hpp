// The part of compiling that is the same for every host: which code to take, and what it costs in slots.
//
// Whether an instruction is preceded by a fetch no-op depends only on its address and on W, the number of
// words in the instruction buffer. So a location in compiled code is the pair of them, and along a run of
// instructions the rules of sim/core/fetch.hpp give every W and every no-op before the code runs.
#pragma once

#include <bit>
#include <functional>
#include <optional>
#include <vector>

#include "isa/chip.hpp"
#include "sim/engine/decode_cache.hpp"

namespace sim {

// An address, an issue mode if the chip has two, and a W, as an index into a table of them all.
enum class CodeLocation : Word {};

class CodeLocations {
 public:
  explicit CodeLocations(const isa::Chip& chip)
      : base_(chip.ram_base),
        halfwords_(chip.ram_size / 2),
        mode_bit_(std::bit_width(chip.buffer_words)),
        shift_(mode_bit_ + chip.dual_issue),
        dual_mask_(Word{chip.dual_issue} << mode_bit_),
        buffer_mask_((1U << mode_bit_) - 1) {}

  CodeLocation at(Address pc, unsigned buffered, bool dual) const {
    return CodeLocation{(pc - base_) / 2 << shift_ | (dual ? dual_mask_ : 0) | buffered};
  }
  CodeLocation of(const Context& t) const { return at(t.pc, t.buffered, t.dual_issue); }

  Address pc(CodeLocation location) const { return base_ + 2 * (raw(location) >> shift_); }
  bool is_dual(CodeLocation location) const { return (raw(location) & dual_mask_) != 0; }
  unsigned buffered(CodeLocation location) const { return raw(location) & buffer_mask_; }

  unsigned shift() const { return shift_; }
  std::size_t count() const { return std::size_t{halfwords_ + 1} << shift_; }  // the end of RAM is one too

 private:
  Address base_;
  Word halfwords_;
  unsigned mode_bit_, shift_;
  Word dual_mask_, buffer_mask_;
};

struct Cost {
  unsigned slots = 0;
  unsigned fetch_no_ops = 0;  // among them
};

// Instructions that run one after another. Only the last may branch.
struct Block {
  struct Step {
    CodeLocation location;  // before any fetch no-op that the instruction needs
    Address next;
    isa::Fetch fetch;
    isa::Instruction instruction;
    std::optional<isa::Instruction> beside;  // the first of a bundle in which both lanes do something
    Cost before;                             // of the steps before it
    Cost after{};                            // and of those after it
    Address target{};                        // of its offset, or else `next`
    Word note = 0;                           // if it is to leave a `Mark`
    Word number = 0;                         // of its first slot, if there is a profile
    bool lists_jump = false;                 // for that profile; see `RunCounts`
  };

  std::vector<Step> steps;
  Cost cost;
  std::optional<CodeLocation> taken;      // where the last instruction's offset leads
  std::optional<CodeLocation> following;  // where the thread goes if it does not branch

  CodeLocation entry() const { return steps.front().location; }
};

// What the planner needs to know of the compiler.
struct RegionLimits {
  std::function<bool(const isa::Instruction&)> can_translate;
  std::function<bool(CodeLocation)> is_compiled;
  std::function<Word(Address pc, bool dual_issue)> note_at;
  std::function<bool(Address pc, const isa::Instruction&, bool dual_issue)> must_list_jumps;
  bool can_report;  // by a mark or a listed jump
};

// The blocks that can be reached from `entry` by branches, calls and the returns from those calls, as far as
// they have ever run. The first starts at `entry`; there are none if its instruction cannot be translated.
std::vector<Block> plan_region(const isa::Chip& chip, const DecodeCache& code, CodeLocation entry,
                               const RegionLimits& limits);

}  // namespace sim
