// xcc takes each source as far as the options ask, and then hands the lot to the mapper:
//
//     a.c  a.xc  a.S -> clang -> a.s -> assembler -> a.o -> mapper -> a.xe
//
// Only clang is another process. The assembler and the mapper are libraries, and objects pass between them in
// memory.
#pragma once

#include "toolchain/driver/options.hpp"

namespace toolchain::driver {

// Throws isa::Error, or `Reported` if a stage has printed its own messages.
void run(Options options);

}  // namespace toolchain::driver
