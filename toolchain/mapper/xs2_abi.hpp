// clang knows only XS1. Its code runs on XS2 as single-issue code, but assembly written for XS2 counts on
// three things that it does not provide, and so the mapper does:
//
//  - Dual-issue code can call any function, because each is aligned to a word and starts with a long `entsp`.
//  - A variable of eight bytes or more is aligned for `ldd` and `std`.
//  - So is sp at a call. Frames cannot be resized after the event, so compiled code calls a function that
//    needs this through a veneer, which adds a frame of an odd size if it must.
#pragma once

#include <string_view>

#include "toolchain/object/object.hpp"

namespace toolchain::mapper {

// A function's veneer has the function's name and this.
inline constexpr std::string_view veneer_suffix = ".realigned";

bool is_compiled(const Object& object);

void adapt_to_xs2(Object& object);

}  // namespace toolchain::mapper
