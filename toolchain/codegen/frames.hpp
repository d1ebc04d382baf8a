// How a function is entered and left.
#pragma once

#include "toolchain/codegen/function.hpp"

namespace toolchain::codegen {

// Takes out each `bu` whose target is the next instruction.
void drop_idle_branches(Function& function);

// A `bu` whose target is a `waiteu` becomes a `waiteu`, which is how a case in a steady loop ends.
void wait_without_branches(Function& function);

// A caller may be in either issue mode, so each function must set its own. This makes the first instruction
// an `entsp`, which the writer turns into `dualentsp` if need be.
void start_with_entsp(Function& function);

// A function with an array of variable length moves sp to make room for each call's arguments, and moves it
// back after the call. If the next call needs as much room, sp can stay where it is.
void keep_argument_room(Function& function);

// Two loads or stores of neighbouring words in the frame become one `ldd` or `std`.
void pair_frame_accesses(Function& function);

}  // namespace toolchain::codegen
