// The declarations and definitions of functions.
#include <algorithm>
#include <utility>

#include "toolchain/xc/syntax/grammar.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc::grammar {
namespace {

using Kind = Type::Kind;
using Storage = Variable::Storage;

bool can_be_main(const Type& function) {
  const std::vector<Parameter>& list = function.signature()->parameters;
  const bool takes_arguments = list.size() == 2 && list[0].type->is_integer() && list[1].type->base();
  return (function.base()->is_integer() || function.base()->is(Kind::none)) &&
         (list.empty() || takes_arguments);
}

// The statements of a block, with those of any block that holds a par in its place.
void flatten(const Stmt& block, std::vector<const Stmt*>& out) {
  for (const Stmt* item : block.as<Block>()->items) {
    const bool is_opened = item->as<Block>() && last_statement(*item).as<Par>();
    is_opened ? flatten(*item, out) : out.push_back(item);
  }
}

}  // namespace

// The rules call one another, so those that only this file needs are declared first.
static void function_body(Parser& p, Function& function, const Signature& signature,
                          const FixedArguments& fixed);
static void resolve_gotos(Parser& p);
static void check_tiled_main(Parser& p, Function& main);
static void warn_of_unused(Parser& p, std::size_t first_variable);

Function& declare_function(Parser& p, const Specifiers& said, const Declarator& d) {
  const Token& name = *d.name;
  const auto [entry, is_new] = p.externals.try_emplace(name.text);
  if (is_new)
    entry->second =
        &p.unit.functions.emplace_back(Function{.name = &name, .type = d.type, .kind = said.kind});
  if (auto* variable = std::get_if<Variable*>(&entry->second))
    conflict("redefinition of", name, *(*variable)->name);
  Function& function = *std::get<Function*>(entry->second);
  if (!compatible(*function.type, *d.type) || function.kind != said.kind) {
    conflict("conflicting types for", name, *function.name);
  }
  merge(function.attributes, said.attributes);
  merge(function.attributes, d.attributes);
  function.is_static |= said.storage == "static";
  function.is_service |= said.is_service;
  function.is_only_inline &=
      said.is_inline && (said.storage == "extern") == function.attributes.is_gnu_inline;

  const Function pragmas = std::exchange(p.next_function, {});
  function.has_unsafe_arrays |= pragmas.has_unsafe_arrays;
  function.is_select_handler |= pragmas.is_select_handler;
  function.is_ordered |= pragmas.is_ordered;
  if (pragmas.stack_pragma) {
    function.stack_pragma = pragmas.stack_pragma;
    function.stack_words = pragmas.stack_words;
  }

  const Signature& signature = *d.type->signature();
  const std::vector<Parameter>& parameters = signature.parameters;
  if (said.kind != Function::Kind::plain && (signature.is_variadic || !d.type->base()->is(Kind::none))) {
    fault(name, "a transaction or select function has fixed parameters and no result");
  }
  if (said.kind == Function::Kind::transaction &&
      std::none_of(parameters.begin(), parameters.end(),
                   [](auto& each) { return each.type->is(Kind::chanend); })) {
    fault(name, "a transaction function needs a 'chanend' parameter");
  }
  if (function.is_select_handler && (parameters.empty() || !parameters[0].type->is_resource())) {
    fault(name, "the first parameter of a select handler is the resource that it waits for");
  }
  if (name.is("main") && !can_be_main(*d.type))
    fault(name, "'main' must be 'int main(void)' or 'int main(int argc, char *argv[])'");
  demand_versions(p, function);
  // In XC, `clock` names the type even after <time.h>.
  if (!(name.is("clock") && name.file->is_system)) p.bind(name, &function);
  return function;
}

// A fault inside one function does not stop the others from being checked.
void function_definition(Parser& p, Function& function, const Declarator& d, const FixedArguments& fixed) {
  if (function.body) conflict("redefinition of", *d.name, *function.name);
  function.name = d.name;
  const std::size_t end = p.position + p.peek().span;
  const bool is_closed = p.peek().span > 0;
  const std::size_t scopes = p.scopes.size();
  const std::size_t first_variable = p.unit.variables.size();
  p.body = {.function = &function};
  p.check.checks_arrays = !function.has_unsafe_arrays;
  try {
    p.scopes.emplace_back();
    function_body(p, function, *d.type->signature(), fixed);
    resolve_gotos(p);
    choose_versions_by_index(p, *function.body);
    if (function.is_combinable()) p.check.task(function);
    if (p.body.placement) check_tiled_main(p, function);
    if (p.options.all_warnings && !d.name->file->is_system) warn_of_unused(p, first_variable);
  } catch (const Fault& error) {
    demand_versions(p, function);
    if (!is_closed) throw;
    p.diagnostics.error(error);
    p.position = end + 1;
    p.check.par_depth = p.parameter_lists = 0;
  }
  demand_versions(p, function);
  p.scopes.resize(scopes);
  p.body = {};
  p.check.checks_arrays = true;
}

