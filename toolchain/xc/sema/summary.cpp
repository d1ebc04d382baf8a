#include "toolchain/xc/sema/summary.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;
using Mode = Access::Kind;

std::string key_of(const Function& f) { return f.is_local() ? private_mark + f.symbol() : f.symbol(); }

std::string key_of(const Object& object) {
  const Variable& v = *object.variable;
  const std::string own = fmt::format("{}{}", private_mark, v.id);
  return (v.storage == Variable::Storage::global ? v.symbol() : own) + (object.is_pointee ? "*" : "");
}

// Works out which parameters lead to a change, and turns uses into accesses. A function whose body is in
// another file is taken to change whatever its declaration lets it.
class Summary {
 public:
  explicit Summary(const std::vector<std::pair<const Function*, Uses>>& functions) {
    std::map<ParameterOf, std::vector<std::pair<ParameterOf, const Use*>>> passers;
    std::vector<std::pair<ParameterOf, const Use*>> pending;
    for (const auto& [function, uses] : functions) {
      for (const auto& [identity, use] : uses.variables) {
        const Variable& variable = *use.object.variable;
        const bool is_own_copy = variable.type->is(Kind::pointer) && !use.object.is_pointee;
        if (variable.parameter < 0 || use.mode == Mode::read || is_own_copy) continue;
        (is_followed(use) ? passers[use.passed_to] : pending)
            .push_back({{function, variable.parameter}, &use});
      }
    }
    for (std::size_t next = 0; next < pending.size(); ++next) {
      if (!changes_.insert(pending[next]).second) continue;
      const auto& more = passers[pending[next].first];
      pending.insert(pending.end(), more.begin(), more.end());
    }
  }

  CodeUsage of(const Uses& uses, bool statics_only) const {
    CodeUsage code;
    for (const auto& [identity, use] : uses.variables) {
      if (!statics_only || use.object.variable->is_static()) code.accesses.push_back(access(use));
    }
    for (const auto& [name, call] : uses.calls) {
      code.calls.push_back({call.second->place(), std::string(call.first->name->text), key_of(*call.first)});
    }
    if (uses.select) code.selects.push_back(uses.select->place());
    return code;
  }

 private:
  static constexpr std::size_t max_calls_shown = 16;

  static bool is_followed(const Use& use) {
    const Function* callee = use.passed_to.first;
    return callee && callee->body && !callee->name->file->is_system;
  }

  Access access(const Use& use) const {
    const Object& object = use.object;
    Access result{use.at->place(), (object.is_pointee ? "*" : "") + std::string(object.variable->name->text),
                  key_of(object), object.path, use.mode};
    result.is_certain = !use.passed_to.first;
    if (!is_followed(use)) return assumed(std::move(result), use);
    if (!changes_.contains(use.passed_to)) {
      // An end that a thread is given is its own, even if the thread never uses it.
      if (use.mode == Mode::write) result.kind = Mode::read;
      return result;
    }
    const Use* step = &use;
    while (is_followed(*step) && result.passed_through.size() < max_calls_shown) {
      result.passed_through.push_back({step->at->place(), std::string(step->passed_to.first->name->text)});
      step = changes_.at(step->passed_to);
      result.place = step->at->place();
      result.is_certain = !step->passed_to.first;
    }
    return is_followed(*step) ? result : assumed(std::move(result), *step);
  }

  // Names the function whose body is out of sight, if that is the only reason to call the access a write.
  static Access assumed(Access access, const Use& last) {
    if (const Function* callee = last.passed_to.first; callee && access.kind == Mode::write)
      access.passed_through.push_back({last.at->place(), std::string(callee->name->text), key_of(*callee)});
    return access;
  }

  std::map<ParameterOf, const Use*> changes_;
};

}  // namespace

Usage summarise(const FileUses& file) {
  const Summary summary(file.functions);
  Usage usage;
  for (const auto& [function, uses] : file.functions) {
    usage.functions.push_back({key_of(*function), function->has_par, summary.of(uses, true)});
  }
  for (const ConcurrentCode& group : file.groups) {
    Concurrency& concurrency = usage.concurrencies.emplace_back(Concurrency{group.at->place()});
    if (group.callee) concurrency.callee = key_of(*group.callee);
    for (const Uses& branch : group.branches) concurrency.branches.push_back(summary.of(branch, false));
  }
  for (const auto& [at, uses] : file.headings) {
    CodeUsage code = summary.of(uses, false);
    std::erase_if(code.accesses, [](const Access& access) { return access.kind != Mode::write; });
    if (code.accesses.empty() && code.calls.empty() && code.selects.empty()) continue;
    usage.headings.push_back({at->place(), std::move(code)});
  }
  return usage;
}

}  // namespace toolchain::xc
