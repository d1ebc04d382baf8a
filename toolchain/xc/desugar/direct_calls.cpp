// A distributed task is always waiting in its select when it is called, and so is a combined one when the
// caller is on its thread. So a call need not wake it. Each function of each interface that it serves becomes
// a C function, which runs the case on the client's own stack. That reaches the task's variables, which stay
// in the task's frame, through an address in the connection.
//
//   int total = 0;                              int add(connection, int x) {
//   while (1) select {                            if (ok) {
//     case ok => i.add(int x) -> int r:   ->        r = total += x;
//       r = total += x;                           } else {
//       break;                                      send the call, as to any other server;
//   }                                             }
//                                                 return r;
//                                               }
//
// If several threads can call the task, they go through a second function, which holds its lock meanwhile.
// The select stays as it is, for calls that a guard has held back and those whose case ends the task.
#include <algorithm>
#include <span>
#include <utility>

#include "toolchain/xc/desugar/matching.hpp"
#include "toolchain/xc/desugar/messages.hpp"
#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {
namespace {

using Case = Select::Case;

// The select of `while (1) select { ... }`, or null for any other statement.
const Select* endless_select(const Stmt& s) {
  const auto* loop = s.as<Loop>();
  if (!loop || loop->step || (loop->condition && integer_value(*loop->condition).value_or(0) == 0))
    return nullptr;
  const Stmt* body = loop->body;
  while (const auto* block = body->as<Block>()) {
    std::vector<const Stmt*> items = block->items;
    std::erase_if(items, [](const Stmt* x) { return x->as<Block>() && x->as<Block>()->items.empty(); });
    if (items.size() != 1) return nullptr;
    body = items[0];
  }
  return body->as<Select>();
}

bool contains(const Stmt& code, bool (*test)(const Stmt&)) {
  bool is_found = false;
  for_each_statement(code, [&](const Stmt& s) { is_found |= test(s); });
  return is_found;
}

bool is_return(const Stmt& s) { return s.as<Return>() != nullptr; }
bool is_goto(const Stmt& s) { return s.as<Jump>() && s.at->is("goto"); }

// Whether a call that no case takes now may be taken once another case has run.
bool may_hold_back(const Case& option) {
  if (!option.method()) return !option.resource();
  const Expr& end = option.resource()->bare();
  return option.guard || !(option.is_for_each_end ? end.as<Subscript>()->array : &end)->variable();
}

class DirectCalls : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  // The variables of one function that is being made.
  struct Making {
    const Method& method;
    const Expr* connection;
    const Expr* call;
    const Expr* served = nullptr;
  };

  void rewrite_function(Function& whole) override {
    if (!whole.origin || !whole.origin->is_combinable()) return;
    if (!whole.origin->is_distributable() && has_client_ends(whole)) return;
    tables_.clear();
    // A pragma gives the stack of the whole task, and says nothing of its parts.
    if (!whole.stack_pragma) Rewriter::rewrite_function(whole);
    for (std::size_t i = 0; i < whole.parameters.size(); ++i) {
      if (!whole.parameters[i]->type->element().has_role(Role::server)) continue;
      add_table(whole, i, false);
      if (whole.origin->is_distributable()) add_table(whole, i, true);
    }
  }

  void add_table(const Function& task, std::size_t parameter, bool takes_lock) {
    const std::string symbol = direct_calls_symbol(task, parameter, takes_lock);
    const std::string& words = tables_[{parameter, takes_lock}];
    program.assembly.push_back(fmt::format(
        ".pushsection .cp.rodata, \"ac\", @progbits\n.cc_top {0}.data, {0}\n{1}.align 4\n{0}: .word {2}\n{3}"
        ".cc_bottom {0}.data\n.popsection",
        symbol, task.is_static ? "" : fmt::format(".globl {}\n", symbol),
        words.empty() ? "0" : symbol + " + 4", words));
  }

  const Stmt* rewrite_statement(const Stmt& s) override {
    const Select* select = endless_select(s);
    if (!select || &s != &last_statement(*current->body) || contains(s, is_goto)) return copy(s);
    Closures form{.address = &temporary("variables")};
    for (std::size_t i = 0; i < current->parameters.size(); ++i) {
      const Type& end = current->parameters[i]->type->element();
      if (!end.has_role(Role::server)) continue;
      for (const Method& method : end.interface()->methods) {
        Function* made =
            method.is_notification
                ? nullptr
                : form.closures.emplace_back(closure(*select, *current->parameters[i], method)).function;
        const auto table = program.direct_tables.find(direct_calls_symbol(*current, i, false));
        if (made && table != program.direct_tables.end())
          program.known_cases[&method].push_back({table->second, made});
        const std::string group = direct_call_group(*end.interface(), method);
        tables_[{i, false}] += table_entry(made, group);
        if (!current->origin->is_distributable()) continue;
        tables_[{i, true}] += table_entry(
            made ? &under_lock(*form.closures.back().function, *end.interface(), method) : nullptr, group);
      }
    }
    at = s.at;
    form.scope = block({evaluate(runtime("__xc_share_variables", {select->task, name(*form.address)})), &s});
    return stmt(std::move(form));
  }

  static std::string table_entry(const Function* function, const std::string& group) {
    if (!function) return ".word 0\n";
    const std::string symbol = function->symbol();
    return fmt::format(".word {0}\n.fptrgroup {0}, {1}\n{2}\n", symbol, string_literal(group),
                       private_address_directive(symbol));
  }

  Function& new_case(const Type* type) {
    Function& made = function(current->origin->c_name() + unique("case"), type);
    made.origin = current->origin;
    made.is_static = true;
    keep(made);
    name_parameters(made);
    return made;
  }

