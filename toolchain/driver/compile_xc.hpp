// XC's way to assembly: clang's preprocessor, our front end, and clang again for the C that it writes.
#pragma once

#include <string>

#include "toolchain/driver/job.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::driver {

std::string preprocessed_xc(const Job& job, const Input& source);

std::string xc_to_draft(const Job& job, const Input& source, const std::string& preprocessed,
                        const xc::Callers& callers = {});

}  // namespace toolchain::driver
