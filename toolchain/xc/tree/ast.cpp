#include "toolchain/xc/tree/ast.hpp"

#include <algorithm>

#include "isa/format/xc_names.hpp"
#include "toolchain/xc/tree/children.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {
namespace {

struct Completes {
  bool operator()(const Jump&) const { return false; }
  bool operator()(const Return&) const { return false; }
  bool operator()(const Transaction& s) const { return can_complete(*s.body); }
  bool operator()(const Switch& s) const { return s.has_break || !s.has_default || can_complete(*s.body); }
  bool operator()(const Block& s) const {
    bool reached = true;
    for (const Stmt* item : s.items) reached = item->as<Label>() || (reached && can_complete(*item));
    return reached;
  }
  bool operator()(const If& s) const {
    return s.arms.back().condition ||
           std::any_of(s.arms.begin(), s.arms.end(), [](auto& arm) { return can_complete(*arm.body); });
  }
  bool operator()(const Loop& s) const {
    if (s.has_break) return true;
    if (!s.tests_first && !can_complete(*s.body)) return false;
    return s.condition && integer_value(*s.condition).value_or(0) == 0;
  }
  bool operator()(const Select& s) const {
    return s.has_break || (s.otherwise && can_complete(*s.otherwise)) ||
           std::any_of(s.cases.begin(), s.cases.end(), [](auto& c) { return can_complete(*c.body); });
  }
  bool operator()(const Evaluation& s) const {
    const Call* call = s.expression->bare().as<Call>();
    return !call || !call->function() || !call->function()->attributes.is_noreturn;
  }
  bool operator()(const auto&) const { return true; }
};

struct Walk {
  std::function<void(const Stmt&)> on_statement;
  std::function<void(const Expr&)> on_expression;

  void operator()(const Stmt* s) const {
    if (on_statement) on_statement(*s);
    for_each_child(s->form, std::cref(*this), std::cref(*this));
  }
  void operator()(const Expr* e) const {
    if (on_expression) on_expression(*e);
    for_each_child(e->form, std::cref(*this), std::cref(*this));
  }
};

}  // namespace

Function* Call::function() const {
  const auto* name = callee->bare().as<FunctionName>();
  return name ? name->function : nullptr;
}

std::string Function::c_name() const {
  std::string text(name->text);
  if (const std::size_t dot = text.find('.'); dot != std::string::npos) text.replace(dot, 1, "__dot__");
  return version.empty() ? text : fmt::format("{}{}{}", text, isa::xc_version_mark, version);
}

std::string Function::largest_argument(std::size_t parameter) const {
  return fmt::format("{}.argument{}", isa::xc_general_symbol(symbol()), parameter);
}

const Call* Thread::call() const {
  const auto* evaluation = body->as<Evaluation>();
  const Call* form = evaluation ? evaluation->expression->bare().as<Call>() : nullptr;
  return form && form->function() ? form : nullptr;
}

const Token* Unit::make_token(const Token& at, std::string text) {
  Token& made = made_tokens.emplace_back(at);
  made.text = made_names.emplace_back(std::move(text));
  made.span = 0;
  return &made;
}

bool is_chosen_array(const Expr& expression) {
  const Expr& e = expression.bare();
  if (!e.type->is(Type::Kind::pointer)) return false;
  const auto is_array = [](const Expr* arm) { return arm->type->is_array() || is_chosen_array(*arm); };
  if (const auto* choice = e.as<Conditional>()) return is_array(choice->then) || is_array(choice->otherwise);
  return e.as<Binary>() && e.as<Binary>()->op == "," && is_array(e.as<Binary>()->right);
}

Variable* root_of(const Expr& lvalue) {
  const Expr& e = lvalue.bare();
  if (const auto* member = e.as<Member>()) return root_of(*member->object);
  if (const auto* view = e.as<Reinterpretation>()) return root_of(*view->operand);
  if (const auto* subscript = e.as<Subscript>()) {
    return subscript->array->type->is_array() ? root_of(*subscript->array) : nullptr;
  }
  return e.variable();
}

