// The value of every symbol in one tile's image, as the layout now stands.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <variant>

#include "isa/chip.hpp"
#include "toolchain/mapper/selection.hpp"
#include "toolchain/object/layout.hpp"

namespace toolchain::mapper {

// A resource bound: the most that a function needs of one resource, such as `f.nstackwords`.
struct Bound {
  Ref function;
  isa::Resource resource{};
  auto operator<=>(const Bound&) const = default;
};

// The reason why an expression has no value.
struct MissingValue {
  enum class Kind : std::uint8_t { undefined, circular, on_other_tile, bound };
  Kind kind{};
  Ref symbol;  // for a bound, the function
};

class Values {
 public:
  static constexpr unsigned max_nesting = 4000;  // of symbols that are defined by others

  using BoundSource = std::function<std::optional<isa::Word>(Bound)>;

  // Gives the layout its members.
  Values(const Selection& selection, Layout& layout, const isa::Chip& chip);
  Values(const Values&) = delete;

  void take_bounds_from(BoundSource source);
  void set_heap_limit(isa::Address limit);

  std::optional<Value> of(Ref symbol);
  std::optional<Value> of(MemberId member, const Expression& expression);
  std::optional<MissingValue> missing_in(MemberId member, const Expression& expression);

  // The variables that belong to other tiles, with the tile of each. They have no address here.
  std::map<Ref, std::string> elsewhere;

 private:
  struct Supplied {};  // by the mapper, if by anything
  using Meaning = std::variant<Supplied, Ref, Bound>;

  struct Entry {
    std::optional<Meaning> meaning;
    std::optional<Value> value;
    unsigned epoch = 0;  // in which the value was found
  };

  class MemberScope : public Scope {
   public:
    MemberScope(Values& values, MemberId member) : values_(values), member_(member) {}
    std::optional<Value> value_of(const Term& term) override;

   private:
    Values& values_;
    MemberId member_;
  };

  const Meaning& meaning(Ref symbol);
  std::optional<Value> of_definition(Ref definition);
  std::optional<Value> of_label(Ref label) const;
  std::optional<Value> supplied(const std::string& name) const;
  std::optional<Value> of_set(Ref set, Operator op);
  bool is_defined(Ref symbol);
  bool counts(const MemberRecord& element) const;
  bool is_writing_notes() const;
  unsigned epoch();

  const Selection& selection_;
  const Layout& layout_;
  isa::Chip chip_;
  BoundSource bounds_;
  isa::Address heap_limit_{};
  std::deque<MemberScope> scopes_;
  std::vector<std::vector<Entry>> entries_;
  unsigned nesting_ = 0;

  unsigned epoch_ = 1;
  std::pair<unsigned, const OutputSection*> layout_state_;
};

}  // namespace toolchain::mapper
