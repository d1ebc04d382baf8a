// The syntax tree, with a type on every expression. Each construct is a struct of its own, and an `Expr` or a
// `Stmt` is one of them. The `Unit` owns every node, so nodes point at each other plainly.
//
// The parser builds all of it but the few forms that are marked as made by a pass. Each pass in desugar/ then
// takes some forms out, until only those of C are left.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "toolchain/xc/tree/token.hpp"
#include "toolchain/xc/tree/types.hpp"

namespace toolchain::xc {

struct Expr;
struct Stmt;
using Expressions = std::vector<const Expr*>;

// A value, or some of the elements or fields of an aggregate. Braces that the source left out are put back.
struct Initializer {
  const Expr* value = nullptr;
  std::int64_t position = 0;  // in the aggregate that holds it
  std::vector<Initializer> parts;
  std::optional<int> tile;  // from an `on` before a resource's id
};

// The attributes, in either form, and the assembler name.
struct Attributes {
  std::string for_clang;
  std::string symbol;
  int alignment = 0;
  bool is_packed = false;
  bool is_unused = false;
  bool is_noreturn = false;
  bool is_pure = false;
  bool is_gnu_inline = false;
  std::string instruction;              // a call of the function stands for this assembly
  std::int64_t largest_immediate = -1;  // that its last operand can be
  std::set<std::string_view> words;     // of the [[attributes]]

  bool has(std::string_view word) const { return words.contains(word); }
};

struct Variable {
  enum class Storage { global, file_static, local_static, local, parameter };

  const Token* name = nullptr;
  const Type* type = nullptr;
  Storage storage = Storage::local;
  int id = 0;         // counts up through the file
  int par_depth = 0;  // how many pars its declaration is inside
  int parameter = -1;
  int mentions = 0;  // how many expressions name it
  Attributes attributes;
  std::optional<Initializer> initializer;
  std::optional<std::int64_t> constant;  // the value of a const integer
  std::optional<int> tile;               // from `on`
  const Variable* bound = nullptr;       // the n of a parameter `a[n]`
  Expressions targets;                   // what a reference or pointer has been set to
  const Variable* owner = nullptr;       // the movable pointer that starts at it
  bool has_hidden_bound = false;
  bool is_index = false;             // of a replicator
  bool is_fixed_by_callers = false;  // a `static const` parameter, or a constant that is made of them
  std::string largest_value;         // of such a parameter: the symbol that the mapper gives it
  bool is_remote = false;            // a reference to something of a client's, which may be on another tile
  bool is_defined = false;
  bool is_address_taken = false;
  bool is_written_in_par = false;
  bool borrows_timers = false;  // see sema/timers.hpp

  // Set by passes.
  const Variable* other_end = nullptr;  // a `chan` becomes two variables, and each points at the other
  bool is_set_up_by_tile = false;       // it is a channel of a `main` that places its threads
  bool is_kept = false;                 // though no C names it

  std::string symbol() const {
    return attributes.symbol.empty() ? std::string(name->text) : attributes.symbol;
  }
  bool is_used() const { return mentions > 0; }
  bool has_file_scope() const { return storage == Storage::global || storage == Storage::file_static; }
  bool is_static() const { return storage < Storage::local; }
  bool is_reference() const { return type->is(Type::Kind::reference); }
  const Expr* static_length() const { return type->is_array() ? type->as<Array>()->static_length : nullptr; }
};

struct Function {
  enum class Kind { plain, transaction, select };

  const Token* name = nullptr;
  const Type* type = nullptr;
  Kind kind = Kind::plain;
  Attributes attributes;
  std::vector<Variable*> parameters;
  const Stmt* body = nullptr;
  const Token* stack_pragma = nullptr;
  std::int64_t stack_words = 0;
  bool is_static = false;
  bool is_only_inline = true;  // no declaration asks for an external definition
  bool is_select_handler = false;
  bool is_ordered = false;
  bool has_unsafe_arrays = false;
  bool has_par = false;
  bool is_used = false;
  bool is_service = false;               // it runs on the host, or on another device
  const Interface* interface = nullptr;  // if it stands for a use of one of its methods
  std::size_t method = 0;
  std::string version;  // the arguments that it is compiled for, if any, as "_3"; see syntax/versions.hpp

  // Set by passes.
  const Function* origin = nullptr;  // the function of the source that this is a part of
  bool is_kept = false;              // though no C names it

