// Input and output on a channel end. Each pauses until it can be done whole. Input traps if it meets a
// control token where it expects data, or the reverse.
#pragma once

#include "isa/xcore/instruction.hpp"
#include "sim/core/outcome.hpp"
#include "sim/core/tile.hpp"

namespace sim {

// `id` is the instruction's resource operand, and names a channel end that is in use.
Outcome execute_channel_instruction(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id);

}  // namespace sim
