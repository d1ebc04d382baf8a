#include "toolchain/xc/syntax/versions.hpp"

#include <algorithm>
#include <utility>

#include "isa/format/xc_names.hpp"
#include "toolchain/xc/sema/threads.hpp"
#include "toolchain/xc/syntax/grammar.hpp"

namespace toolchain::xc::grammar {
namespace {

using Versions = Demands::Versions;

std::string general_name(const Function& function) {
  return std::string(isa::xc_general_symbol(function.c_name()));
}

// Null if the function has no parameter to fix.
Versions* versions_of(Parser& p, const Function& function) {
  if (function.interface || std::ranges::none_of(function.type->signature()->parameters, can_be_fixed))
    return nullptr;
  return &p.demands.functions[general_name(function)];
}

// Says whether it is new. The calls that were noted may lack the value, so they are found again.
bool need(Versions& versions, std::size_t parameter) {
  if (!versions.needed.insert(parameter).second) return false;
  versions.called = versions.exported;
  versions.declined.clear();
  return true;
}

std::set<std::size_t> indices_in_pars(Parser& p, const Stmt& body) {
  for_each_statement(body, [&](const Stmt& s) {
    if (!s.as<Par>()) return;
    for_each_expression(s, [&](const Expr& e) {
      if (const auto* subscript = e.as<Subscript>()) p.check.need_value(*subscript->index);
    });
  });
  return std::exchange(p.check.needed_parameters, {});
}

bool is_weak(const Function& function) {
  return function.attributes.for_clang.find("weak") != std::string::npos;
}

// Whether the declaration says that the function is just one piece of code, or may be another file's.
bool is_declared_single(const Function& function) {
  return !function.attributes.symbol.empty() || !function.attributes.instruction.empty() ||
         function.is_alias() || is_weak(function) || function.is_service;
}

// All calls share a static variable, a label can be defined only once, and what assembly says of a function
// is not said of its copies. A file that assembly includes may be gone when the program is linked.
bool must_be_single(const Unit& unit, const Function& function) {
  bool found = is_declared_single(function);
  for (const std::string& word : {function.c_name(), std::string("include"), std::string("incbin")})
    found |= unit.assembly_words.contains(word);
  for_each_statement(*function.body, [&](const Stmt& s) {
    if (const auto* code = s.as<Asm>()) found |= code->text.find(':') != std::string::npos;
    if (const auto* form = s.as<Declaration>())
      found |= form->variable->is_static() && !form->variable->type->element().is_const;
  });
  return found;
}

// Reads the declarator again, with names for the lengths of rows in scope.
const Type* type_with_rows(Parser& p, const Specifiers& said, const Signature& general,
                           const std::set<std::size_t>& rows, const FixedArguments& fixed) {
  p.scopes.emplace_back();
  for (const std::size_t place : rows) {
    const Parameter& parameter = general.parameters[place];
    if (!parameter.name) continue;
    Variable& constant = new_variable(p, *parameter.name, parameter.type, Variable::Storage::parameter);
    constant.constant = fixed.at(place);
    p.bind(*parameter.name, &constant);
  }
  const Type* type = declarator(p, said.type).type;
  p.scopes.pop_back();
  p.row_lengths.clear();
  return type;
}

struct Declared {
  Function* version;
  Declarator declarator;
  FixedArguments fixed;
};

void define(Parser& p, Function& function, const Declarator& d, const std::vector<Declared>& all) {
  Versions& versions = *versions_of(p, function);
  const bool is_choice = versions.needed.empty();
  const std::size_t body = p.position;
  const std::size_t end = body + (&p.partner() - &p.peek()) + 1;
  const int errors = p.diagnostics.errors();
  const bool was_silent = p.diagnostics.silence_warnings;
  if (!p.versioned_definitions.insert(&function).second) conflict("redefinition of", *d.name, *function.name);
  if (is_choice) function_definition(p, function, d);
  if (function.body) versions.indices_in_pars = indices_in_pars(p, *function.body);

  // The versions share their text, so each would repeat the messages of the first.
  const bool is_sound = p.diagnostics.errors() == errors;
  for (const auto& [version, declarator, fixed] : all) {
    if (!is_sound || (!is_choice && p.diagnostics.errors() != errors)) break;
    p.diagnostics.silence_warnings |= is_choice || version != all.front().version;
    p.position = body;
    const std::size_t written = p.diagnostics.text().size();
    const int before = p.diagnostics.errors();
    function_definition(p, *version, declarator, fixed);
    if (p.diagnostics.errors() == before) continue;
    if (is_choice) {
      // The fault may be in code that never runs with these values, as in `if (n < 4) four[n] = 0;`.
      versions.declined[version->version] = p.diagnostics.text().substr(written);
      p.demands.news = d.name->place();
    } else {
      std::string values;
      for (const auto& [place, value] : fixed) {
        if (const Token* name = d.type->signature()->parameters[place].name)
          values += fmt::format("{}{} = {}", values.empty() ? "" : ", ", name->text, value);
      }
      p.diagnostics.note(d.name->place(), fmt::format("in '{}', for a call with {}", d.name->text, values));
    }
  }
  p.diagnostics.silence_warnings = was_silent;
  p.position = end;
}

// The version for the call's arguments, or else the general form. Null if only the next parse will have
// either.
Function* function_for(Parser& p, const Call& call, const Bindings& bindings) {
  Function& function = *call.function();
  Versions* versions = versions_of(p, function);
  const auto used = [](Function* chosen) {
    chosen->is_used = true;
    return chosen;
  };
  const bool is_choice = has_general_form(p, function);
  if (!versions || (is_choice && (versions->is_single || is_declared_single(function))))
    return used(&function);

  const FixedArguments fixed = fixed_arguments(call, bindings);
  for (const std::size_t place : versions->needed) {
    if (place >= call.arguments.size()) fault(*call.callee->at, "too few arguments to function call");
    if (!fixed.contains(place))
      p.check.constant(call.arguments[place], "the argument for this 'static const' parameter");
  }
  const std::string name = version_name(fixed, call.signature());
  if (const auto found = p.unit.versions.find({&function, name}); found != p.unit.versions.end())
    return used(found->second);

  const bool is_full = versions->called.size() >= Demands::max_versions && !versions->called.contains(name);
  const bool calls_itself = p.body.function && general_name(*p.body.function) == function.c_name();
  if (is_choice && (fixed.empty() || is_full || calls_itself || versions->declined.contains(name) ||
                    p.demands.parses > Demands::max_parses_by_choice))
    return used(&function);
  if (is_full)
    fault(*call.callee->at, "'{}' can have at most {} different constants", function.name->text,
          Demands::max_versions);
  versions->called.insert(name);
  p.demands.news = call.callee->at->place();
  return is_choice ? &function : nullptr;
}

bool mentions_an_index(const Expr& e) {
  return (e.variable() && e.variable()->is_index) ||
         std::ranges::any_of(operands_of(e), [](const Expr* operand) { return mentions_an_index(*operand); });
}

// The values of a replicator's index are known only when its par is whole. But a call cannot be checked
// without the length of a row.
bool waits_for_indices(Parser& p, const Call& call) {
  const Versions* versions = call.function() ? versions_of(p, *call.function()) : nullptr;
  if (!versions || !versions->rows.empty()) return false;
  const std::vector<Parameter>& parameters = call.signature().parameters;
  for (std::size_t i = 0; i < std::min(parameters.size(), call.arguments.size()); ++i) {
    if (can_be_fixed(parameters[i]) && mentions_an_index(*call.arguments[i])) return true;
  }
  return false;
}

// Visits each such call once for each thread that can make it.
struct IndexedCalls {
  Parser& p;
  Unroller unroller{p.unit};

