// Whole declarations: of types, variables and functions, at the top of the file and inside blocks.
#include <set>

#include "toolchain/xc/syntax/grammar.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc::grammar {
namespace {

using Kind = Type::Kind;
using Storage = Variable::Storage;

// A standard header gives way to a name that is in use already, as <unistd.h> must for XC's `sync`.
bool is_taken(const auto& externals, const Token& name, const Type& type) {
  const auto before = externals.find(name.text);
  if (before == externals.end()) return false;
  const auto* function = std::get_if<Function*>(&before->second);
  return !function || !compatible(*(*function)->type, type);
}

}  // namespace

// The rules call one another, so those that only this file needs are declared first.
static Variable& declare_variable(Parser& p, const Specifiers& specifiers, const Declarator& declarator);
static void initialize(Parser& p, Variable& variable);

void merge(Attributes& into, const Attributes& from) {
  if (into.for_clang.find(from.for_clang) == std::string::npos) into.for_clang += from.for_clang;
  if (!from.symbol.empty()) into.symbol = from.symbol;
  if (!from.instruction.empty()) into.instruction = from.instruction;
  into.largest_immediate = std::max(into.largest_immediate, from.largest_immediate);
  into.alignment = std::max(into.alignment, from.alignment);
  into.is_unused |= from.is_unused;
  into.is_noreturn |= from.is_noreturn;
  into.is_pure |= from.is_pure;
  into.is_gnu_inline |= from.is_gnu_inline;
  into.words.insert(from.words.begin(), from.words.end());
}

void conflict(std::string_view what, const Token& name, const Token& before) {
  throw Fault{name.place(),
              fmt::format("{} '{}'", what, name.text),
              {{before.place(), "previous declaration is here"}}};
}

// declaration = ("on" tile ":")? specifiers (init-declarator ("," init-declarator)*)? ";"
//             | specifiers declarator function-body
//             | "_Static_assert" "(" constant "," string ")" ";"
void declaration(Parser& p, std::vector<const Stmt*>& out) {
  if (const Token& at = p.peek(); p.accept("_Static_assert")) {
    p.expect("(");
    const bool holds = p.check.constant(conditional(p), "an assertion");
    const std::string text = p.accept(",") ? strings(p) : "";
    p.expect(")");
    p.expect(";");
    if (!holds) fault(at, "static assertion failed: {}", text);
    return;
  }
  const std::optional<int> tile =
      p.peek().is("on") ? std::optional(tile_index(p.unit, *placement(p))) : std::nullopt;
  Specifiers said = specifiers(p);
  said.tile = tile;
  for (bool more = !p.peek().is(";"); more; more = p.accept(",")) {
    const std::size_t start = p.position;
    Declarator d = declarator(p, said.type);
    if (!d.name) fault(p.peek(), "expected a name");
    if (p.extended && !p.body.function) d.name = p.check.extension(*p.extended, *d.name, *d.type);
    if (p.scopes.size() == 2) release_standard_name(p, *d.name, *d.type);
    if (said.storage == "typedef") {
      if (const auto* array = d.type->as<Array>(); array && array->static_length)
        p.check.constant(array->static_length, "the length of an array");
      p.bind(*d.name, d.type);
      if (d.name->file->is_system && p.scopes.size() == 2) p.standard_typedefs.insert(d.name->text);
    } else if (d.type->is(Kind::function)) {
      if (d.name->file->is_system && p.peek().is(";") && is_taken(p.externals, *d.name, *d.type)) continue;
      Function& function = declare_function(p, said, d);
      if (declare_versions(p, function, said, d, start)) return;
      if (p.peek().is("{") && !p.body.function) return function_definition(p, function, d);
    } else {
      Variable& variable = declare_variable(p, said, d);
      if (p.accept("=")) initialize(p, variable);
      if (variable.has_file_scope()) {
        // A later declaration may yet complete it.
        if (!variable.is_defined || variable.initializer || variable.is_reference())
          p.check.variable(variable);
        continue;
      }
      p.check.variable(variable);
      // So `int &a = a[0];` refers to an element of an outer `a`.
      if (variable.is_reference()) p.bind(*d.name, &variable);
      out.push_back(p.make(*d.name, Declaration{&variable, variable.initializer}));
      if (allocates(variable) || lends_a_local(variable)) p.body.live.push_back(d.name);
    }
  }
  p.expect(";");
}