  const Expr* lock_of(const Expr* connection) {
    return word_at(word_at(connection, layout::connection_server_task), layout::task_lock);
  }
  const Stmt* take(const Expr* lock) {
    return assembly("in r11, res[%0]", {}, {reading(lock)}, {"r11", "memory"});
  }
  const Stmt* release(const Expr* lock) {
    return assembly("out res[%0], %0", {}, {reading(lock)}, {"memory"});
  }

  // The task may have ended while the caller waited for the lock.
  Function& under_lock(Function& inner, const Interface& interface, const Method& method) {
    at = inner.name;
    Function& made = new_case(inner.type);
    const Making making{method, name(*made.parameters[0]),
                        name(temporary("call", message_of(*this, method).type))};
    const Expr* lock = name(temporary("lock"));
    const Expr* result = result_of(making, made);
    made.body = block({declare(*lock->variable(), lock_of(making.connection)), take(lock),
                       stmt(Cleanup{release(lock)}),
                       when(likely(word_at(making.connection, layout::connection_direct)),
                            stmt(Return{{forward(made, inner, {})}})),
                       declare(*making.call->variable()), send_instead(making, made, interface),
                       result ? stmt(Return{{result}}) : nullptr});
    return made;
  }

  // Null if the function gives nothing.
  const Expr* result_of(const Making& making, const Function& made) {
    const Message& message = message_of(*this, making.method);
    if (made.type->base() == message.type) return making.call;
    return message.results.empty() ? nullptr : member(making.call, message.results[0]);
  }

  Closures::Closure closure(const Select& select, const Variable& ends, const Method& method) {
    std::vector<const Case*> cases;
    for (const Case& option : select.cases) {
      if (option.method() == &method && root_of(*option.resource()) == &ends &&
          !contains(*option.body, is_return))
        cases.push_back(&option);
    }
    at = cases.empty() ? method.name : cases[0]->at;
    const Message& message = message_of(*this, method);
    Function& made = new_case(direct_call_type(*this, method));

    const Making making{method, name(*made.parameters[0]), name(temporary("call", message.type)),
                        name(temporary("served"))};
    const Expr* task = name(temporary("task"));
    const Expr* variables = name(temporary("variables"));
    Closures::Closure result{.function = &made, .variables = variables};
    result.before =
        sequence({declare(*making.call->variable()), fill(making.call, made, message),
                  declare(*making.served->variable(), number(0)),
                  declare(*task->variable(), word_at(making.connection, layout::connection_server_task)),
                  declare(*variables->variable(), word_at(making.connection, layout::connection_variables))});

    Statements tries;
    for (const Case* option : cases) tries.push_back(try_case(*option, making));
    result.body = block(std::move(tries));

    // The case may have opened a guard that other calls are waiting at.
    const Stmt* others = nullptr;
    if (std::any_of(select.cases.begin(), select.cases.end(), may_hold_back)) {
      others = when(binary(making.served, "&&", word_at(task, layout::task_held)),
                    evaluate(runtime("__xc_offer_calls", {task})));
    }
    result.after = sequence({others, when(unary("!", making.served),
                                          send_instead(making, made, *ends.type->element().interface()))});
    result.result = result_of(making, made);
    return result;
  }

  const Stmt* fill(const Expr* call, const Function& from, const Message& message) {
    Statements items;
    std::size_t field = message.first_argument;
    for (const Variable* parameter : std::span(from.parameters).subspan(1))
      items.push_back(assign(member(call, field++), name(*parameter)));
    return sequence(std::move(items));
  }

  // The call that is sent is a second one, so that the first never needs an address and can live in
  // registers.
  const Stmt* send_instead(const Making& making, const Function& from, const Interface& interface) {
    const Message& message = message_of(*this, making.method);
    const Expr* sent = name(temporary("call", message.type));
    const Expr* lock = lock_of(making.connection);
    Statements items{declare(*sent->variable()), fill(sent, from, message), when(lock, release(lock)),
                     send_call(*this, interface, making.method, making.connection, sent),
                     when(lock, take(lock))};
    for (std::size_t field = layout::call_words; field < message.first_argument; ++field)
      items.push_back(assign(member(making.call, field), member(sent, field)));
    return block(std::move(items));
  }

  const Stmt* try_case(const Case& option, const Making& making) {
    const Token* outer = std::exchange(at, option.at);
    Statements items = open_call(*this, option, making.connection, unary("&", making.call), nullptr, false);
    items.push_back(option.body);
    // `break` and `continue` both leave this loop.
    const Stmt* once =
        stmt(Loop{.condition = number(0), .body = block(std::move(items)), .tests_first = false});
    const Token* done = token(unique("served"));
    const Stmt* run = block({once, assign(making.served, number(1)), jump("goto", done)});
    run = when_case_takes(*this, option, option.resource()->variable() ? nullptr : making.connection,
                          word_at(making.connection, layout::connection_index), run);
    const Stmt* result = sequence({when(unary("!", making.served), run), label(done)});
    at = outer;
    return result;
  }

  std::map<std::pair<std::size_t, bool>, std::string> tables_;  // as assembly, by parameter and use of a lock
};

}  // namespace

std::string direct_calls_symbol(const Function& task_form, std::size_t parameter, bool takes_lock) {
  return fmt::format("{}_{}calls{}", task_form.c_name(), takes_lock ? "locked_" : "", parameter);
}

bool has_client_ends(const Function& function) {
  return std::ranges::any_of(function.type->signature()->parameters, [](const Parameter& each) {
    return each.type->element().has_role(Role::client);
  });
}

void make_direct_calls(Program& program) { DirectCalls(program).run(); }

}  // namespace toolchain::xc
