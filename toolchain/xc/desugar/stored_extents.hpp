// A safe pointer in memory is one word, so that C can share it. Its extent is kept nearby, in three more
// words:
//
//   int *table[2];                    int *table[2];  unsigned table__extents[2 * 3];
//   struct S { int *movable p; };     struct S { int *p;  unsigned p__extents[3]; };
//
// The first of the three is the pointer as XC last stored it, and the others are the start and the size. So
// if C, `memcpy` or an input changes the pointer, the first no longer matches. The pointer then goes
// unchecked, and is never held to the bounds of something else.
#pragma once

#include <map>
#include <optional>

#include "toolchain/xc/desugar/builder.hpp"

namespace toolchain::xc {

// The object that a pointer was made from. Neither part has side effects.
struct Extent {
  const Expr* start;
  const Expr* size;
};

// Everything but null is inside this.
Extent endless_extent(Builder& make);

class StoredExtents {
 public:
  // A pointer in memory, or an array of them. Once `finding` has run, the other two can be used any number of
  // times.
  struct Slot {
    Statements finding;
    const Expr* pointer = nullptr;
    const Expr* words = nullptr;  // the address of its three
  };
  using Lower = std::function<const Expr*(const Expr*)>;
  using ExtentOf = std::function<std::optional<Extent>(const Expr&)>;

  explicit StoredExtents(Builder& builder) : make_(builder) {}

  // Makes the words for a variable that is a safe pointer, or an array of them.
  Variable& add_variable(const Variable& pointers);
  // A reference to safe pointers has a variable with the address of their words.
  void add_reference(const Variable& reference, const Variable& address) { words_[&reference] = &address; }
  void forget(const Variable& variable) { words_.erase(&variable); }

  bool has_slot(const Expr& pointer) const;
  Slot slot(const Expr& pointer, const Lower& lower);
  // For a reference to a pointer that has none. An array that has none is given 0.
  const Expr* spare_words(const Type& type);

  const Stmt* load(const Slot& from, const Extent& variables);
  const Stmt* store(const Slot& to, const Extent& extent);

  // The initial value of the words for a static pointer, or an array of them, that has this initial value.
  Initializer initial_words(const Initializer& pointers, const Type& type, const ExtentOf& extent_of);
  // The same initial value, with those of the hidden fields of all its structs.
  Initializer with_hidden_fields(Initializer value, const Type& type, const ExtentOf& extent_of);

 private:
  Builder& make_;
  std::map<const Variable*, const Variable*> words_;
};

}  // namespace toolchain::xc
