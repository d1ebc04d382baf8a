// Disassembly, in the columns that XMOS's xobjdump uses, so that scripts written for it still work. What
// follows the bytes on each line is valid input to xas.
#pragma once

#include <string>

#include "toolchain/objdump/contents.hpp"

namespace toolchain::objdump {

struct ListingOptions {
  bool data = false;    // the sections that hold no code, too
  bool source = false;  // the source line above its instructions
};

std::string listing(const Image& image, const ListingOptions& options);

}  // namespace toolchain::objdump
