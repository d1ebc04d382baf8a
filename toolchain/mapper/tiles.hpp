// Shares a program out among the tiles of a board.
//
//     .on_tile f, 1               f is the `main` of tile[1]; a variable is kept there, and used nowhere else
//     .tile_channel a, 0, b, 1    the constants a, on tile[0], and b, on tile[1], are the ends of a channel
//
// Each tile is linked by itself from the same objects, so it has its own copy of whatever it uses. One end
// of a channel can send only when the other exists, so a small set-up program first allocates and connects
// them. The loader waits for that to finish on every tile before it starts any.
#pragma once

#include <optional>
#include <vector>

#include "toolchain/mapper/image.hpp"

namespace toolchain::mapper {

struct TileStages {
  std::optional<TilePlan> set_up;
  TilePlan program;
};

// For the tiles that have something to run, in the board's order.
std::vector<TileStages> plan_tiles(Inputs& inputs, const isa::Board& board, const Options& options);

}  // namespace toolchain::mapper
