// The two DWARF tables that are about instructions. They hold distances between instructions, so they can be
// written only after layout, from the `.loc` and `.cfi` rows that were placed along with the code.
#pragma once

#include <vector>

#include "toolchain/object/layout.hpp"

namespace toolchain {

// The lines of one unbroken stretch of code.
struct LineSequence {
  struct Row {
    isa::Address address;
    fragment::Line line;
  };
  std::vector<Row> rows;
  isa::Address end{};
};

// For each member of the layout.
std::vector<std::vector<LineSequence>> line_sequences(const Layout& layout);

isa::Bytes line_table(const Object& object, const std::vector<LineSequence>& sequences);

// Readers find a line table through a compilation unit. This adds one for an object that has none.
void add_missing_unit(Layout& layout, const Object& object, const std::vector<LineSequence>& sequences,
                      isa::Word line_table_offset);

void add_frame_table(Layout& layout);

}  // namespace toolchain
