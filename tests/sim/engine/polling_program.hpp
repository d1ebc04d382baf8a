// Threads that go through a series of loops, in each of which they poll timers, ports and channel ends until
// a count runs out, a deadline passes, a pin changes or a token comes.
#pragma once

#include "sim/core/tile.hpp"

namespace tests {

sim::Tile polling_program(const isa::Chip& chip, unsigned seed, unsigned threads);

}  // namespace tests
