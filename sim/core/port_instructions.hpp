// Where threads meet ports and clock blocks. `Ports` does the work and says when it next has news; here its
// answers become register values, pauses and wake-ups.
#pragma once

#include "isa/xcore/instruction.hpp"
#include "sim/core/outcome.hpp"
#include "sim/core/tile.hpp"

namespace sim {

// `id` is the instruction's resource operand, and has the type of a port or a clock block.
Outcome execute_port_instruction(Tile& tile, Thread& t, const isa::Instruction& i, ResourceId id);

// To be called at `tile.port_news.next`, before that cycle's slot.
void advance_ports(Tile& tile);

// To be called when the set of enabled events may have changed.
void update_listened_ports(Tile& tile);

// The thread has just set these bits of its status register, which may let its ports raise events or
// interrupts.
void renew_ports(Tile& tile, const Thread& t, Word bits);

// An event has taken a thread away from the port at which it was paused.
void abandon_port(Tile& tile, ResourceId id);

// Since when the port has been ready for the thread that waits or listens there; `never` if it is not.
Cycle port_ready_since(const Tile& tile, ResourceId id);

}  // namespace sim
