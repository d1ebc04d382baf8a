// XS2's boot ROM, as far as programs use it: XMOS's C library jumps there for `memset` and `memcpy`. The
// routines at those two addresses are our own, so they give the same results in about the same time. The ROM
// can be executed but not read.
#pragma once

#include <cstdint>

#include "sim/resources/types.hpp"

namespace sim {

// False, changing nothing, where the ROM has no code.
bool fetch_from_rom(Address address, std::uint16_t& halfword);

}  // namespace sim
