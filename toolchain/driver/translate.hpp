// Each language's way from a source file to assembly, and from there to an object.
#pragma once

#include <string>

#include "toolchain/driver/job.hpp"
#include "toolchain/object/object.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::driver {

std::string to_assembly(const Job& job, const Input& source);
Object to_object(const Job& job, const Input& source);

// The same from XC that is preprocessed already.
Object xc_to_object(const Job& job, const Input& source, const std::string& preprocessed,
                    const xc::Callers& callers);

// Applies -ffile-prefix-map=OLD=NEW.
std::string mapped_path(std::string path, const Arguments& flags);

}  // namespace toolchain::driver