// function-body = block | select-body
static void function_body(Parser& p, Function& function, const Signature& signature,
                          const FixedArguments& fixed) {
  const Type& result = *function.type->base();
  if (!result.is_complete() && !result.is(Kind::none)) fault(*function.name, "the result type is incomplete");
  function.parameters.clear();
  for (const Parameter& each : signature.parameters) {
    if (!each.name) fault(*function.name, "parameter {} has no name", function.parameters.size() + 1);
    if (!each.type->is_complete() && !each.type->is_array())
      fault(*each.name, "'{}' is an incomplete type", describe(*each.type));
    Variable& variable = new_variable(p, *each.name, each.type, Storage::parameter);
    variable.parameter = static_cast<int>(function.parameters.size());
    variable.is_fixed_by_callers =
        function.type->signature()->parameters[function.parameters.size()].is_static;
    if (each.is_static && !variable.is_fixed_by_callers)
      conflict("conflicting types for", *each.name, *function.name);
    if (variable.is_fixed_by_callers)
      variable.largest_value = function.largest_argument(function.parameters.size());
    if (const auto value = fixed.find(function.parameters.size()); value != fixed.end())
      variable.constant = value->second;
    variable.has_hidden_bound = function.type->signature()->has_hidden_bound(function.parameters.size());
    function.parameters.push_back(&variable);
    p.bind(*each.name, &variable);
  }
  Transaction own{.id = own_transaction};
  for (Variable* variable : function.parameters) {
    if (!variable->type->bound_name().empty())
      variable->bound = std::get<Variable*>(*p.find(variable->type->bound_name()));
    if (function.kind == Function::Kind::transaction && variable->type->is(Kind::chanend) && !own.channel) {
      own.channel = p.check.name(*variable->name, *variable);
      p.body.transactions.push_back(&own);
    }
  }
  const bool is_select = function.kind == Function::Kind::select;
  function.body = is_select ? select_statement(p, p.peek(), function.is_ordered) : block(p);
  if (p.options.all_warnings && !result.is(Kind::none) && !function.name->is("main") &&
      can_complete(*function.body)) {
    p.diagnostics.warning((&p.peek() - 1)->place(),
                          "control can reach the end of a function that has a result");
  }
}

static void resolve_gotos(Parser& p) {
  for (auto& [statement, from] : p.body.gotos) {
    const auto label = p.body.labels.find(from.name->text);
    if (label == p.body.labels.end()) fault(*from.name, "use of undeclared label '{}'", from.name->text);
    const std::vector<const Token*>& there = label->second.live;
    const auto [entered, left] =
        std::mismatch(there.begin(), there.end(), from.live.begin(), from.live.end());
    if (entered != there.end()) {
      throw Fault{statement->at->place(),
                  "cannot jump to this label",
                  {{(*entered)->place(), "the jump would bypass this"}}};
    }
    if (std::any_of(left, from.live.end(), [](const Token* owner) { return owner->is("par"); })) {
      fault(*statement->at, "'goto' cannot leave a branch of a par");
    }
    std::get<Jump>(statement->form).live = there.size();
  }
}

// Such a `main` runs on no tile by itself, so it can only say what runs where.
static void check_tiled_main(Parser& p, Function& main) {
  std::vector<const Stmt*> items;
  flatten(*main.body, items);
  main.body = p.make(*main.body->at, Block{items});
  bool has_par = false;
  for (const Stmt* item : items) {
    const auto* declaration = item->as<Declaration>();
    const auto* result = item->as<Return>();
    const auto* block = item->as<Block>();
    const bool is_allowed =
        (declaration && (declaration->variable->type->holds(Kind::chan) ||
                         declaration->variable->type->is_connection() || declaration->variable->constant)) ||
        (item->as<Par>() && !std::exchange(has_par, true)) || (block && block->items.empty()) ||
        (result && has_par && (result->values.empty() || integer_value(*result->values[0]) == 0));
    if (!is_allowed) {
      throw Fault{
          item->at->place(),
          "a 'main' that places threads on tiles holds only channels, interfaces, one par and 'return 0'",
          {{p.body.placement->place(), "a thread is placed here"}}};
    }
  }
  p.unit.tiled_main = &main;
}

static void warn_of_unused(Parser& p, std::size_t first_variable) {
  for (std::size_t i = first_variable; i < p.unit.variables.size(); ++i) {
    const Variable& v = p.unit.variables[i];
    if (v.storage == Storage::local && !v.is_used() && !v.attributes.is_unused) {
      p.diagnostics.warning(v.name->place(), fmt::format("unused variable '{}'", v.name->text));
    }
  }
}

}  // namespace toolchain::xc::grammar
