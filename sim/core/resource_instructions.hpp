// The instructions with a `res[]` operand, and `getr`. What one means depends on the type of the resource:
// `in` reads a timer, claims a lock, or takes a word from a channel or a port. A resource that does not
// exist, is not in use or has no such operation raises ILLEGAL_RESOURCE.
#pragma once

#include "isa/xcore/instruction.hpp"
#include "sim/core/outcome.hpp"
#include "sim/core/tile.hpp"

namespace sim {

// Zero if none of that type is free.
ResourceId allocate_resource(Tile& tile, const Thread& t, ResourceType type);

// `resumed` is the wait that ended in this slot, if any.
Outcome execute_resource_instruction(Tile& tile, Thread& t, const isa::Instruction& i, WaitReason resumed);

}  // namespace sim
