#include "toolchain/object/versions.hpp"

#include <algorithm>

#include "isa/format/xc_names.hpp"

namespace toolchain {
namespace {

std::set<std::string> listed(const Object& object, std::string_view directive) {
  std::set<std::string> symbols;
  for (const Record& record : object.records) {
    if (record.directive != directive) continue;
    for (const Record::Argument& argument : record.arguments) {
      if (const auto* text = std::get_if<std::string>(&argument)) symbols.insert(*text);
    }
  }
  return symbols;
}

// The version that another object may define the symbol for, or nothing.
std::string version_of(const Symbol& symbol) {
  const bool is_own =
      symbol.binding == Symbol::Binding::local && symbol.definition != Symbol::Definition::none;
  return is_own ? "" : std::string(isa::xc_version_symbol(symbol.name));
}

}  // namespace

std::set<std::string> versions_called(const Object& object) {
  const std::set<std::string> all = listed(object, "calls_version");
  std::set<std::string> live;
  if (all.empty()) return live;
  for (const Symbol& symbol : object.symbols) {
    if (const std::string version = version_of(symbol); all.contains(version)) live.insert(version);
  }
  return live;
}

std::set<std::string> versions_defined(const Object& object) { return listed(object, "defines_version"); }

bool offers_versions(const Object& object) {
  return std::ranges::any_of(
      object.symbols, [](const Symbol& symbol) { return symbol.name.ends_with(isa::xc_versions_suffix); });
}

void note_arguments(const Object& object, LargestArguments& largest) {
  constexpr std::string_view suffix = ".all";
  for (const Record& record : object.records) {
    if (record.directive != "add_to_set" || record.arguments.size() < 2) continue;
    const auto* set = std::get_if<Expression>(&record.arguments[0]);
    const auto* value = std::get_if<Expression>(&record.arguments[1]);
    if (!set || !value || !set->as_symbol()) continue;
    const std::string& name = object.symbols[*set->as_symbol()].name;
    if (!name.ends_with(suffix)) continue;
    std::optional<std::int64_t>& most =
        largest.try_emplace(name.substr(0, name.size() - suffix.size()), 0).first->second;
    const std::optional<std::int64_t> number = value->as_number();
    most = most && number ? std::max(most, number) : std::nullopt;
  }
}

std::map<std::string, std::int64_t> arguments_for(const Object& object, const LargestArguments& largest) {
  std::map<std::string, std::int64_t> known;
  for (const Symbol& symbol : object.symbols) {
    if (symbol.definition != Symbol::Definition::expression ||
        symbol.name.find(".argument") == std::string::npos)
      continue;
    const auto found = largest.find(symbol.name);
    if (const auto most = found == largest.end() ? 0 : found->second) known[symbol.name] = *most;
  }
  return known;
}

void fall_back_to_general_forms(Object& object, const std::set<std::string>& defined) {
  const std::set<std::string> called = listed(object, "calls_version");
  if (called.empty()) return;
  for (Symbol& symbol : object.symbols) {
    if (const std::string version = version_of(symbol);
        called.contains(version) && !defined.contains(version))
      symbol.name.replace(0, version.size(), isa::xc_general_symbol(version));
  }
}

}  // namespace toolchain
