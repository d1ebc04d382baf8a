// The rules of XC's types. The parser hands over the parts of each expression; the checker refuses what the
// language forbids, and otherwise builds the node and gives it its type. C's implicit conversions get no
// nodes, since clang makes the same ones.
#pragma once

#include "toolchain/xc/tree/ast.hpp"

namespace toolchain::xc {

// Limits that keep every later stage, and clang, within the host's stack.
inline constexpr int max_nesting = 256;
inline constexpr int max_expression_depth = 1024;
inline constexpr int max_alias_depth = 64;

class Checker {
 public:
  Checker(Unit& unit, Diagnostics& diagnostics)
      : unit_(unit), types_(unit.types), diagnostics_(diagnostics) {}

  // check_expression.cpp
  const Expr* make(const Token& at, const Type* type, Expr::Form form, bool is_lvalue = false);
  const Expr* number(const Token& at);
  const Expr* character(const Token& at);
  const Expr* name(const Token& at, Variable& variable);
  const Expr* unary(const Token& op, const Expr* operand, bool is_postfix = false);
  const Expr* binary(const Token& op, const Expr* left, const Expr* right);
  const Expr* assignment(const Token& op, const Expr* target, const Expr* value);
  const Expr* conditional(const Token& at, const Expr* condition, const Expr* then, const Expr* otherwise);
  const Expr* cast(const Token& at, const Type* type, const Expr* operand);
  const Expr* reinterpretation(const Token& at, const Expr* operand, const Type* type);
  const Expr* subscript(const Token& at, const Expr* array, const Expr* index);
  const Expr* member(const Token& op, const Expr* object, const Token& name);
  const Expr* size_of(const Token& at, const Type* type, const Expr* operand);
  const Expr* is_null(const Token& at, const Expr* operand);
  const Expr* condition(const Expr* value);
  const Expr* integer(const Expr* value, std::string_view what);
  std::int64_t constant(const Expr* value, std::string_view what);
  void need_value(const Expr& value);
  void modify(const Expr& target);
  void take_address(const Expr& object);

  // check_call.cpp
  const Expr* call(const Token& at, Call call);
  const Expr* builtin(const Token& name, Expressions arguments);
  void convert(const Expr& value, const Type& to, std::string_view doing);
  void bind(const Expr& value, const Type& reference, std::string_view doing);
  void unpacking(const Unpacking& unpacking);

  // check_interface.cpp
  void method(const Interface& interface, const Method& method);
  const Token* extension(const Interface& interface, const Token& name, const Type& type);
  void end_for(const Method& method, const Token& at, const Expr& end, bool is_case);
  void same_as_declared(const Method& method, const Token& at, const Type& given, const Type& declared);
  void task(const Function& function);

  // check_pointer.cpp
  const Expr* move(const Token& at, const Expr* pointer);
  const Expr* reconfiguration(const Token& at, const Expr* pointer, const Type* port);
  void ownership(const Expr& value, const Type& to, std::string_view doing);
  void lend(const Expr& value, const Variable& pointer);
  void outlives_call(const Expr& value, const Type& result);
  void outlives_pointer(const Expr& value, const Expr& pointer);
  void restricted_arguments(const Call& call);

  // check_resource.cpp
  void transfer(const Token& op, Transfer& transfer);
  void variable(const Variable& variable);
  void parameter(const Token& at, const Type& type);
  void initial_resource(const Expr& value, const Type& type);
  void distinct_resources();

  bool checks_arrays = true;
  bool warns_of_shifts = false;  // macros often hold one that is never worked out
  int par_depth = 0;
  std::set<std::size_t> needed_parameters;  // the `static const` ones that have been used as true constants

 private:
  const Type* value_type(const Expr& value);
  const Type* binary_type(const Token& at, std::string_view op, const Expr& left, const Expr& right);
  void convert(const Token& at, const Type& from, bool is_zero, const Type& to, std::string_view doing);
  void pass(const Expr& argument, const Type& parameter);

  Unit& unit_;
  Types& types_;
  Diagnostics& diagnostics_;
};

// The value as a null pointer.
bool is_null_pointer(const Expr& value);

}  // namespace toolchain::xc
