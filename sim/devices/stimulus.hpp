// Inputs from a VCD file. A variable whose name is that of a port or a pin drives those pins, and lets go of
// them where it is x or z. The file's other variables are passed over.
#pragma once

#include <string>

#include "sim/devices/playback.hpp"
#include "sim/system/wiring.hpp"

namespace sim {

std::vector<Playback::Change> read_stimulus(const std::string& path, Wiring& wiring);

}  // namespace sim
