// The xsim command: it makes a run, attaches what the options ask for, and reports how the run ended.
#pragma once

#include "sim/cli/options.hpp"

namespace sim {

// Gives the exit status.
int xsim(const Options& options);

}  // namespace sim
