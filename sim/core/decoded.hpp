// An instruction in memory, with all that a slot needs to know about it. The reference engine works this out
// in every slot; the fast engine keeps it.
#pragma once

#include "isa/xcore/table.hpp"
#include "sim/core/tile.hpp"

namespace sim {

struct Decoded {
  enum class Kind : std::uint8_t {
    unknown,  // not decoded yet
    private_instruction,
    kernel_access,  // moves one of the kernel's registers to or from memory
    shared_instruction,
    transfer,  // a shared instruction that may be input or output on a channel end
    host_call,
    rom_instruction,  // as private as any, but the fast engine keeps only what is in RAM
    outside_ram,
  };

  isa::Instruction instruction;
  Kind kind = Kind::unknown;
  isa::Fetch fetch = isa::Fetch::free;
  std::uint8_t words_needed = 0;
  bool watched = false;

  bool can_run_ahead() const { return kind == Kind::private_instruction && !watched; }
};

Decoded decode_at(const Tile& tile, Address pc);

}  // namespace sim
