// The instruction buffer. Instruction fetches and data accesses share one memory stage, so a thread fetches
// only in slots that do not load or store. When its buffer does not hold the whole of the next instruction,
// it spends the slot on a fetch no-op. All that matters is W, the number of aligned words held. A word here
// is what one fetch brings: 4 bytes on XS1 and 16 on XS2.
#pragma once

#include "isa/chip.hpp"
#include "isa/xcore/table.hpp"
#include "sim/resources/types.hpp"

namespace sim {

struct Buffer {
  unsigned capacity, word_bits;

  constexpr Word word_of(Address address) const { return raw(address) >> word_bits; }
};

constexpr Buffer buffer_of(const isa::Chip& chip) { return {chip.buffer_words, chip.fetch_bits}; }

// An instruction issues when W is at least this.
constexpr unsigned words_needed(Buffer buffer, Address pc, unsigned size) {
  return buffer.word_of(pc + size - 1) - buffer.word_of(pc) + 1;
}

// W after a slot that stayed on the same instruction or went on to `next`. The fetch comes before the words
// that pc has left are released, so an instruction that issues from a full buffer never fetches.
constexpr unsigned buffered_after_step(unsigned held, Buffer buffer, isa::Fetch fetch, Address pc,
                                       Address next) {
  const bool fetches = fetch < isa::Fetch::data && held < buffer.capacity;
  return held + fetches - (buffer.word_of(next) - buffer.word_of(pc));
}

// W after a taken branch, which drops the buffer and fetches its target if the memory stage is free.
constexpr unsigned buffered_after_jump(isa::Fetch fetch) {
  return fetch == isa::Fetch::branch_with_data ? 0 : 1;
}

}  // namespace sim
