// Two threads that pass a word back and forth, in a steady state which something ends although no branch goes
// another way.
#pragma once

#include "sim/core/tile.hpp"

namespace tests {

enum class Surprise {
  store_to_code,
  store_to_guard,
  sp_out_of_bounds,
  other_channel_end,
  timeout,
  third_thread
};

// The surprise comes in about the given round.
sim::Tile stream_program(Surprise surprise, unsigned round);

}  // namespace tests
