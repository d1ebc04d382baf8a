// The boot ROM, as far as programs use it. On XS2, XMOS's C library jumps there for `memset` and `memcpy`.
// The routines at those two addresses are our own, so they give the same results in about the same time. On
// XS1 the library reads the first word, to tell XS1-G from XS1-L before it sets a pull-up or a pull-down.
// That word is known only for XS1-G, and no other can be read.
#pragma once

#include <cstdint>

#include "sim/resources/types.hpp"

namespace sim {

inline constexpr Address xs1_rom_base{0xffffc000};

// False, changing nothing, where the ROM has no code.
bool fetch_from_rom(Address address, std::uint16_t& halfword);

}  // namespace sim
