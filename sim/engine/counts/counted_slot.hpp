// What a profile needs to know of a slot (slot_counts.hpp).
#pragma once

#include "isa/xcore/table.hpp"
#include "sim/core/slot.hpp"
#include "sim/core/tile.hpp"

namespace sim {

// How an instruction sends its thread elsewhere. A jump is a tail call if it leads to another function.
enum class Transfer : std::uint8_t { neither, call, jump };

inline Transfer transfer_of(isa::Op op) {
  using enum isa::Flow;
  const isa::Flow flow = isa::row(op).flow;
  if (flow == call || flow == indirect_call) return Transfer::call;
  return flow == jump || flow == branch || flow == indirect_jump ? Transfer::jump : Transfer::neither;
}

// The same for one that has gone from `pc` to `next`, so a branch that was not taken is neither.
inline Transfer transfer_of(const isa::Instruction& instruction, Address pc, Address next) {
  const bool falls_through =
      next == pc + instruction.size && isa::row(instruction.op).flow == isa::Flow::branch;
  return falls_through ? Transfer::neither : transfer_of(instruction.op);
}

struct CountedSlot {
  Slot::Kind kind;
  Transfer transfer;
  bool is_last;  // the thread has ended, or has left this core
  unsigned thread;
  Cycle cycle;
  Address pc;
  unsigned size;
  Address next_pc;

  // Of a slot of the XCore that has just had its effect. The instruction may be a bundle's.
  static CountedSlot of(const Tile& tile, const Thread& t, Slot::Kind kind, Address pc,
                        const isa::Instruction& instruction) {
    const bool is_last = !t.in_use || tile.rv32.runs(t.number);
    return {kind, transfer_of(instruction, pc, t.pc), is_last, t.number, tile.now, pc, instruction.size,
            t.pc};
  }
  static CountedSlot of(const Tile& tile, const Slot& slot) {
    return of(tile, tile.threads[slot.thread], slot.kind, slot.pc, slot.instruction);
  }
};

}  // namespace sim