  void walk(const Stmt& s, const Bindings& bindings) {
    if (s.as<Par>()) {
      for (const Thread& thread : unroller.threads_of(s, bindings, true)) walk(*thread.body, thread.bindings);
      return;
    }
    const Parts parts = parts_of(s.as<If>() ? Stmt{s.at, If{live_arms(*s.as<If>(), bindings)}} : s);
    for (const Expr* e : parts.expressions) walk(*e, bindings);
    for (const Stmt* inner : parts.statements) walk(*inner, bindings);
  }

  void walk(const Expr& e, const Bindings& bindings) {
    if (const auto* call = e.as<Call>(); call && waits_for_indices(p, *call))
      function_for(p, *call, bindings);
    if (const auto* inner = e.as<StatementExpression>()) walk(*inner->block, bindings);
    for (const Expr* operand : operands_of(e)) walk(*operand, bindings);
  }
};

}  // namespace

Demands::Demands(const std::set<std::string>& exported) {
  for (const std::string& symbol : exported) {
    const std::string_view name = isa::xc_general_symbol(symbol);
    if (name == symbol) continue;
    const std::string version = symbol.substr(name.size() + isa::xc_version_mark.size());
    functions[std::string(name)].called.insert(version);
    functions[std::string(name)].exported.insert(version);
  }
}

std::string Demands::explanations() const {
  std::string text;
  for (const auto& [name, versions] : functions) {
    if (versions.is_single && versions.needed.empty())
      text += fmt::format("note: '{}' has no versions, as it must not be copied\n", name);
    for (const auto& [version, errors] : versions.declined)
      text += fmt::format("note: {}{}{} is not made, as it would not compile\n{}", name, isa::xc_version_mark,
                          version, errors);
  }
  return text;
}

void demand_versions(Parser& p, const Function& function) {
  std::set<std::size_t> needed = std::exchange(p.check.needed_parameters, {});
  const auto lengths = std::exchange(p.row_lengths, {});
  Versions* versions = versions_of(p, function);
  if (!versions) return;
  const std::vector<Parameter>& parameters = function.type->signature()->parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const bool is_row = parameters[i].name && lengths.contains(parameters[i].name->text);
    if (!can_be_fixed(parameters[i]) || (!is_row && !needed.contains(i))) continue;
    if (is_row && versions->rows.insert(i).second) p.demands.news = function.name->place();
    if (need(*versions, i)) p.demands.news = function.name->place();
  }
}

