// Writes a 32-bit XCore ELF file. In an executable, each allocated section is also a segment.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "toolchain/object/layout.hpp"

namespace toolchain {

struct OutputSymbol {
  static constexpr int undefined = -1, absolute = -2, common = -3;

  std::string name;
  isa::Word value = 0;
  isa::Word size = 0;
  Symbol::Binding binding = Symbol::Binding::local;
  Symbol::Type type = Symbol::Type::none;
  int section = absolute;  // an index into the sections, or one of the above
};

// With an entry point the file is an executable, and without one it is relocatable.
isa::Bytes write_elf(std::span<const OutputSection> sections, std::vector<OutputSymbol> symbols,
                     std::optional<isa::Address> entry);

}  // namespace toolchain
