// An object whose XC functions can have versions keeps what it takes to compile them: the preprocessed text,
// and the flags that shape the code. They are in a record, so they never reach an executable.
#pragma once

#include <string>

#include "toolchain/driver/job.hpp"
#include "toolchain/object/object.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::driver {

void keep_source(const Job& job, const Input& source, const std::string& preprocessed, Object& object);

// Replaces the object with one that is compiled for these callers, unless it kept no source.
void compile_again(const Job& link, const std::string& name, Object& object, const xc::Callers& callers);

}  // namespace toolchain::driver
