// Each language's way from a source file to assembly, and from there to an object.
#pragma once

#include <set>
#include <string>

#include "toolchain/driver/job.hpp"
#include "toolchain/object/object.hpp"

namespace toolchain::driver {

std::string to_assembly(const Job& job, const Input& source);
Object to_object(const Job& job, const Input& source);

// The same from XC that is preprocessed already, with these versions of its functions for other files to
// call.
Object xc_to_object(const Job& job, const Input& source, const std::string& preprocessed,
                    const std::set<std::string>& versions);

// Applies -ffile-prefix-map=OLD=NEW.
std::string mapped_path(std::string path, const Arguments& flags);

}  // namespace toolchain::driver
