// C's expressions, without those that have side effects, and with gdb's `$register` and `array@count`.
#pragma once

#include "sim/debug/scope.hpp"

namespace sim::debug {

// Throws an `isa::Error` for one that is malformed or has no value.
Value evaluate(Scope& scope, std::string_view expression);

}  // namespace sim::debug
