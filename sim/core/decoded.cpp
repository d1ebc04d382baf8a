#include "sim/core/decoded.hpp"

#include "sim/core/channel_instructions.hpp"
#include "sim/core/fetch.hpp"
#include "sim/core/kernel.hpp"
#include "sim/core/private_instructions.hpp"

namespace sim {
namespace {

// On XS2 the entry starts with a `nop`, so that it is a bundle too.
bool is_host_call(const Tile& tile, Address pc) {
  const Address entry = tile.host_call_entry();
  if (pc != entry && pc != entry + 2) return false;
  std::uint16_t first = 0;
  tile.memory.fetch(entry, first);
  return pc == (isa::decode(tile.chip.architecture, first, 0).op == isa::Op::nop ? entry + 2 : entry);
}

}  // namespace

Decoded decode_at(const Tile& tile, Address pc) {
  using enum Decoded::Kind;
  std::uint16_t first = 0, second = 0;
  if (!tile.memory.fetch(pc, first) ||
      (isa::instruction_size(first) == 4 && !tile.memory.fetch(pc + 2, second))) {
    return {.kind = outside_ram};
  }

  Decoded decoded{isa::decode(tile.chip.architecture, first, second), shared_instruction};
  if (is_host_call(tile, pc)) {
    decoded = {{.op = isa::Op::retsp}, host_call};
  } else if (is_private(decoded.instruction.op)) {
    decoded.kind = tile.memory.contains(pc) ? private_instruction : rom_instruction;
  } else if (is_kernel_access(decoded.instruction.op)) {
    decoded.kind = kernel_access;
  } else if (is_transfer(decoded.instruction.op)) {
    decoded.kind = transfer;
  }
  decoded.fetch = isa::fetch_class(tile.chip.architecture, decoded.instruction);
  decoded.words_needed = words_needed(buffer_of(tile.chip), pc, decoded.instruction.size);
  decoded.watched = tile.watches(pc);
  return decoded;
}

}  // namespace sim
