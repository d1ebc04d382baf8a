#include "toolchain/driver/link.hpp"

#include "isa/error.hpp"

namespace toolchain::driver {

void link(const Job&) { isa::fail("this build has no mapper; use -c"); }

}  // namespace toolchain::driver