  bool is_main() const { return (origin ? origin : this)->name->is("main"); }
  bool is_alias() const { return attributes.for_clang.find("alias") != std::string::npos; }
  bool is_local() const { return is_static || (is_only_inline && body); }
  bool is_distributable() const { return attributes.has("distributable"); }
  bool is_combinable() const { return attributes.has("combinable") || is_distributable(); }
  std::string largest_argument(std::size_t parameter) const;  // the same symbol for all its versions
  std::string c_name() const;  // a function of an interface has a dot in its name, which C does not allow
  std::string symbol() const { return attributes.symbol.empty() ? c_name() : attributes.symbol; }
};

// Expressions

struct Number {
  std::int64_t value;
};
struct Real {
  double value;
};
struct String {
  std::string bytes;
};
struct Null {};
struct Name {
  Variable* variable;
};
struct FunctionName {
  Function* function;
};
struct Group {
  const Expr* inner;
};
struct Unary {
  std::string_view op;
  const Expr* operand;
  bool is_postfix = false;
  bool is_checked = false;  // for `*`
};
struct Binary {
  std::string_view op;
  const Expr* left;
  const Expr* right;
};
struct Assignment {
  std::string_view op;
  const Expr* target;
  const Expr* value;
};
struct Conditional {
  const Expr* condition;
  const Expr* then;
  const Expr* otherwise;
};
struct Cast {
  const Expr* operand;
};
// (x, char[])
struct Reinterpretation {
  const Expr* operand;
};
struct Subscript {
  const Expr* array;
  const Expr* index;
  bool is_checked;
};
struct Member {
  const Expr* object;
  std::size_t field;
};
struct Call {
  const Expr* callee;
  Expressions arguments;
  bool checks_arrays = true;
  const Token* stack_pragma = nullptr;
  std::int64_t stack_words = 0;
  int transaction = 0;  // that a call of a transaction function continues

  Function* function() const;  // null for a call through a pointer
  const Signature& signature() const;
};
// `move`, `reconfigure_port`, or one of clang's own, which the standard headers use. The token is its name.
struct Builtin {
  Expressions arguments;
};
struct IsNull {
  const Expr* operand;
};
// The length of an open array.
struct Bound {
  const Expr* array;
};
struct CompoundLiteral {
  Initializer initializer;
};
struct StatementExpression {
  const Stmt* block;
};
// The elements that start at a pointer, as an open array. It is made by a pass.
struct Slice {
  const Expr* first;
  const Expr* length;
};
// &&label, made by a pass.
struct LabelAddress {
  const Token* label;
};

struct Expr {
  using Form = std::variant<Number, Real, String, Null, Name, FunctionName, Group, Unary, Binary, Assignment,
                            Conditional, Cast, Reinterpretation, Subscript, Member, Call, Builtin, IsNull,
                            Bound, CompoundLiteral, StatementExpression, Slice, LabelAddress>;
  const Token* at;
  const Type* type;
  Form form;
  bool is_lvalue = false;
  int depth = 1;

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&form);
  }
  // The expression inside any parentheses.
  const Expr& bare() const { return as<Group>() ? as<Group>()->inner->bare() : *this; }
  Variable* variable() const { return bare().as<Name>() ? bare().as<Name>()->variable : nullptr; }
};

// Statements

struct Block {
  std::vector<const Stmt*> items;
  bool is_scope = true;  // a pass may make one that has no braces
};
struct Declaration {
  const Variable* variable;
  // Passes rewrite this one, and leave the variable's as it was written.
  std::optional<Initializer> initializer;
};
struct Evaluation {
  const Expr* expression;
};
// {a, void, b} = f();
struct Unpacking {
  Expressions targets;  // null for void
  const Expr* call;
};
struct If {
  struct Arm {
    const Expr* condition;  // null for the last `else`
    const Stmt* body;
  };
  std::vector<Arm> arms;
};
struct Loop {
  const Expr* condition = nullptr;
  const Stmt* step = nullptr;
  const Stmt* body = nullptr;
  bool tests_first = true;
  bool is_unrolled = false;
  bool has_break = false;
};
struct Switch {
  const Expr* value = nullptr;
  const Stmt* body = nullptr;
  bool has_default = false;
  bool has_break = false;
};
// The token is `case`, `default` or the name.
struct Label {
  std::int64_t value = 0;
};
// Timers, channels and transactions end with their scope. `live` counts those that outlast the jump.
struct Jump {
  static constexpr std::size_t leaves_nothing = SIZE_MAX;

