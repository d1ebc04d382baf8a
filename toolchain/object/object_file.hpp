// Objects on disk. The file is a relocatable ELF, so `ar`, `nm` and `readelf` work on it.
#pragma once

#include <span>
#include <string>

#include "toolchain/object/object.hpp"

namespace toolchain {

isa::Bytes write_object(const Object& object);

// Throws isa::Error, naming the file as `name`, unless the bytes are a sound object of a known version.
Object read_object(std::span<const std::uint8_t> bytes, const std::string& name);

}  // namespace toolchain
