// The last stage: the user's inputs go to the mapper between the start-up code and the supplied libraries.
#pragma once

#include "toolchain/driver/job.hpp"

namespace toolchain::driver {

void link(const Job& job);

}  // namespace toolchain::driver
