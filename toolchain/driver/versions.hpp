// A function of XC is compiled for the `static const` arguments of its calls (xc/syntax/versions.hpp). When a
// call is in another file, only the link has both the function and the values:
//
//   main.xc   uart(9600);                                   main.o   calls uart__version_9600
//   uart.xc   void uart(static const int baud) { ... }      uart.o   defines uart, and may keep uart.xc in it
//
// If it does, xcc compiles uart.xc again as it links, now with that version, and the result takes the place
// of uart.o. That may call versions in a third file, and so on until no call is new. Nothing is stored, so
// nothing can be out of date, and a build system need not know. The mapper sends any call that still has no
// version to the general form, and drops whatever is not called.
#pragma once

#include <vector>

#include "toolchain/driver/job.hpp"
#include "toolchain/mapper/mapper.hpp"

namespace toolchain::driver {

void make_versions(const Job& job, std::vector<mapper::Input>& inputs);

}  // namespace toolchain::driver