// Our headers declare more than XMOS's did in XC, so a program may take one of the names for something else.
void release_standard_name(Parser& p, const Token& name, const Type& type) {
  if (p.standard_typedefs.erase(name.text)) p.scopes.back().names.erase(name.text);
  const Symbol* symbol = p.find(name.text);
  if (!symbol || name.file->is_system || !std::holds_alternative<Function*>(*symbol)) return;
  const Function& function = *std::get<Function*>(*symbol);
  if (!function.name->file->is_system || function.is_used) return;
  if (compatible(*function.type, type) && !p.peek().is("{")) return;
  p.scopes.back().names.erase(name.text);
  p.externals.erase(name.text);
}

Variable& new_variable(Parser& p, const Token& name, const Type* type, Storage storage) {
  const int id = static_cast<int>(p.unit.variables.size());
  return p.unit.variables.emplace_back(Variable{&name, type, storage, id, p.check.par_depth});
}

static Variable& declare_variable(Parser& p, const Specifiers& said, const Declarator& d) {
  const Token& name = *d.name;
  if (said.kind != Function::Kind::plain) fault(name, "'{}' is not a function", name.text);
  const bool is_static = said.storage == "static";
  Variable* variable = nullptr;
  if (p.body.function && said.storage != "extern") {
    variable = &new_variable(p, name, d.type, is_static ? Storage::local_static : Storage::local);
  } else {
    const auto [entry, is_new] = p.externals.try_emplace(name.text);
    if (is_new)
      entry->second = &new_variable(p, name, d.type, is_static ? Storage::file_static : Storage::global);
    if (auto* function = std::get_if<Function*>(&entry->second))
      conflict("redefinition of", name, *(*function)->name);
    variable = std::get<Variable*>(entry->second);
    if (!compatible(*variable->type, *d.type)) conflict("conflicting types for", name, *variable->name);
    if (p.peek().is("=") && variable->initializer) conflict("redefinition of", name, *variable->name);
    if (variable->type->is_open_array()) variable->type = d.type;
    if (p.peek().is("=")) variable->name = &name;
  }
  variable->is_defined |= said.storage != "extern" || p.peek().is("=");
  if (said.tile) variable->tile = said.tile;
  merge(variable->attributes, said.attributes);
  merge(variable->attributes, d.attributes);
  if (!variable->is_reference()) p.bind(name, variable);
  return *variable;
}

// init-declarator = declarator ("=" initializer)?
static void initialize(Parser& p, Variable& variable) {
  if (variable.type->holds(Kind::chan)) fault(*variable.name, "a channel takes no initialiser");
  if (variable.type->is_connection()) fault(*variable.name, "an interface takes no initialiser");
  if (variable.static_length()) {
    const Type* given = p.types.array_of(variable.type->base(), -1);
    CompoundLiteral values{initializer(p, given)};
    variable.initializer = Initializer{p.check.make(*variable.name, given, std::move(values), true)};
    return;
  }
  if (variable.is_reference()) {
    const Expr* target = assignment(p);
    if (!target->is_lvalue && !target->type->is(Kind::null))
      fault(*target->at, "a reference needs a variable");
    if (target->type->holds(Kind::chan)) fault(*target->at, "cannot have a reference to a channel");
    p.check.bind(*target, *variable.type, "binding");
    variable.initializer = Initializer{target};
    variable.targets = {target};
    variable.is_remote = root_of(*target) && root_of(*target)->is_remote;
    return;
  }
  variable.initializer = initializer(p, variable.type);
  std::set<int> tiles;
  collect_tiles(*variable.initializer, tiles);
  if (variable.tile) tiles.insert(*variable.tile);
  variable.tile = tiles.size() == 1 ? std::optional(*tiles.begin()) : std::nullopt;
  const Type& type = *variable.type;
  Expressions values;
  collect_values(*variable.initializer, values);
  for (const Expr* value : values) {
    if (!variable.is_static() || is_static_value(*value)) continue;
    p.check.need_value(*value);
    fault(*value->at, "initialiser is not a constant");
  }
  if (type.is(Kind::pointer)) variable.targets = values;
  if (type.is_movable()) p.check.lend(*values[0], variable);
  if ((type.is_integer() && type.is_const && !type.is_volatile) || type.is(Kind::tileref)) {
    if (const auto value = integer_value(*values[0])) variable.constant = wrapped(*value, type);
    variable.is_fixed_by_callers = !variable.constant && is_fixed_by_callers(*values[0]);
  }
  if (variable.name->is("tile") && type.holds(Kind::tileref)) {
    for (const Expr* value : values) p.unit.tile_ids.push_back(integer_value(*value).value_or(0));
  }
}

}  // namespace toolchain::xc::grammar
