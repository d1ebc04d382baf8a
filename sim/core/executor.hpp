// A shared instruction is carried out by a function that is chosen once, when it is decoded: its *executor*.
//
// What a family of instructions means is written once, as a function that switches on the opcode. For the
// opcodes that programs use most, `specialise` has the compiler make a copy of that function in which the
// opcode is known, so that all the other cases drop out.
#pragma once

#include <array>

#include "isa/xcore/instruction.hpp"
#include "sim/core/outcome.hpp"
#include "sim/core/tile.hpp"

namespace sim {

// `resumed` is the wait that ended in this slot, if any.
using Executor = Outcome (*)(Tile&, Thread&, const isa::Instruction&, WaitReason resumed);
using Executors = std::array<Executor, isa::op_count>;  // by opcode

// `op` is that of the instruction.
using Meaning = Outcome (*)(isa::Op op, Tile&, Thread&, const isa::Instruction&, WaitReason resumed);

template <Meaning meaning>
Outcome for_any_opcode(Tile& tile, Thread& t, const isa::Instruction& i, WaitReason resumed) {
  return meaning(i.op, tile, t, i, resumed);
}

template <Meaning meaning, isa::Op op>
[[gnu::flatten]] Outcome for_one_opcode(Tile& tile, Thread& t, const isa::Instruction& i,
                                        WaitReason resumed) {
  return meaning(op, tile, t, i, resumed);
}

template <Meaning meaning, isa::Op... ops>
constexpr Executors specialise() {
  Executors all{};
  all.fill(for_any_opcode<meaning>);
  ((all[raw(ops)] = for_one_opcode<meaning, ops>), ...);
  return all;
}

}  // namespace sim