const Signature& Call::signature() const {
  return *(callee->type->is(Type::Kind::pointer) ? callee->type->base() : callee->type)->signature();
}

const Call* Select::Case::call() const {
  return action->as<Evaluation>() ? action->as<Evaluation>()->expression->as<Call>() : nullptr;
}

const Method* Select::Case::method() const {
  const Function* function = call() ? call()->function() : nullptr;
  return function && function->interface ? &function->interface->methods[function->method] : nullptr;
}

const Expr* Select::Case::resource() const {
  if (const auto* input = action->as<Transfer>()) return input->resource;
  if (const auto* transaction = action->as<Transaction>()) return transaction->channel;
  return call()->function()->is_select_handler ? call()->arguments[0] : nullptr;
}

Expressions operands_of(const Expr& expression) {
  Expressions operands;
  for_each_child(expression.form, [&](const Expr* e) { operands.push_back(e); }, [](const Stmt*) {});
  return operands;
}

Parts parts_of(const Stmt& statement) {
  Parts parts;
  for_each_child(
      statement.form, [&](const Expr* e) { parts.expressions.push_back(e); },
      [&](const Stmt* s) { parts.statements.push_back(s); });
  return parts;
}

void for_each_statement(const Stmt& whole, const std::function<void(const Stmt&)>& visit) {
  Walk{.on_statement = visit}(&whole);
}

void for_each_expression(const Stmt& whole, const std::function<void(const Expr&)>& visit) {
  Walk{.on_expression = visit}(&whole);
}

Expressions targets_of(const Stmt& statement) {
  if (const auto* unpacking = statement.as<Unpacking>()) return unpacking->targets;
  if (const auto* t = statement.as<Transfer>())
    return {t->timestamp, !t->is_output || t->shifts ? t->value : nullptr};
  Expressions outputs;
  if (const auto* assembly = statement.as<Asm>()) {
    for (const Asm::Operand& operand : assembly->outputs) outputs.push_back(operand.value);
  }
  return outputs;
}

void collect_values(const Initializer& initializer, Expressions& values) {
  if (initializer.value) values.push_back(initializer.value);
  for (const Initializer& part : initializer.parts) collect_values(part, values);
}

void collect_tiles(const Initializer& initializer, std::set<int>& tiles) {
  if (initializer.tile) tiles.insert(*initializer.tile);
  for (const Initializer& part : initializer.parts) collect_tiles(part, tiles);
}

bool allocates(const Variable& variable) {
  return variable.storage == Variable::Storage::local &&
         (variable.type->holds(Type::Kind::timer) || variable.type->holds(Type::Kind::chan) ||
          variable.type->is_connection());
}

Variable* addressed_variable(const Expr& pointer) {
  const Expr& e = pointer.bare();
  if (const auto* address = e.as<Unary>(); address && address->op == "&") return root_of(*address->operand);
  return e.type->is_array() ? root_of(e) : nullptr;
}

bool lends_a_local(const Variable& variable) {
  if (variable.storage != Variable::Storage::local || !variable.type->is_movable() || !variable.initializer)
    return false;
  const Variable* root = addressed_variable(*variable.initializer->value);
  return root && root->storage == Variable::Storage::local && !root->is_reference();
}

bool is_move(const Expr& expression) {
  return expression.bare().as<Builtin>() && expression.bare().at->is("move");
}

const Stmt& last_statement(const Stmt& body) {
  const auto* block = body.as<Block>();
  if (!block) return body;
  const auto matters = [](const Stmt* s) {
    return !s->as<Return>() && !(s->as<Block>() && s->as<Block>()->items.empty());
  };
  const auto last = std::find_if(block->items.rbegin(), block->items.rend(), matters);
  return last == block->items.rend() ? body : last_statement(**last);
}

bool can_complete(const Stmt& statement) { return std::visit(Completes{}, statement.form); }

}  // namespace toolchain::xc
