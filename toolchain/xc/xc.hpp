// The XC front end. It reads one preprocessed XC file and writes C that means the same, for clang to compile.
//
//   syntax/    text to tokens, and tokens to a tree
//   sema/      the rules: the type of each node as the parser builds it, and then the rules of `par`
//   desugar/   passes from tree to smaller tree, each of which takes out one feature of XC
//   emit/      prints what is left, which is C
//
// tree/ holds what they all share: tokens, types, nodes, constants and messages. Faults in the program are
// found in the XC, which is why no message ever speaks of the generated C.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace toolchain::xc {

// What only the link can know; see syntax/versions.hpp and desugar/static_arrays.cpp.
struct Callers {
  std::set<std::string> versions;                         // the symbols of those that other files call
  std::map<std::string, std::int64_t> largest_arguments;  // by symbols such as f.argument0
};

struct Options {
  bool optimize = false;
  bool all_warnings = false;
  bool no_warnings = false;
  bool warnings_are_errors = false;
  unsigned stack_alignment = 4;  // in bytes
  bool has_gettime = false;
  Callers callers;
  bool explains_versions = false;  // says why any that a call asks for is not made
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
