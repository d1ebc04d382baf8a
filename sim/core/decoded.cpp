#include "sim/core/decoded.hpp"

#include "sim/core/channel_instructions.hpp"
#include "sim/core/fetch.hpp"
#include "sim/core/kernel.hpp"
#include "sim/core/private_instructions.hpp"

namespace sim {

Decoded decode_at(const Tile& tile, Address pc) {
  using enum Decoded::Kind;
  std::uint16_t first = 0, second = 0;
  if (!tile.memory.load(pc, first) ||
      (isa::instruction_size(first) == 4 && !tile.memory.load(pc + 2, second))) {
    return {.kind = outside_ram};
  }

  Decoded decoded{isa::decode(tile.chip.architecture, first, second), shared_instruction};
  if (pc == tile.host_call_entry()) {
    decoded = {{.op = isa::Op::retsp}, host_call};
  } else if (is_private(decoded.instruction.op)) {
    decoded.kind = private_instruction;
  } else if (is_kernel_access(decoded.instruction.op)) {
    decoded.kind = kernel_access;
  } else if (is_transfer(decoded.instruction.op)) {
    decoded.kind = transfer;
  }
  decoded.fetch = isa::fetch_class(decoded.instruction);
  decoded.words_needed = words_needed(pc, decoded.instruction.size);
  decoded.watched = tile.watches(pc);
  return decoded;
}

}  // namespace sim
