// Which variables some code may change.
#pragma once

#include <set>

#include "toolchain/xc/tree/ast.hpp"

namespace toolchain::xc {

using Variables = std::set<const Variable*>;

// The variables whose address the code takes with `&`.
Variables addressed_in(const Stmt& code);

// Those that it stores to by name.
Variables stored_to_in(const Stmt& code);

}  // namespace toolchain::xc
