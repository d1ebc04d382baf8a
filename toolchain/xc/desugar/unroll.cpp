// Puts in all that is known before the program runs.
//
//   par (int i = 0; i < 2; i++) if (i > 0) f(c[i - 1]); else g();      ->      threads { g(); f(c[1 - 1]); }
#include <set>
#include <utility>

#include "toolchain/xc/desugar/passes.hpp"
#include "toolchain/xc/desugar/rewriter.hpp"
#include "toolchain/xc/sema/fixed_arguments.hpp"

namespace toolchain::xc {
namespace {

class Unrolling : public Rewriter {
 public:
  Unrolling(Program& whole, const Plans& plans) : Rewriter(whole), plans_(plans) {}

 private:
  const Expr* rewrite_expression(const Expr& e) override {
    if (const auto known = e.as<Name>() ? integer_value(e, bindings_) : std::nullopt)
      return number(*known, e.type);
    if (const auto* call = e.as<Call>()) return with_arguments(e, *call);
    if (takes_address(e)) return with_addressable_operand(e);
    const auto* operation = e.as<Binary>();
    if (!operation || !current || !is_failing_division(*operation, bindings_)) return copy(e);
    // clang would work out the division itself, as rubbish, where the chip raises an exception.
    const Expr* divisor = literal(types.qualified(e.type, false, true), {lower(operation->right)});
    return expr(e.type, Binary{operation->op, lower(operation->left), divisor});
  }

  static bool takes_address(const Expr& e) {
    return e.as<Reinterpretation>() || (e.as<Unary>() && e.as<Unary>()->op == "&");
  }

  // A constant keeps its place in memory, but an index has none.
  const Expr* addressable(const Expr* e) {
    return e->variable() && !bindings_.contains(e->variable()) ? e : lower(&e->bare());
  }

  const Expr* with_addressable_operand(const Expr& e) {
    if (const auto* view = e.as<Reinterpretation>())
      return expr(e.type, Reinterpretation{addressable(view->operand)}, e.is_lvalue);
    return expr(e.type, Unary{"&", addressable(e.as<Unary>()->operand)});
  }

  const Expr* with_arguments(const Expr& e, Call call) {
    const std::vector<Parameter>& parameters = call.signature().parameters;
    Function* version = function_called(unit, call, bindings_);
    call.callee =
        version == call.function() ? lower(call.callee) : expr(version->type, FunctionName{version});
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const bool is_reference = i < parameters.size() && parameters[i].type->is(Type::Kind::reference);
      call.arguments[i] = is_reference ? addressable(call.arguments[i]) : lower(call.arguments[i]);
    }
    return &unit.expressions.emplace_back(Expr{e.at, e.type, std::move(call)});
  }

  const Stmt* rewrite_statement(const Stmt& s) override {
    if (s.as<Par>()) return threads(s);
    if (const auto* declaration = s.as<Declaration>()) return local(*declaration->variable);
    if (const auto* choice = s.as<If>()) {
      const If live{live_arms(*choice, bindings_)};
      return live.arms.empty() ? block({}) : copy(*stmt(live));
    }
    if (const auto* transaction = s.as<Transaction>()) {
      return stmt(Transaction{transaction->id, transaction->is_master, lower(transaction->channel),
                              lower(transaction->body)});
    }
    return copy(s);
  }

  const Stmt* threads(const Stmt& par) {
    Threads form{plans_.at({&par, bindings_})};
    // What a service does is done outside the program.
    std::erase_if(form.threads, [](const Thread& t) { return t.call() && t.call()->function()->is_service; });
    for (Thread& thread : form.threads) {
      const Bindings outer = std::exchange(bindings_, thread.bindings);
      thread.body = lower(thread.body);
      bindings_ = outer;
    }
    return stmt(std::move(form));
  }

  // A thread of a par becomes a function of its own, a task becomes two and a select function three. Their
  // static variables move to the top of the file, so that there is still one of each.
  const Stmt* local(const Variable& variable) {
    if (variable.static_length()) return static_array(variable);
    if (variable.is_reference()) return declare(variable, addressable(variable.initializer->value));
    const Stmt* declaration = copy(*stmt(Declaration{&variable, variable.initializer}));
    if (!variable.is_static() ||
        (!current->has_par && !current->is_combinable() && current->kind != Function::Kind::select))
      return declaration;
    if (moved_.insert(variable.id).second) {
      unit.variables[variable.id].name = token(fmt::format("{}__{}", variable.name->text, variable.id));
      program.globals.push_back(*declaration->as<Declaration>());
    }
    return sequence({});
  }

  // The length goes in the declaration, where later passes can rewrite it.
  const Stmt* static_array(const Variable& array) {
    Expressions parts{lower(array.static_length())};
    if (array.initializer) parts.push_back(lower(array.initializer->value));
    return declare(array, builtin("__length", array.type, std::move(parts)));
  }

  const Plans& plans_;
  Bindings bindings_;
  std::set<int> moved_;
};

}  // namespace

void unroll(Program& program, const Plans& plans) { Unrolling(program, plans).run(); }

}  // namespace toolchain::xc
