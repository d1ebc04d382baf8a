// A function that takes or returns safe pointers has a second entry, f__bounded, whose further parameters
// carry their extents. C still calls f. A file that only declares f has a weak f__bounded that calls it, in
// case f is not XC.
//
//   For                         f__bounded is also given
//   a safe pointer              its start and its size
//   a reference to one          the address of the words that hold those (stored_extents.hpp)
//   an array of them            the same, or 0 if the array has no such words
//   a safe pointer as result    the address of two words, in which to leave them
#pragma once

#include <set>

#include "toolchain/xc/desugar/stored_extents.hpp"

namespace toolchain::xc {

struct BoundedEntry {
  Function* function = nullptr;
  std::map<const Variable*, Extent> extents;              // of its parameters
  std::map<const Variable*, const Variable*> references;  // and the parameter that has the words for each
  const Variable* result = nullptr;
};

struct BoundedEntries {
  std::map<const Function*, BoundedEntry> of_plain;
  std::map<const Function*, const BoundedEntry*> of_bounded;
  std::set<const Function*> stubs;  // the entries that only call the other
};

void add_bounded_entries(Builder& make, BoundedEntries& entries);

// The two variables that go beside one that holds a safe pointer.
Extent new_extent(Builder& make, const Variable& pointer);

// Two words for the extent of a result. It stays endless if the function turns out to be C.
const Expr* room_for_extent(Builder& make);

}  // namespace toolchain::xc
