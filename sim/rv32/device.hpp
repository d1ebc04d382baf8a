// The RV32 core's side of the device that joins it to the tile. The device hands a thread's registers back,
// and lets the core take the tile's locks. It knows nothing of stacks or calling conventions.
#pragma once

#include "sim/core/outcome.hpp"
#include "sim/core/slot.hpp"
#include "sim/core/tile.hpp"

namespace sim::rv32 {

// Lock n is the word at this address plus 4n. A load waits for the lock and takes it, and a store releases
// it.
inline constexpr Address first_lock{0xffffff00};

// For an access that RAM did not accept. It traps unless it is to a lock that is in use.
Outcome access_lock(Tile& tile, const Slot::Access& access);

// For the `ecall` at `pc`: the thread goes on at the XS1 address in t0. It still owns the core.
void return_to_xs1(Tile& tile, Address pc);

// The core has no kernel of its own, so the thread takes the exception on XS1, with the RV32 pc in spc.
void trap_to_xs1(Tile& tile, Outcome trap);

}  // namespace sim::rv32
