// Wires between a board's own pins.
#pragma once

#include "sim/devices/device_options.hpp"
#include "sim/system/system.hpp"

namespace sim {

// Joins each pair of ends, bit for bit. A pin may be in several pairs. It comes before any other wiring.
void add_loopback(System& system, const std::vector<LoopbackEnd>& ends);

}  // namespace sim
