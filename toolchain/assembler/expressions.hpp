// Expressions have C's operators and precedence, and XMOS's `$` operators. What is known is folded at once,
// and the rest is left for the mapper.
#pragma once

#include <cstdint>

#include "toolchain/assembler/builder.hpp"
#include "toolchain/assembler/statement.hpp"

namespace toolchain::assembler {

inline constexpr unsigned max_expression_depth = 256;

Expression parse_expression(Statement& statement, Builder& builder);

// An expression whose value must be known already, and be from `least` to `most`.
std::int64_t parse_constant(Statement& statement, Builder& builder, std::int64_t least = INT64_MIN,
                            std::int64_t most = INT64_MAX);

}  // namespace toolchain::assembler
