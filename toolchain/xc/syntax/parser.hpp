// What the rules of the grammar share: the next token, the pragmas before it, and the names in scope.
//
// C cannot be parsed without knowing which names are types, so the parser keeps the scopes, and with them
// what a jump may leave.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "toolchain/xc/sema/checker.hpp"
#include "toolchain/xc/syntax/versions.hpp"
#include "toolchain/xc/tree/ast.hpp"
#include "toolchain/xc/xc.hpp"

namespace toolchain::xc::grammar {

// A variable, a function, a typedef or an enumerator.
using Symbol = std::variant<Variable*, Function*, const Type*, Number>;
struct Scope {
  std::unordered_map<std::string_view, Symbol> names;
  std::unordered_map<std::string_view, const Type*> tags;
  std::set<std::string_view> from_cases;  // the names that earlier cases of a switch have left
};
struct Specifiers {
  const Type* type = nullptr;
  std::string_view storage;  // typedef, extern, static or nothing
  Function::Kind kind = Function::Kind::plain;
  bool is_inline = false;
  bool is_unsafe = false;
  bool is_service = false;
  std::optional<int> tile;
  Attributes attributes;
};
struct Declarator {
  const Token* name = nullptr;
  const Type* type = nullptr;
  Attributes attributes;
};
// A statement that `break` can leave, or a par, which nothing can.
struct Enclosing {
  enum class Kind { loop, choice, select, par };
  Kind kind;
  std::size_t live = 0;
  bool has_break = false;
  bool has_default = false;
  const Type* switch_type = nullptr;
  std::set<std::int64_t> cases;
};
struct Target {
  const Token* name;
  std::vector<const Token*> live;
};
// The statements after a label of a switch, and the variables of theirs that later cases can see.
struct CaseScope {
  const Stmt* block;
  std::vector<std::pair<Variable*, int>> mentions;  // how often each was named by the end of the case
};
// What is known only inside the function being parsed.
struct Body {
  Function* function = nullptr;
  std::vector<Enclosing> enclosing;
  std::vector<const Token*> live;  // declarations that allocate, transactions and branches of pars
  std::vector<Transaction*> transactions;
  std::vector<const Stmt*> input_declarations;  // made by `c :> int x`, and not yet placed
  std::map<std::string_view, Target> labels;
  std::vector<std::pair<Stmt*, Target>> gotos;
  const Token* stack_pragma = nullptr;
  std::int64_t stack_words = 0;
  int unsafe_blocks = 0;
  const Token* placement = nullptr;  // the first `on`
  std::map<std::size_t, std::size_t>
      open_branches;  // from a `{` to the end of declarations that were read early
};

struct Parser {
  Parser(Unit& file, Diagnostics& messages, const Options& asked, Demands& known);

  const Token& peek(std::size_t ahead = 0) const;
  const Token& next();
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  const Token& identifier();
  const Token& partner() const;
  const Token* pragma(std::string_view first, std::string_view second = {}) const;
  std::int64_t pragma_number(const Token& name);
  bool is_word(std::string_view word, std::size_t ahead = 0) const;
  const Symbol* find(std::string_view name) const;
  void bind(const Token& name, Symbol symbol);
  Stmt* make(const Token& at, Stmt::Form form);

  Unit& unit;
  Types& types;
  Diagnostics& diagnostics;
  const Options& options;
  Checker check;
  std::size_t position = 0;
  int nesting = 0;
  int parameter_lists = 0;
  int last_transaction = own_transaction;
  bool is_in_c = false;
  const Interface* extended = nullptr;  // inside `extends`
  std::vector<Scope> scopes;
  std::unordered_map<std::string_view, Symbol> externals;
  std::set<std::string_view> standard_typedefs;
  Function next_function;  // what pragmas have said of it
  std::vector<int> packing = {0};
  Body body;
  Demands& demands;
  std::set<const Function*> versioned_definitions;
  std::map<std::string_view, const Token*> row_lengths;  // the parameters that give one, in this declarator
};

// Counts one level of nesting for as long as it lives.
class Nested {
 public:
  explicit Nested(Parser& parser);
  ~Nested() { --depth_; }

 private:
  int& depth_;
};

}  // namespace toolchain::xc::grammar
