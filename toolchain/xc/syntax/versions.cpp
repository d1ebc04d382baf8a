#include "toolchain/xc/syntax/versions.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "isa/format/xc_names.hpp"
#include "toolchain/xc/syntax/grammar.hpp"
#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc::grammar {
namespace {

using Versions = Demands::Versions;

bool can_be_fixed(const Parameter& parameter) { return parameter.is_static && parameter.type->is_integer(); }

// "_3_m5_x" stands for 3, -5 and a value that is not fixed.
std::string encoded(const FixedArguments& fixed, const Signature& signature) {
  std::string text;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    if (can_be_fixed(signature.parameters[i]))
      text += fixed.contains(i) ? fmt::format("_{}", fixed.at(i)) : "_x";
  }
  std::ranges::replace(text, '-', 'm');
  return text;
}

// Gives nothing if the version does not suit the signature, as when another file declares it differently.
std::optional<FixedArguments> decoded(const std::string& version, const Signature& signature) {
  std::string text = version;
  std::ranges::replace(text, 'm', '-');
  FixedArguments fixed;
  for (std::size_t i = 0, at = 0; i < signature.parameters.size() && at < text.size(); ++i) {
    if (!can_be_fixed(signature.parameters[i])) continue;
    std::int64_t value = 0;
    if (std::from_chars(&text[at + 1], &text[text.size()], value).ec == std::errc())
      fixed[i] = wrapped(value, *signature.parameters[i].type);
    at = text.find('_', at + 1);
  }
  return encoded(fixed, signature) == version ? std::optional(fixed) : std::nullopt;
}

std::string general_name(const Function& function) {
  return std::string(isa::xc_general_symbol(function.c_name()));
}

// Null if the function has no parameter to fix.
Versions* versions_of(Parser& p, const Function& function) {
  if (function.interface || std::ranges::none_of(function.type->signature()->parameters, can_be_fixed))
    return nullptr;
  return &p.demands.functions[general_name(function)];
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

  // The versions share their text, so each would repeat the messages of the first.
  const bool is_sound = p.diagnostics.errors() == errors;
  for (const auto& [version, declarator, fixed] : all) {
    if (!is_sound || (!is_choice && p.diagnostics.errors() != errors)) break;
    p.diagnostics.silence_warnings |= is_choice || version != all.front().version;
    p.position = body;
    const int before = p.diagnostics.errors();
    function_definition(p, *version, declarator, fixed);
    if (p.diagnostics.errors() == before) continue;
    if (is_choice) {
      // The fault may be in code that never runs with these values, as in `if (n < 4) four[n] = 0;`.
      versions.declined.insert(version->version);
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
    if (!versions->needed.insert(i).second) continue;
    versions->called = versions->exported;
    versions->declined.clear();
    p.demands.news = function.name->place();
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
    const std::optional<FixedArguments> fixed = decoded(name, *d.type->signature());
    if (!fixed || versions->declined.contains(name) || (versions->is_single && versions->needed.empty()) ||
        !std::ranges::all_of(versions->needed, [&](std::size_t place) { return fixed->contains(place); }))
      continue;
    Function*& version = p.versions[{&function, name}];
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
  Function& function = *call.function();
  Versions* versions = versions_of(p, function);
  const Signature& signature = *function.type->signature();
  const bool is_choice = has_general_form(p, function);
  const auto take_general_form = [&] { return function.is_used = true; };
  if (!versions || (is_choice && (versions->is_single || is_declared_single(function))))
    return take_general_form();

  FixedArguments fixed;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const bool is_needed = versions->needed.contains(i);
    if (i >= call.arguments.size() && is_needed)
      fault(*call.callee->at, "too few arguments to function call");
    if (i >= call.arguments.size() || !can_be_fixed(signature.parameters[i])) continue;
    if (is_needed) p.check.constant(call.arguments[i], "the argument for this 'static const' parameter");
    if (const auto value = integer_value(*call.arguments[i]))
      fixed[i] = wrapped(*value, *signature.parameters[i].type);
  }
  const std::string name = encoded(fixed, signature);
  if (const auto found = p.versions.find({&function, name}); found != p.versions.end()) {
    found->second->is_used = true;
    call.callee = p.check.make(*call.callee->at, found->second->type, FunctionName{found->second});
    return true;
  }

  const bool is_full = versions->called.size() >= Demands::max_versions && !versions->called.contains(name);
  const bool calls_itself = p.body.function && general_name(*p.body.function) == function.c_name();
  if (is_choice && (fixed.empty() || is_full || calls_itself || versions->declined.contains(name) ||
                    p.demands.parses > Demands::max_parses_by_choice))
    return take_general_form();
  if (is_full)
    fault(*call.callee->at, "'{}' can have at most {} different constants", function.name->text,
          Demands::max_versions);
  versions->called.insert(name);
  p.demands.news = call.callee->at->place();
  return is_choice;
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
