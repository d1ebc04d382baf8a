#include "toolchain/xc/desugar/matching.hpp"

#include <algorithm>

#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {
namespace {

bool mentions(const Expr& e, const Variable* variable) {
  return e.variable() == variable ||
         std::ranges::any_of(operands_of(e), [&](const Expr* x) { return mentions(*x, variable); });
}

// Whether it is (k = 0; k < n; k++), for an n that does not depend on k.
bool counts_up(const Replicator& range) {
  const auto* test = range.condition->bare().as<Binary>();
  const auto* step = range.step->bare().as<Unary>();
  return integer_value(*range.first) == 0 && test && test->op == "<" &&
         test->left->variable() == range.index && !mentions(*test->right, range.index) && step &&
         step->op == "++" && step->operand->variable() == range.index;
}

bool ranges_over_array(const Select::Case& option) {
  const auto* subscript = option.resource()->bare().as<Subscript>();
  return subscript && subscript->array->variable() && option.replicators.size() == 1 &&
         subscript->index->variable() == option.replicators[0].index &&
         (option.is_for_each_end || counts_up(option.replicators[0]));
}

}  // namespace

const Stmt* when_case_takes(Builder& make, const Select::Case& option, const Expr* end, const Expr* position,
                            const Stmt* then) {
  if (position && ranges_over_array(option)) {
    const Replicator& range = option.replicators[0];
    return make.block(
        {make.declare(*range.index, position),
         make.when(option.is_for_each_end ? nullptr : range.condition, make.when(option.guard, then))});
  }
  const Expr* is_its_end = end ? make.binary(make.word(option.resource()), "==", end) : nullptr;
  return make.block(
      {make.for_each_index(option.replicators, make.when(option.guard, make.when(is_its_end, then)))});
}

}  // namespace toolchain::xc
