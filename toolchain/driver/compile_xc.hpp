// XC's way to assembly: clang's preprocessor, our front end, and clang again for the C that it writes.
#pragma once

#include <set>
#include <string>

#include "toolchain/driver/job.hpp"

namespace toolchain::driver {

std::string preprocessed_xc(const Job& job, const Input& source);

// `versions` are the symbols of those that other files call.
std::string xc_to_draft(const Job& job, const Input& source, const std::string& preprocessed,
                        const std::set<std::string>& versions = {});

}  // namespace toolchain::driver
