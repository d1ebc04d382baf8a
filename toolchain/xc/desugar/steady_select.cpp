#include "toolchain/xc/desugar/steady_select.hpp"

#include <algorithm>
#include <regex>
#include <vector>

#include "toolchain/xc/desugar/resources.hpp"
#include "toolchain/xc/desugar/stores.hpp"
#include "toolchain/xc/sema/conditions.hpp"

namespace toolchain::xc {
namespace {

const Select* first_select(const Stmt& s) {
  const auto* block = s.as<Block>();
  if (!block) return s.as<Select>();
  const auto first = std::ranges::find_if(block->items, [](const Stmt* item) {
    return !item->as<Declaration>() || item->as<Declaration>()->initializer;
  });
  return first == block->items.end() ? nullptr : first_select(**first);
}

bool may_disturb_events(const std::string& assembly) {
  static const std::regex mnemonic(
      R"(\b(bl(a|acp|at|r[fb])?|kcalli?|clre|edu|ee[utf]|freer|set(ci?|d|v|ev|pt))\b)", std::regex::icase);
  return std::regex_search(assembly, mnemonic);
}

// Looks through a loop, and the functions that it calls, for anything that sets up events.
struct Disturbances {
  const Select& select;
  std::vector<const Transfer*> transfers;  // but for the select's own inputs
  std::set<const Function*> seen;
  int selects = 0;  // the loop's own counts again if a case calls the function that it is in

  bool in(const Stmt& s) {
    if ((s.as<Select>() && ++selects > 1) || s.as<Threads>() || s.as<Frame>() || s.as<Closures>())
      return true;
    if (const auto* code = s.as<Asm>(); code && may_disturb_events(code->text)) return true;
    if (s.as<Transfer>() && std::ranges::count(select.cases, &s, &Select::Case::action) == 0)
      transfers.push_back(s.as<Transfer>());
    const Parts parts = parts_of(s);
    return std::ranges::any_of(parts.expressions, [&](const Expr* e) { return in(*e); }) ||
           std::ranges::any_of(parts.statements, [&](const Stmt* inner) { return in(*inner); });
  }

  bool in(const Expr& e) {
    if (const auto* inner = e.as<StatementExpression>()) return in(*inner->block);
    if (e.as<Call>() && in(e.as<Call>()->function())) return true;
    return std::ranges::any_of(operands_of(e), [&](const Expr* operand) { return in(*operand); });
  }

  bool in(const Function* callee) {
    if (!callee) return true;
    const Attributes& attributes = callee->attributes;
    if (!attributes.instruction.empty()) return may_disturb_events(attributes.instruction);
    if (attributes.is_pure || attributes.is_noreturn) return false;
    const bool is_known = callee->body && attributes.for_clang.find("weak") == std::string::npos;
    return !is_known || (seen.insert(callee).second && in(*callee->body));
  }
};

// Whether it has no effect, and reads only resources, constants and locals that are not among `changed`.
bool is_steady(const Expr* e, const Variables& changed) {
  if (!e) return true;
  if (const Variable* variable = e->as<Name>() ? e->variable() : nullptr) {
    const Type& type = e->type->element();
    const bool is_fixed = type.holds_resources() && !type.is_unsafe_resource && type.resource_count() > 0;
    const bool is_private = e->type->is_scalar() && !variable->is_static() && !variable->is_reference() &&
                            !variable->is_address_taken && !type.is_volatile;
    return (is_fixed || is_private) && !changed.contains(variable);
  }
  const auto* unary = e->as<Unary>();
  const bool is_plain =
      e->as<Number>() || e->as<Group>() || e->as<Binary>() || e->as<Conditional>() || e->as<Cast>() ||
      e->as<IsNull>() || e->as<Bound>() ||
      (unary && unary->op != "*" && unary->op != "++" && unary->op != "--") ||
      ((e->as<Subscript>() || e->as<Member>()) && e->type->holds_resources() && root_of(*e));
  return is_plain &&
         std::ranges::all_of(operands_of(*e), [&](const Expr* x) { return is_steady(x, changed); });
}

// Whether the case waits on the same resources in every round.
bool is_steady(const Select::Case& option, const Variables& changed) {
  const Expr* resource = option.resource();
  const auto* input = option.action->as<Transfer>();
  if (!resource || resource->type->is_unsafe_resource || is_borrowing_timer(*resource)) return false;
  if (input ? input->time || input->bits : !resource->type->is_channel()) return false;
  const auto is_steady_range = [&](const Replicator& range) {
    const auto* step = range.step->as<Unary>();
    return is_steady(range.first, changed) && is_steady(range.condition, changed) && step &&
           step->operand->variable() == range.index;
  };
  return is_steady(resource, changed) && is_steady(option.guard, changed) &&
         std::ranges::all_of(option.replicators, is_steady_range);
}

// No call can pass one resource for two parameters.
bool may_be_same(const Expr& one, const Expr& other, const Variables& own) {
  if (one.type->is(Type::Kind::timer) != other.type->is(Type::Kind::timer) || other.type->is_channel())
    return false;
  const ResourceIdentity first = identity_of(one), second = identity_of(other);
  if (first.id && second.id) return first.id == second.id;
  const auto is_parameter = [&](const Expr& e) {
    return own.contains(root_of(e)) && root_of(e)->storage == Variable::Storage::parameter &&
           !e.type->is_unsafe_resource;
  };
  return !is_parameter(one) || !is_parameter(other) || root_of(one) == root_of(other);
}

}  // namespace

std::optional<SteadySelect> steady_select(const Stmt& loop) {
  const Loop& form = *loop.as<Loop>();
  const Select* select = first_select(*form.body);
  if (!select || select->task || select->is_ordered) return std::nullopt;
  Disturbances disturbances{*select};
  if (disturbances.in(loop) || (form.tests_first && !is_steady(form.condition, {}))) return std::nullopt;

  bool has_label = false;
  Variables changed = stored_to_in(loop);
  for_each_statement(loop, [&](const Stmt& s) {
    has_label |= s.as<Label>() && s.at->is_identifier();
    if (const auto* declaration = s.as<Declaration>()) changed.insert(declaration->variable);
  });
  Variables named;
  for_each_expression(loop, [&](const Expr& e) { named.insert(e.variable()); });
  named.erase(nullptr);
  for (const Select::Case& option : select->cases) {
    for (const Replicator& range : option.replicators) changed.erase(range.index);
  }
  const auto stays = [&](const Select::Case& option) { return is_steady(option, changed); };
  if (has_label || !std::ranges::all_of(select->cases, stays)) return std::nullopt;

  SteadySelect result{select};
  for (const Select::Case& option : select->cases) {
    const Expr& resource = *option.resource();
    if (resource.type->is_channel()) continue;
    // A buffered port drops its condition once that has been met.
    const Expr* operand = option.action->as<Transfer>()->operand;
    const bool is_dropped = operand && resource.type->as<Port>() && resource.type->as<Port>()->is_buffered;
    const auto uses_it = [&](const Transfer* other) {
      return may_be_same(resource, *other->resource, named);
    };
    if (is_dropped || !is_steady(operand, changed) || std::ranges::any_of(disturbances.transfers, uses_it))
      result.renewed.insert(&option);
  }
  return result;
}

}  // namespace toolchain::xc