bool has_general_form(const Parser& p, const Function& function) {
  const auto found = p.demands.functions.find(function.c_name());
  return found == p.demands.functions.end() || found->second.needed.empty();
}

bool declare_versions(Parser& p, Function& function, const Specifiers& said, const Declarator& d,
                      std::size_t start) {
  const Versions* versions = versions_of(p, function);
  if (!versions) return false;
  const bool has_body = p.peek().is("{") && !p.body.function;
  const std::size_t end = p.position;
  std::vector<Declared> all;
  for (const std::string& name : versions->called) {
    const std::optional<FixedArguments> fixed = arguments_of_version(name, *d.type->signature());
    if (!fixed || versions->declined.contains(name) || (versions->is_single && versions->needed.empty()) ||
        !std::ranges::all_of(versions->needed, [&](std::size_t place) { return fixed->contains(place); }))
      continue;
    Function*& version = p.unit.versions[{&function, name}];
    if (!version) version = &p.unit.functions.emplace_back();
    if (version->body) continue;
    Declarator own = d;
    if (!versions->rows.empty()) {
      p.position = start;
      own.type = type_with_rows(p, said, *d.type->signature(), versions->rows, *fixed);
    }
    const bool is_used = version->is_used;
    *version = function;
    version->type = versions->rows.empty() ? function.type : own.type;
    version->version = name;
    version->body = nullptr;
    version->is_used = is_used;
    version->attributes.symbol.clear();
    // Only the calls of this file reach one that it defines for itself, so clang is free to put it inline.
    version->is_static |= has_body && (function.is_only_inline || !versions->exported.contains(name));
    all.push_back({version, own, *fixed});
  }
  p.position = end;
  if (has_body) define(p, function, d, all);
  return has_body;
}

bool choose_version(Parser& p, Call& call) {
  if (waits_for_indices(p, call)) return true;
  Function* chosen = function_for(p, call, {});
  if (chosen && chosen != call.function())
    call.callee = p.check.make(*call.callee->at, chosen->type, FunctionName{chosen});
  return chosen != nullptr;
}

void choose_versions_by_index(Parser& p, const Stmt& body) {
  bool any = false;
  for_each_expression(body,
                      [&](const Expr& e) { any |= e.as<Call>() && waits_for_indices(p, *e.as<Call>()); });
  if (any) IndexedCalls{p}.walk(body, {});
}

void demand_indices_in_pars(Demands& demands) {
  for (auto& [name, versions] : demands.functions) {
    for (const std::size_t place : versions.indices_in_pars) {
      if (need(versions, place)) demands.news.emplace();
    }
  }
}

void settle_versions(Parser& p) {
  std::vector<std::string>& assembly = p.unit.assembly;
  for (const Function& function : p.unit.functions) {
    if (!function.version.empty() && !function.is_static && (function.body || function.is_used))
      assembly.push_back(
          fmt::format(".{} \"{}\"", function.body ? "defines_version" : "calls_version", function.c_name()));
    if (!p.versioned_definitions.contains(&function)) continue;
    Versions& versions = *versions_of(p, function);
    if (function.body && must_be_single(p.unit, function)) {
      if (!std::exchange(versions.is_single, true) && !versions.called.empty())
        p.demands.news = function.name->place();
    } else if (!function.is_static && !function.is_only_inline) {
      assembly.push_back(fmt::format(".{0} {1}{2}\n.set {1}{2}, 1", is_weak(function) ? "weak" : "globl",
                                     function.c_name(), isa::xc_versions_suffix));
    }
  }
}

}  // namespace toolchain::xc::grammar
