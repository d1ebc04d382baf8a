// An object whose XC functions can have versions may keep what it takes to compile them: the preprocessed
// text, and the flags that shape the code. People hand out objects so as not to hand out source, so one that
// is written to a file does this only if asked. The text is in a record, which never reaches an executable.
#pragma once

#include <string>

#include "toolchain/driver/job.hpp"
#include "toolchain/object/object.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::driver {

void keep_source(const Job& job, const Input& source, const std::string& preprocessed, Object& object);

Object without_source(Object object);

// Replaces the object with one that is compiled for these callers, unless it kept no source.
void compile_again(const Job& link, const std::string& name, Object& object, const xc::Callers& callers);

}  // namespace toolchain::driver
