// A function's machine code, reduced to what the proof needs and the same for both instruction sets: which
// registers each instruction reads and writes, how it forms an address, and where control goes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "toolchain/migration/rv32_listing.hpp"
#include "toolchain/object/object.hpp"

namespace toolchain::migration {

using Registers = std::uint32_t;  // bit n stands for register n

inline constexpr int no_register = -1;

// base + index * scale + number, of which either register may be missing.
struct Sum {
  int base = no_register;
  isa::SignedWord number = 0;
  int index = no_register;
  int scale = 1;
};

struct Step {
  enum class Kind : std::uint8_t {
    other,
    compute,  // reg = sum
    load,     // reg = the word at sum
    peek,     // reg = a part of the word at sum
    store,    // the word at sum = reg
    call,
    label,
    jump,    // to the label
    branch,  // to the label or the next step
    leave,
  };

  Kind kind = Kind::other;
  Registers reads = 0, writes = 0;
  int reg = no_register;
  Sum sum;
  std::string label;
  std::size_t line = 0;  // of a call: its index among the lines that the code came from
};

using Steps = std::vector<Step>;

// The steps of each function whose name has this ending.
std::map<std::string, Steps> xs1_steps(const Object& object, std::string_view ending);
std::map<std::string, Steps> rv32_steps(const Rv32Listing& listing, std::string_view ending);

}  // namespace toolchain::migration
