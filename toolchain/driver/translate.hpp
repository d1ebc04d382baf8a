// Each language's way from a source file to assembly, and from there to an object.
#pragma once

#include <string>

#include "toolchain/driver/job.hpp"
#include "toolchain/object/object.hpp"

namespace toolchain::driver {

std::string to_assembly(const Job& job, const Input& source);
Object to_object(const Job& job, const Input& source);

}  // namespace toolchain::driver
