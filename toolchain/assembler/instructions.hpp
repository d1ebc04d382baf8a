// Reads an instruction by matching it against the syntax of each table row that has its mnemonic.
#pragma once

#include "toolchain/assembler/builder.hpp"
#include "toolchain/assembler/forms.hpp"
#include "toolchain/assembler/statement.hpp"

namespace toolchain::assembler {

fragment::Code parse_instruction(Statement& statement, Builder& builder, Syntax syntax);

// 0 to 15, if the token names a register.
std::optional<unsigned> register_number(const Token& token);

}  // namespace toolchain::assembler
