#include "toolchain/object/expression.hpp"

#include <algorithm>

#include "isa/error.hpp"

namespace toolchain {
namespace {

using Number = std::int64_t;
using Bits = std::uint64_t;  // arithmetic on these wraps

std::size_t operand_count(Operator op) {
  if (op <= Operator::set_sum) return 0;
  if (op <= Operator::logical_not) return 1;
  return op == Operator::choose ? 3 : 2;
}

Value apply(Operator op, Value a) {
  if (op == Operator::negate) return {Number(-Bits(a.number)), -a.addresses};
  return {op == Operator::complement ? ~a.number : Number{a.number == 0}};
}

bool divides(Operator op) {
  return op == Operator::divide || op == Operator::remainder || op == Operator::align;
}

Number arithmetic(Operator op, Number a, Number b) {
  if (divides(op) && b == 0) isa::fail("division by zero");
  switch (op) {
    case Operator::multiply: return Number(Bits(a) * Bits(b));
    case Operator::divide: return b == -1 ? Number(-Bits(a)) : a / b;
    case Operator::remainder: return b == -1 ? 0 : a % b;
    case Operator::shift_left: return Bits(b) < 64 ? Number(Bits(a) << b) : 0;
    case Operator::shift_right: return a >> std::min<Bits>(b, 63);
    case Operator::bit_and: return a & b;
    case Operator::bit_or: return a | b;
    case Operator::bit_xor: return a ^ b;
    case Operator::logical_and: return a != 0 && b != 0;
    case Operator::logical_or: return a != 0 || b != 0;
    case Operator::equal: return a == b;
    case Operator::not_equal: return a != b;
    case Operator::less: return a < b;
    case Operator::less_equal: return a <= b;
    case Operator::greater: return a > b;
    case Operator::greater_equal: return a >= b;
    case Operator::align: return Number((Bits(a) + Bits(b) - 1) / Bits(b) * Bits(b));
    default: return std::max(a, b);
  }
}

Value apply(Operator op, Value a, Value b) {
  if (op == Operator::add) return {Number(Bits(a.number) + Bits(b.number)), a.addresses + b.addresses};
  if (op == Operator::subtract) return {Number(Bits(a.number) - Bits(b.number)), a.addresses - b.addresses};
  return {arithmetic(op, a.number, b.number), op == Operator::align ? a.addresses : 0};
}

void append(Expression& to, const Expression& more) {
  to.terms.insert(to.terms.end(), more.terms.begin(), more.terms.end());
}

std::optional<Value> leaf(const Term& term, Scope& scope) {
  return term.op == Operator::number ? Value{term.value} : scope.value_of(term);
}

// A division by zero is an error only if it reaches the result.
struct Partial {
  std::optional<Value> value;
  bool divided_by_zero = false;
};

Partial combine(Operator op, const Partial* operands) {
  const Partial& a = operands[0];
  if (!a.value) return a;
  if (op == Operator::choose) return operands[a.value->number != 0 ? 1 : 2];
  if (operand_count(op) == 1) return {apply(op, *a.value)};
  if (op == Operator::logical_and && a.value->number == 0) return {Value{0}};
  if (op == Operator::logical_or && a.value->number != 0) return {Value{1}};
  const Partial& b = operands[1];
  if (!b.value) return b;
  if (divides(op) && b.value->number == 0) return {std::nullopt, true};
  return {apply(op, *a.value, *b.value)};
}

}  // namespace

Expression Expression::unary(Operator op, Expression operand) {
  if (const auto a = operand.as_number()) return number(apply(op, {*a}).number);
  operand.terms.push_back({op});
  return operand;
}

Expression Expression::binary(Operator op, Expression left, const Expression& right) {
  const auto a = left.as_number();
  const auto b = right.as_number();
  if (a && b) return number(apply(op, {*a}, {*b}).number);
  append(left, right);
  left.terms.push_back({op});
  return left;
}

Expression Expression::choose(Expression condition, const Expression& if_true, const Expression& if_false) {
  if (const auto known = condition.as_number()) return *known != 0 ? if_true : if_false;
  append(condition, if_true);
  append(condition, if_false);
  condition.terms.push_back({Operator::choose});
  return condition;
}

std::optional<std::int64_t> Expression::as_number() const {
  if (terms.size() != 1 || terms[0].op != Operator::number) return std::nullopt;
  return terms[0].value;
}

std::optional<SymbolId> Expression::as_symbol() const {
  if (terms.size() != 1 || terms[0].op != Operator::symbol) return std::nullopt;
  return terms[0].symbol();
}

bool Expression::is_well_formed() const {
  std::size_t depth = 0;
  for (const Term& term : terms) {
    if (term.op > Operator::choose || depth < operand_count(term.op)) return false;
    depth = depth - operand_count(term.op) + 1;
  }
  return depth == 1;
}

std::optional<Value> evaluate(const Expression& expression, Scope& scope) {
  if (expression.empty()) return Value{};
  if (expression.terms.size() == 1) return leaf(expression.terms[0], scope);

  std::vector<Partial> stack;
  stack.reserve(expression.terms.size());
  for (const Term& term : expression.terms) {
    const std::size_t count = operand_count(term.op);
    const std::size_t first = stack.size() - count;
    const Partial result = count == 0 ? Partial{leaf(term, scope)} : combine(term.op, &stack[first]);
    stack.resize(first);
    stack.push_back(result);
  }
  if (stack.back().divided_by_zero) isa::fail("division by zero");
  return stack.back().value;
}

}  // namespace toolchain
