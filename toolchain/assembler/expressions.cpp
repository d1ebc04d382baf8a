#include "toolchain/assembler/expressions.hpp"

#include <array>

#include "isa/error.hpp"

namespace toolchain::assembler {
namespace {

struct Infix {
  std::string_view mark;
  int precedence;
  Operator op;
};

constexpr std::array<Infix, 20> infixes = {{
    {"||", 1, Operator::logical_or}, {"&&", 2, Operator::logical_and},   {"|", 3, Operator::bit_or},
    {"^", 4, Operator::bit_xor},     {"&", 5, Operator::bit_and},        {"==", 6, Operator::equal},
    {"!=", 6, Operator::not_equal},  {"<", 7, Operator::less},           {"<=", 7, Operator::less_equal},
    {">", 7, Operator::greater},     {">=", 7, Operator::greater_equal}, {"$M", 8, Operator::maximum},
    {"$A", 8, Operator::align},      {"<<", 9, Operator::shift_left},    {">>", 9, Operator::shift_right},
    {"+", 10, Operator::add},        {"-", 10, Operator::subtract},      {"*", 11, Operator::multiply},
    {"/", 11, Operator::divide},     {"%", 11, Operator::remainder},
}};

const Infix* find_infix(const Token& token) {
  if (token.kind != Token::Kind::punctuation || token.is(",") || token.is("]")) return nullptr;
  for (const Infix& infix : infixes)
    if (infix.mark == token.text) return &infix;
  return nullptr;
}

bool is_numbered_label(std::string_view text) {
  return (text.ends_with('b') || text.ends_with('f')) &&
         text.find_first_not_of("0123456789") == text.size() - 1;
}

class Parser {
 public:
  Parser(Statement& statement, Builder& builder) : statement_(statement), builder_(builder) {}

  // conditional = binary ("?" conditional ("$:" | ":") conditional)?
  Expression conditional(unsigned depth) {
    Expression condition = binary(1, depth);
    if (!statement_.accept("?")) return condition;
    const Expression if_true = conditional(depth + 1);
    if (!statement_.accept(":")) statement_.expect("$:");
    return Expression::choose(std::move(condition), if_true, conditional(depth + 1));
  }

 private:
  // binary = unary (infix unary)*
  Expression binary(int least_precedence, unsigned depth) {
    Expression left = unary(depth);
    for (;;) {
      const Infix* infix = find_infix(statement_.peek());
      if (infix == nullptr || infix->precedence < least_precedence) return left;
      const Token& mark = statement_.take();
      const Expression right = binary(infix->precedence + 1, depth);
      try {
        left = Expression::binary(infix->op, std::move(left), right);
      } catch (const isa::Error& error) {
        reject(mark, "{}", error.what());
      }
    }
  }

  // unary = ("+" | "-" | "~" | "!") unary | "$D" defined | "(" conditional ")" | primary
  Expression unary(unsigned depth) {
    if (depth > max_expression_depth) {
      reject(statement_.peek(), "the expression is nested deeper than the limit of {}", max_expression_depth);
    }
    if (statement_.peek().kind != Token::Kind::punctuation) return primary();
    if (statement_.accept("+")) return unary(depth + 1);
    if (statement_.accept("-")) return Expression::unary(Operator::negate, unary(depth + 1));
    if (statement_.accept("~")) return Expression::unary(Operator::complement, unary(depth + 1));
    if (statement_.accept("!")) return Expression::unary(Operator::logical_not, unary(depth + 1));
    if (statement_.accept("$D")) return defined();
    if (!statement_.accept("(")) statement_.expected("an expression");
    Expression inner = conditional(depth + 1);
    statement_.expect(")");
    return inner;
  }

  // defined = name | "(" name ")"
  Expression defined() {
    const bool bracketed = statement_.accept("(");
    const std::string name = statement_.take_name();
    if (bracketed) statement_.expect(")");
    if (builder_.is_defined(name)) return Expression::number(1);
    return Expression::symbol(builder_.symbol_id(name), Operator::defined);
  }

  // primary = number | character | digits ("b" | "f") | "." | name
  Expression primary() {
    const Token& token = statement_.peek();
    if (token.at_end()) statement_.expected("an expression");
    if (token.kind == Token::Kind::number || token.kind == Token::Kind::character) {
      statement_.take();
      if (is_numbered_label(token.text)) return builder_.refer_to_numbered_label(token);
      return Expression::number(token.number());
    }
    const std::string name = statement_.take_name();
    return token.text == "." ? builder_.here() : builder_.refer_to(name, token);
  }

  Statement& statement_;
  Builder& builder_;
};

}  // namespace

Expression parse_expression(Statement& statement, Builder& builder) {
  return Parser(statement, builder).conditional(0);
}

std::int64_t parse_constant(Statement& statement, Builder& builder, std::int64_t least, std::int64_t most) {
  const Token& start = statement.peek();
  const auto value = parse_expression(statement, builder).as_number();
  if (!value)
    reject(start, "this must be a constant, made of numbers and of symbols that are already set to one");
  if (*value < least || *value > most)
    reject(start, "{} is out of range: it must be from {} to {}", *value, least, most);
  return *value;
}

}  // namespace toolchain::assembler
