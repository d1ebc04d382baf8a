// The meaning of the instructions whose result or timing depends on the rest of the tile. They run only in
// their own cycle. The rest are in private_instructions.hpp.
#pragma once

#include "isa/xcore/instruction.hpp"
#include "sim/core/outcome.hpp"
#include "sim/core/tile.hpp"

namespace sim {

// `resumed` is the wait that ended in this slot, if any.
Outcome execute_shared(Tile& tile, Thread& t, const isa::Instruction& i, WaitReason resumed);

}  // namespace sim
