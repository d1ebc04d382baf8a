// RV32 assembly as LLVM prints it, without aliases. The mapper knows only XS1 instructions, but it can work
// out any expression; so RV32 code goes into the XS1 assembly as words, with an expression wherever an
// address is needed. One link then places both kinds of code and all data, and drops what neither core uses.
//
// Function f is called f.rv32 there. A call goes to that name, but the address of f, as a value, is always
// that of its XS1 code.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "isa/rv32/instruction.hpp"

namespace toolchain::migration {

struct Rv32Line {
  enum class Kind : std::uint8_t { label, directive, instruction };
  enum class Use : std::uint8_t { none, target, high, low };  // of `symbol`, as the immediate

  Kind kind = Kind::instruction;
  std::string name;                   // of the label or directive
  std::vector<std::string> operands;  // of a directive
  isa::rv32::Instruction instruction;
  Use use = Use::none;
  std::string symbol;  // perhaps with an offset
};

using Rv32Listing = std::vector<Rv32Line>;

Rv32Listing parse_rv32(std::string_view text);

inline bool is_local_label(std::string_view name) { return name.starts_with(".L"); }

// The name of a function's RV32 code.
std::string rv32_name(std::string_view function);

std::set<std::string> functions_defined(const Rv32Listing& listing);
std::set<std::string> functions_exported(const Rv32Listing& listing);
std::set<std::string> functions_called(const Rv32Listing& listing);

// What a label that the listing defines is called in the XS1 assembly.
std::string embedded_label(std::string_view label);

// As XS1 assembly, for a file that already has `files` numbered `.file` directives.
std::string embed_rv32(const Rv32Listing& listing, unsigned files);

}  // namespace toolchain::migration
