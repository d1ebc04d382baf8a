// The values that a call gives to `static const` parameters, and the name that a version of the function
// takes from them; see syntax/versions.hpp.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "toolchain/xc/tree/ast.hpp"

namespace toolchain::xc {

using FixedArguments = std::map<std::size_t, std::int64_t>;  // by the parameter's place

bool can_be_fixed(const Parameter& parameter);

FixedArguments fixed_arguments(const Call& call, const Bindings& bindings);

// "_3_m5_x" stands for 3, -5 and a value that is not fixed.
std::string version_name(const FixedArguments& fixed, const Signature& signature);

// Gives nothing if the version does not suit the signature, as when another file declares it differently.
std::optional<FixedArguments> arguments_of_version(const std::string& version, const Signature& signature);

// `par (int i = 0; i < 4; i++) stage(i)` is one call in the tree, but calls four versions. This gives the one
// for these indices. For any other call it gives `call.function()`.
Function* function_called(const Unit& unit, const Call& call, const Bindings& bindings);

}  // namespace toolchain::xc
