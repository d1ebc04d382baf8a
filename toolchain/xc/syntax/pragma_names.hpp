// A compiler passes over any pragma that it does not know, so a slip in the name of one would go unseen.
#pragma once

#include <string_view>

namespace toolchain::xc {

// Given the first two words of a pragma, the pragma that they are a slip for. Empty if they are right, or
// like none of XC's.
std::string_view intended_pragma(std::string_view first, std::string_view second);

}  // namespace toolchain::xc
