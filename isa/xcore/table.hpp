// What is known about each instruction, short of its meaning. The decoder, the assembler, the disassembler,
// the tracer, the pipeline and the stack analysis all read this one table, so they cannot disagree.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "isa/xcore/instruction.hpp"

namespace isa {

// The manual's names for the layouts of operand fields. A 2rus is laid out as a 3r, and so on; which fields
// hold registers is told by the syntax. The u formats have a short and a prefixed form.
enum class Format : std::uint8_t { none, r0, r1, r2, r3, u6, ru6, u10, l0r, l2r, l3r, l4r, l5r, l6r };

enum class Architectures : std::uint8_t { xs1 = 1, xs2 = 2, both = 3 };

constexpr bool includes(Architectures architectures, Architecture architecture) {
  return raw(architectures) >> raw(architecture) & 1;
}

struct Encoding {
  Format format = Format::none;
  Word bits = 0;  // with every operand zero; the first halfword is the low one
  Architectures architectures = Architectures::both;
};

// The part of the processor that does the work.
enum class Unit : std::uint8_t { alu, divider, load, store, branch, resource, system };

// What the memory stage does in the instruction's slot.
enum class Fetch : std::uint8_t {
  free,              // it can fetch an instruction word
  branch,            // if the branch is taken it fetches the target; otherwise it is free
  data,              // it is busy with a load or a store
  branch_or_idle,    // if the branch is taken it fetches the target; otherwise nothing
  branch_with_data,  // it is busy, so the target is not fetched
};

// Where the thread goes next, events and exceptions aside.
enum class Flow : std::uint8_t {
  next,
  jump,           // to the offset
  branch,         // to the offset or to the next instruction
  call,           // to the offset, and back to the next instruction
  indirect_jump,  // to an address in a register
  table_jump,     // forward by the count in a register
  indirect_call,  // to an address in a register or a table, and back
  leave,          // to the return address
  resume,         // to the pc that the kernel or the debugger saved
  wait,           // to an event vector
  stop,           // nowhere
};

// An instruction may also write sp as a register operand, as in `ldaw sp, sp[n]`.
enum class StackEffect : std::uint8_t {
  none,
  enter,    // if u > 0, stores lr at sp[0] and lowers sp by u words
  extend,   // lowers sp by u words
  release,  // if u > 0, raises sp by u words and loads lr from sp[0]
  set,      // takes sp from a register
  swap,     // moves to or from the kernel's or the debugger's stack
};

enum class OperandKind : std::uint8_t {
  none,
  reg,           // one of this thread's registers
  foreign_reg,   // a register of another thread
  state,         // none is encoded: the text before it names a special register, whose value a trace shows
  number,        // unsigned
  bit_position,  // 1 to 8, 16, 24 or 32
  offset,        // signed, from the next instruction
};

// The syntax is a run of pieces, each some fixed text and then an operand.
struct Piece {
  static constexpr std::uint8_t always_r11 = 11;

  std::string_view text;
  OperandKind kind = OperandKind::none;
  std::uint8_t field = 0;  // which field of the encoding holds it, or `always_r11`
  std::uint8_t slot = 0;   // a register's index in `Instruction::reg`

  constexpr bool is_register() const { return kind == OperandKind::reg || kind == OperandKind::foreign_reg; }
  constexpr bool is_immediate() const { return kind >= OperandKind::number; }
};

struct Row {
  Op op = Op::illegal;
  std::string_view mnemonic;
  std::array<Piece, 6> piece_store{};
  std::uint8_t piece_count = 0;
  std::array<Encoding, 2> encodings{};

  Unit unit = Unit::alu;
  Fetch fetch = Fetch::free;
  Flow flow = Flow::next;
  StackEffect stack = StackEffect::none;

  std::uint8_t registers = 0;  // how many of `Instruction::reg` are operands
  std::uint8_t read = 0;       // bit i: `reg[i]` is read
  std::uint8_t written = 0;    // bit i: `reg[i]` is written
  OperandKind immediate = OperandKind::none;

  constexpr std::span<const Piece> pieces() const { return {piece_store.data(), piece_count}; }
  constexpr bool exists_on(Architecture architecture) const {
    for (const Encoding& encoding : encodings)
      if (encoding.format != Format::none && includes(encoding.architectures, architecture)) return true;
    return false;
  }
};

extern const std::array<Row, op_count> instruction_table;

inline const Row& row(Op op) { return instruction_table[raw(op)]; }

// As the row has it, except that `entsp 0` stores nothing. XS2 also knows that `retsp 0` loads nothing,
// but keeps the stage for a branch that is not taken.
inline Fetch fetch_class(Architecture architecture, const Instruction& instruction) {
  const Row& r = row(instruction.op);
  if (r.stack == StackEffect::enter && instruction.imm == 0) return Fetch::free;
  const bool only_branches = r.fetch == Fetch::branch || (r.flow == Flow::leave && instruction.imm == 0);
  return architecture == Architecture::xs2 && only_branches ? Fetch::branch_or_idle : r.fetch;
}

// The registers that the instruction writes as operands: bit n stands for register n.
inline unsigned written_registers(const Instruction& instruction) {
  unsigned mask = 0;
  for (unsigned i = 0, written = row(instruction.op).written; written != 0; ++i, written >>= 1)
    if (written & 1) mask |= 1U << instruction.reg[i];
  return mask;
}

// Where the offset of an instruction at `pc` points. In dual-issue code it counts words from the next bundle.
constexpr Address offset_target(Address pc, const Instruction& instruction, bool dual_issue = false) {
  if (dual_issue) return Address{(raw(pc) & ~Word{3}) + 4 + instruction.imm * 4};
  return pc + instruction.size + instruction.imm * 2;
}

}  // namespace isa
