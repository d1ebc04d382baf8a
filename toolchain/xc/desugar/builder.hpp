// Makes the nodes that a pass puts in place of others. Nothing is checked here: the program was checked
// before the first pass. Every name that is made up has two underscores in it.
#pragma once

#include <string>
#include <vector>

#include "toolchain/xc/desugar/program.hpp"

namespace toolchain::xc {

using Statements = std::vector<const Stmt*>;
using Operands = std::vector<Asm::Operand>;

class Builder {
 public:
  explicit Builder(Program& whole) : program(whole), unit(whole.unit), types(whole.unit.types) {}

  const Token* token(std::string text);
  std::string unique(std::string_view stem);
  Variable& variable(std::string name, const Type* type,
                     Variable::Storage storage = Variable::Storage::local);
  Variable& temporary(std::string_view stem, const Type* type = nullptr);  // unsigned, if no type is given
  Variable& external(std::string name);  // a constant word that the mapper or assembly defines
  const Type* function_type(const Type* result, Signature signature);
  Function& function(std::string name, const Type* type);
  // A function like `origin`, with no body yet, whose name has this ending. It takes `more` parameters last.
  Function& variant(const Function& origin, std::string_view ending, const std::vector<Variable*>& more = {},
                    const Type* result = nullptr);
  void name_parameters(Function& function);    // which the source has only declared
  const Type* reference_to(const Type* type);  // a pointer, which a debugger follows without being asked
  const Type* words(std::int64_t count) { return types.array_of(types.unsigned_int, count); }

  const Expr* expr(const Type* type, Expr::Form form, bool is_lvalue = false);
  const Expr* number(std::int64_t value, const Type* type = nullptr);  // int, if no type is given
  const Expr* name(const Variable& variable);
  const Expr* cast(const Type* type, const Expr* operand);
  const Expr* word(const Expr* operand) { return cast(types.unsigned_int, operand); }
  const Expr* unary(std::string_view op, const Expr* operand, bool is_postfix = false);
  const Expr* binary(const Expr* left, std::string_view op, const Expr* right);
  const Expr* both(const Expr* first, const Expr* second);    // &&, where either may be null
  const Expr* after(const Expr* first, const Expr* value);    // (first, value), where `first` may be null
  const Expr* element(const Expr* array, const Expr* index);  // with no bounds check
  const Expr* member(const Expr* object, std::size_t field);
  const Expr* call(Function& function, Expressions arguments);
  const Expr* redirect(const Call& call, Function& to, const Expressions& more = {});
  const Expr* forward(const Function& from, Function& to,
                      const Expressions& more);  // passes on the parameters
  // A call of a function in runtime/xc, whose parameters are all words. It has no result if no type is given.
  const Expr* runtime(const std::string& symbol, Expressions arguments, const Type* result = nullptr);
  const Expr* builtin(std::string name, const Type* type, Expressions arguments);
  const Expr* likely(const Expr* condition);  // so that its code is the straight path
  const Expr* word_at(const Expr* address, int index);
  const Expr* bound_of(const Expr* array) { return expr(types.unsigned_int, Bound{array}); }
  const Expr* slice(const Type* element, const Expr* first, const Expr* length);
  const Expr* literal(const Type* type, const Expressions& values);
  const Expr* block_value(Statements items, const Expr* value = nullptr);  // ({ items; value; })

  // Null statements are left out. What a sequence declares lasts until the end of the block around it.
  const Stmt* stmt(Stmt::Form form);
  const Stmt* block(Statements items);
  const Stmt* sequence(Statements items);
  const Stmt* declare(const Variable& variable, const Expr* value = nullptr);
  const Stmt* evaluate(const Expr* expression) { return stmt(Evaluation{expression}); }
  const Stmt* assign(const Expr* target, const Expr* value);
  const Stmt* when(const Expr* condition, const Stmt* then, const Stmt* otherwise = nullptr);
  const Stmt* label(const Token* name);
  const Stmt* jump(std::string word, const Token* label = nullptr);
  const Stmt* breakable(Statements items);  // which `break` leaves, and `continue` passes through
  const Stmt* for_each_index(const std::vector<Replicator>& replicators, const Stmt* body);
  const Stmt* unreachable();
  const Stmt* assembly(std::string code, Operands outputs, Operands inputs,
                       std::vector<std::string> clobbers = {});
  const Stmt* on_resource(std::string code, const Expr* resource);  // the resource is %0

  // Has clang keep a function that, for all it knows, nothing names.
  static void keep(Function& function);

  Program& program;
  Unit& unit;
  Types& types;
  const Token* at = nullptr;  // where in the source the new nodes belong
};

// The operands of assembly: a register that it reads, and one that it writes.
inline Asm::Operand reading(const Expr* value, std::string_view name = {}) { return {name, "r", value}; }
inline Asm::Operand writing(const Expr* target) { return {{}, "=r", target}; }

}  // namespace toolchain::xc