  const Token* label = nullptr;  // the token is `break`, `continue` or `goto`
  std::size_t live = 0;
};
struct Return {
  Expressions values;
};
struct Asm {
  struct Operand {
    std::string_view name;
    std::string constraint;
    const Expr* value;
  };
  std::string text;
  std::vector<Operand> outputs;
  std::vector<Operand> inputs;
  std::vector<std::string> clobbers;
  std::vector<const Token*> labels;  // that it may jump to
  bool is_volatile = true;
};
// resource @ time when condition(operand) :> >> value @ timestamp, or the same with <:
struct Transfer {
  enum class Condition { none, after, equal, not_equal };
  enum class Part { whole, before_wait, after_wait };  // a select parts its inputs in two

  const Expr* resource = nullptr;
  bool is_output = false;
  bool shifts = false;
  const Expr* bits = nullptr;  // of an output that is narrower than the port's type
  const Expr* time = nullptr;
  Condition condition = Condition::none;
  const Expr* operand = nullptr;
  const Expr* value = nullptr;  // null if the input is dropped
  const Type* type = nullptr;   // of what travels
  const Expr* timestamp = nullptr;
  int transaction = 0;  // that it is part of

  // Set by passes.
  bool clears_condition = false;
  Part part = Part::whole;
};
// The id of the transaction that a transaction function is called in.
inline constexpr int own_transaction = 1;
struct Transaction {
  int id = 0;
  bool is_master = false;
  const Expr* channel = nullptr;
  const Stmt* body = nullptr;
};
// (int i = 0; i < n; i++)
struct Replicator {
  const Variable* index;
  const Expr* first;
  const Expr* condition;
  const Expr* step;
};
struct Par {
  struct Item {
    const Expr* tile = nullptr;  // from `on`
    const Expr* core = nullptr;
    bool is_combined = false;
    bool is_distributed = false;
    const Stmt* body = nullptr;
  };
  std::optional<Replicator> replicator;
  std::vector<Item> items;
  int first_inner_id = 0;  // variables with a lower id are declared outside
  bool is_combined = false;
  bool is_unsafe = false;  // it is inside an `unsafe` block
};
// The values of the replicators' indices.
using Bindings = std::map<const Variable*, std::int64_t>;

// A `chan` or an `interface`, or one element of an array of them: its variable's id, and its place among the
// elements.
using Channel = std::pair<int, int>;

// Which end of a channel a thread gets. It gets both if it starts the two threads that use them.
enum class End { first, second, both };

struct Thread {
  const Stmt* body = nullptr;
  Bindings bindings;
  int levels = 0;  // how many merged pars it is inside
  std::optional<int> tile;
  std::optional<int> core;
  std::optional<int> combined;  // the same for all the branches of one [[combine]]
  bool is_distributed = false;  // by [[distribute]]
  std::map<Channel, End> ends;
  std::set<std::pair<Channel, Role>> roles;  // the ends of interfaces that it gets

  const Call* call() const;  // if the branch is just a call of a named function
};

// A par once it is unrolled, made by a pass.
struct Threads {
  std::vector<Thread> threads;
  std::optional<int> tile;        // if the par places its threads
  std::vector<Thread> elsewhere;  // the branches of the same par that are on other tiles
};
// Runs `body` with more room on the stack, whose size only the mapper can work out. It is made by a pass.
struct Frame {
  // A part of that room. Its address and size are written to a record, laid out as the start of a task's.
  struct Room {
    std::optional<Thread> task;  // whose stack it is
    std::string words;           // or else its size, as an expression for the mapper
    std::string kept_timers;     // how many the task holds while others run, in the same form
  };
  const Stmt* body = nullptr;
  std::vector<Room> rooms;
  const Expr* records = nullptr;  // one for each room, in an array
  bool takes_turns = false;       // whether only one task runs at a time
};
// Functions that use the variables of the one around them, for as long as `scope` runs. It is made by a pass.
struct Closures {
  // `before; body; after; return result;` where only `body` can use those variables.
  struct Closure {
    Function* function = nullptr;
    const Stmt* before = nullptr;
    const Expr* variables = nullptr;  // the value of `address`
    const Stmt* body = nullptr;
    const Stmt* after = nullptr;
    const Expr* result = nullptr;
  };
  std::vector<Closure> closures;
  const Variable* address = nullptr;  // is declared here, and leads to the variables
  const Stmt* scope = nullptr;
};
// What is to be done on every way out of the block from here on, made by a pass. It may be nothing.
struct Cleanup {
  const Stmt* action = nullptr;
};
struct Select {
  struct Case {
    const Token* at = nullptr;
    std::vector<Replicator> replicators;
    const Expr* guard = nullptr;
    std::vector<const Stmt*> declarations;
    const Stmt* action = nullptr;  // the input, transaction or call
    const Stmt* body = nullptr;
    std::vector<const Variable*> parameters;  // of `case i.f(int x) -> int y`; null if one has no name
    std::vector<const Variable*> results;
    bool is_for_each_end = false;  // i[int j], which is its only replicator

