// What the mapper can say about an image that it has linked.
#pragma once

#include <string>

#include "toolchain/mapper/image.hpp"

namespace toolchain::mapper {

// The constraint table in XMOS's format, and then each thread's stack.
std::string report(Image& image);

// What used too much of something; empty if everything fits.
std::string excess(Image& image, bool only_memory);

// Every section and symbol, in order of address.
std::string memory_map(Image& image);

}  // namespace toolchain::mapper
