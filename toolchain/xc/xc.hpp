// The XC front end. It reads one preprocessed XC file and writes C that means the same, for clang to compile.
//
//   lexer -> parser -> checker -> threads, uses, disjointness -> lowering
//
// The parser calls the checker for each node that it builds, so the tree is typed from the start. Every fault
// in the program is found before lowering, which is why no message ever speaks of the generated C.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace toolchain::xc {

struct Options {
  bool optimize = false;
  bool all_warnings = false;
  bool no_warnings = false;
  bool warnings_are_errors = false;
};

struct Translation {
  bool ok = false;
  std::string c;
  std::vector<std::string> variables;  // whose names clang must not take for the C library's functions
  std::string messages;                // errors and warnings, ready to print
};

Translation translate(std::string_view preprocessed, const Options& options);

// Each object built from XC has a section that says what its functions use.
inline constexpr std::string_view usage_section = ".xsim.usage";

// Checks the rules of `par` over a whole program, given that section of each object. Throws isa::Error.
void check_usage(const std::vector<std::string>& records);

}  // namespace toolchain::xc