    const Call* call() const;
    const Method* method() const;  // of an interface, that it waits for
    const Expr* resource() const;  // whose event it waits for; null for a call of a select function
  };
  std::vector<Case> cases;
  const Stmt* otherwise = nullptr;
  const Expr* otherwise_guard = nullptr;
  bool is_ordered = false;
  bool has_break = false;

  // Set by passes.
  const Expr* task = nullptr;    // if it shares its thread, and must let the other tasks run while it waits
  bool only_serves = false;      // it waits for nothing but calls, and always on the same ends
  const Token* again = nullptr;  // the label of the code that looks for calls that have arrived
};

struct Stmt {
  using Form = std::variant<Block, Declaration, Evaluation, Unpacking, If, Loop, Switch, Label, Jump, Return,
                            Asm, Transfer, Transaction, Par, Select, Threads, Frame, Closures, Cleanup>;
  const Token* at;
  Form form;

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&form);
  }
};

struct Unit {
  Tokens tokens;
  Types types;
  std::deque<Record> records;
  std::vector<const Record*> complete_records;  // each after those that it holds
  std::deque<Signature> signatures;
  std::deque<Interface> interfaces;
  std::deque<Expr> expressions;
  std::deque<Stmt> statements;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::map<std::pair<const Function*, std::string>, Function*> versions;  // by general form and `version`
  std::deque<Token> made_tokens;                                          // by passes, with their text
  std::deque<std::string> made_names;
  std::vector<std::string> assembly;     // outside any function
  std::set<std::string> assembly_words;  // of all the assembly, which may name what nothing else uses
  const Function* tiled_main = nullptr;  // if `main` places its threads with `on`
  std::vector<std::int64_t> tile_ids;    // the network id of each element of `tile`

  // A token that is not in the source, but has the place of one that is.
  const Token* make_token(const Token& at, std::string text);
};

// What the statement itself stores to, other than by C's operators. Some may be null.
Expressions targets_of(const Stmt& statement);

// The variable that an lvalue is part of, unless it is reached through a pointer.
Variable* root_of(const Expr& lvalue);

// Whether it is an array that `?:` or `,` gives. C makes that a pointer, but it still has a bound.
bool is_chosen_array(const Expr& expression);

// The operands of an expression, in order.
Expressions operands_of(const Expr& expression);

// What a statement is directly made of.
struct Parts {
  Expressions expressions;
  std::vector<const Stmt*> statements;
};
Parts parts_of(const Stmt& statement);

// Each gives the function the node itself and every node of that kind inside it, however deep.
void for_each_statement(const Stmt& whole, const std::function<void(const Stmt&)>& visit);
void for_each_expression(const Stmt& whole, const std::function<void(const Expr&)>& visit);

// The values in an initialiser, and the tiles that it names.
void collect_values(const Initializer& initializer, Expressions& values);
void collect_tiles(const Initializer& initializer, std::set<int>& tiles);

// Whether the variable takes timers or channel ends for as long as its scope lasts.
bool allocates(const Variable& variable);

// The variable that a pointer is the address of, or of a part of.
Variable* addressed_variable(const Expr& pointer);

// Whether it is a movable pointer that starts at a local variable, and so must have it back in the end.
bool lends_a_local(const Variable& variable);

// Whether it is `move(p)`.
bool is_move(const Expr& expression);

// The last statement of a function, inside any braces and before any `return`.
const Stmt& last_statement(const Stmt& body);

// Whether control can reach the end of the statement.
bool can_complete(const Stmt& statement);

}  // namespace toolchain::xc
