// Seeded programs that do everything which could tell a thread that runs ahead from one that does not.
#pragma once

#include "sim/core/tile.hpp"

namespace tests {

// A tile that is ready to run for ever on `threads` threads. They compute, call, race on shared words, read
// and write each other's stacks, rewrite their code, trap, take interrupts, and use channels, locks, timers,
// ports and the divider. The seed also chooses how often each of those happens, from all the time to never.
sim::Tile random_program(const isa::Chip& chip, unsigned seed, unsigned threads);

}  // namespace tests
