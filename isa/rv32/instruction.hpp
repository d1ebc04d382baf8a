// RV32IM: the base integer instructions with multiplication and division. Every instruction is one word in
// one of a few formats, so one table gives the decoder, the encoder and the printer all that they need.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/types.hpp"

namespace isa::rv32 {

// The section of an executable that holds RV32 code, and the ending of the names of the functions there.
inline constexpr std::string_view text_section = ".rv32.text";
inline constexpr std::string_view name_suffix = ".rv32";

inline constexpr unsigned zero = 0, ra = 1, sp = 2, tp = 4, t0 = 5, a0 = 10, a1 = 11, a7 = 17;

// clang-format off
enum class Op : std::uint8_t {
  illegal,
  lui, auipc, jal, jalr,
  beq, bne, blt, bge, bltu, bgeu,
  lb, lh, lw, lbu, lhu, sb, sh, sw,
  addi, slti, sltiu, xori, ori, andi, slli, srli, srai,
  add, sub, sll, slt, sltu, xor_, srl, sra, or_, and_,
  mul, mulh, mulhsu, mulhu, div, divu, rem, remu,
  fence, ecall, ebreak,
};
// clang-format on

// The manual's formats. `shift` and `offset` are the I format as shifts, and as loads and jalr, use it.
enum class Format : std::uint8_t { r, i, shift, offset, s, b, u, j, fence, whole };

struct Row {
  Op op;
  std::string_view mnemonic;
  Format format;
  Word bits;  // with every operand zero
};

const Row& row(Op op);
std::optional<Op> op_named(std::string_view mnemonic);

// A register that the format lacks is zero, so an instruction always reads rs1 and rs2 and writes rd.
struct Instruction {
  Op op = Op::illegal;
  std::uint8_t rd = 0, rs1 = 0, rs2 = 0;
  Word imm = 0;  // sign-extended and in its place: in bytes for a branch, and with 12 low zeros for lui

  bool operator==(const Instruction&) const = default;
};

Instruction decode(Word word);

// Nothing if the immediate does not fit.
std::optional<Word> encode(const Instruction& instruction);

// The calling convention's names: zero, ra, sp...
std::string_view register_name(unsigned number);
std::optional<unsigned> register_named(std::string_view name);

// As in "lw a0, 8(sp)". A trace passes the registers as they were before and after, and each one that is
// named is then followed by its value.
std::string to_text(const Instruction& instruction, const Word* before = nullptr,
                    const Word* after = nullptr);

}  // namespace isa::rv32
