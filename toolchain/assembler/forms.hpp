// The ways to write each instruction.
#pragma once

#include <string>
#include <vector>

#include "isa/xcore/table.hpp"

namespace toolchain::assembler {

// `stw r4, sp[1]`, or as the architecture manual has it, `STWSP r4, 1`.
enum class Syntax : std::uint8_t { usual, architectural };

struct Form {
  isa::Op op = isa::Op::illegal;
  std::vector<isa::Piece> pieces;
  bool backward = false;  // a number is a distance back
};

// Null if the mnemonic, which is in lower case, is unknown. One that only the other syntax has is also found.
// The list is empty if the operands could be read in either order, and we do not know which is meant.
const std::vector<Form>* forms_of(const std::string& mnemonic, Syntax syntax);

}  // namespace toolchain::assembler
