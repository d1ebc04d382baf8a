#include "toolchain/xc/sema/fixed_arguments.hpp"

#include <algorithm>
#include <charconv>

#include "toolchain/xc/tree/constant.hpp"

namespace toolchain::xc {

bool can_be_fixed(const Parameter& parameter) { return parameter.is_static && parameter.type->is_integer(); }

FixedArguments fixed_arguments(const Call& call, const Bindings& bindings) {
  const std::vector<Parameter>& parameters = call.signature().parameters;
  FixedArguments fixed;
  for (std::size_t i = 0; i < std::min(parameters.size(), call.arguments.size()); ++i) {
    if (!can_be_fixed(parameters[i])) continue;
    if (const auto value = integer_value(*call.arguments[i], bindings))
      fixed[i] = wrapped(*value, *parameters[i].type);
  }
  return fixed;
}

std::string version_name(const FixedArguments& fixed, const Signature& signature) {
  std::string text;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    if (can_be_fixed(signature.parameters[i]))
      text += fixed.contains(i) ? fmt::format("_{}", fixed.at(i)) : "_x";
  }
  std::ranges::replace(text, '-', 'm');
  return text;
}

std::optional<FixedArguments> arguments_of_version(const std::string& version, const Signature& signature) {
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
  return version_name(fixed, signature) == version ? std::optional(fixed) : std::nullopt;
}

Function* function_called(const Unit& unit, const Call& call, const Bindings& bindings) {
  Function* named = call.function();
  if (!named || !named->version.empty()) return named;
  const FixedArguments fixed = fixed_arguments(call, bindings);
  if (fixed.empty()) return named;
  const auto found = unit.versions.find({named, version_name(fixed, call.signature())});
  return found != unit.versions.end() && found->second->is_used ? found->second : named;
}

}  // namespace toolchain::xc
