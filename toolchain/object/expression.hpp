// An operand such as `f.nstackwords + 1` or `.Lend - .Lbegin` has no value until the program is linked, so
// objects keep their expressions. An expression is a list of terms in postfix order, which can be stored,
// scanned for symbols and evaluated without recursion.
//
// A value remembers whether it is an address. That is how `ldw r0, dp[counter]` (the word at an address) is
// told from `ldw r0, dp[index]` (a number of words past dp), and `bl f` from `bl 3`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace toolchain {

// An index into the symbols of the object that holds the expression.
using SymbolId = std::uint32_t;

// Objects store these numbers: add new operators at the end.
enum class Operator : std::uint8_t {
  // No operands. `Term::value` is the number, or else a SymbolId.
  number,
  symbol,
  defined,      // $D s
  set_maximum,  // of the values that `.add_to_set` put in the set of this name; 0 if there are none
  set_sum,
  // One operand.
  negate,
  complement,
  logical_not,
  // Two operands. Comparisons give 1 or 0.
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  logical_or,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  maximum,  // a $M b
  align,    // a $A b: a rounded up to a multiple of b
  // Three operands. Only the chosen one needs a value, so `$D s ? s $: 0` is always valid.
  choose,  // c ? a $: b
};

struct Term {
  Operator op = Operator::number;
  std::int64_t value = 0;

  bool names_symbol() const { return op >= Operator::symbol && op <= Operator::set_sum; }
  SymbolId symbol() const { return static_cast<SymbolId>(value); }
  bool operator==(const Term&) const = default;
};

struct Expression {
  std::vector<Term> terms;  // empty stands for no expression

  static Expression number(std::int64_t value) { return {{{Operator::number, value}}}; }
  static Expression symbol(SymbolId id, Operator op = Operator::symbol) { return {{{op, id}}}; }

  // These three fold constant operands, and throw isa::Error on a division by zero.
  static Expression unary(Operator op, Expression operand);
  static Expression binary(Operator op, Expression left, const Expression& right);
  static Expression choose(Expression condition, const Expression& if_true, const Expression& if_false);

  bool empty() const { return terms.empty(); }
  std::optional<std::int64_t> as_number() const;  // if it is just a number
  std::optional<SymbolId> as_symbol() const;      // if it is just a symbol
  bool is_well_formed() const;                    // every operator has its operands, and one value is left
  bool operator==(const Expression&) const = default;
};

struct Value {
  std::int64_t number = 0;
  int addresses = 0;  // how many addresses were added, less how many were subtracted

  bool is_address() const { return addresses == 1; }
};

// Gives the terms that name a symbol their values.
class Scope {
 public:
  virtual ~Scope() = default;
  virtual std::optional<Value> value_of(const Term& term) = 0;
};

// Nothing if the result depends on a term that has no value. Throws isa::Error on a division by zero.
std::optional<Value> evaluate(const Expression& expression, Scope& scope);

}  // namespace toolchain
