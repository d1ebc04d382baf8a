// The instruction buffer. Instruction fetches and data accesses share one memory stage, so a thread fetches
// only in slots that do not load or store. When its buffer does not hold the whole of the next instruction,
// it spends the slot on a fetch no-op. All that matters is W, the number of aligned words held.
#pragma once

#include "isa/xcore/table.hpp"
#include "sim/resources/types.hpp"

namespace sim {

// An instruction issues when W is at least this.
constexpr unsigned words_needed(Address pc, unsigned size) { return (raw(pc) % 4 + size + 3) / 4; }

// W after a slot that stayed on the same instruction or went on to `next`. The fetch comes before the words
// that pc has left are released, so an instruction that issues from a full buffer never fetches.
constexpr unsigned buffered_after_step(unsigned held, unsigned capacity, isa::Fetch fetch, Address pc,
                                       Address next) {
  const bool fetches = fetch != isa::Fetch::data && held < capacity;
  return held + fetches - (raw(next) / 4 - raw(pc) / 4);
}

// W after a taken branch, which drops the buffer and fetches its target if the memory stage is free.
constexpr unsigned buffered_after_jump(isa::Fetch fetch) {
  return fetch == isa::Fetch::branch_with_data ? 0 : 1;
}

}  // namespace sim
