// An object as a row of bytes, in a form that does not depend on this program's own numbering of
// instructions. The first number is the version of the form.
#pragma once

#include <span>
#include <string>

#include "toolchain/object/object.hpp"

namespace toolchain {

isa::Bytes serialise(const Object& object);

// Checks every index and range, so that the mapper can trust what it is given.
Object deserialise(std::span<const std::uint8_t> bytes, const std::string& name);

}  // namespace toolchain
