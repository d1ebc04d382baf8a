#include "toolchain/xc/sema/timers.hpp"

#include <map>
#include <utility>
#include <vector>

#include "toolchain/xc/sema/conditions.hpp"

namespace toolchain::xc {
namespace {

using Kind = Type::Kind;

// A timer that is a local variable or a parameter.
struct TimerUses {
  int harmless_mentions = 0;  // as the resource of an input, or as an argument
  std::vector<const Variable*> passed_to;
  std::vector<const Variable*> passed_from;
  bool needs_hardware = false;
};

class Census {
 public:
  explicit Census(const Unit& unit) {
    for (const Function& function : unit.functions) {
      if (!function.body || function.kind != Function::Kind::plain || function.is_select_handler) continue;
      for (const Variable* parameter : function.parameters) {
        const Type& type = *parameter->type;
        if (type.is(Kind::timer) && !type.is_unsafe_resource && !type.is_nullable) timers_[parameter];
      }
    }
    for (const Function& function : unit.functions) {
      if (function.body) add(function);
    }
  }

  void mark(Unit& unit) {
    std::vector<const Variable*> pending;
    for (const auto& [variable, timer] : timers_) {
      if (timer.harmless_mentions != variable->mentions) pending.push_back(variable);
    }
    spread(pending, &TimerUses::passed_from,
           [&](const Variable* v) -> bool& { return timers_[v].needs_hardware; });
    std::erase_if(wishing_, [&](const Variable* v) { return timers_[v].needs_hardware; });
    spread(wishing_, &TimerUses::passed_to,
           [&](const Variable* v) -> bool& { return unit.variables[v->id].borrows_timers; });
  }

 private:
  // Sets the flag of these timers, and of all that the links lead to.
  void spread(std::vector<const Variable*> pending, std::vector<const Variable*> TimerUses::* links,
              auto flag) {
    while (!pending.empty()) {
      const Variable* next = pending.back();
      pending.pop_back();
      if (std::exchange(flag(next), true)) continue;
      pending.insert(pending.end(), (timers_[next].*links).begin(), (timers_[next].*links).end());
    }
  }

  void add(const Function& function) {
    std::vector<const Variable*> own;
    std::int64_t timers = 0;
    bool runs_other_code = function.is_combinable();
    for_each_statement(*function.body, [&](const Stmt& s) {
      const Variable* declared = s.as<Declaration>() ? s.as<Declaration>()->variable : nullptr;
      if (declared && allocates(*declared) && declared->type->holds(Kind::timer)) {
        timers_[own.emplace_back(declared)];
        timers += declared->type->resource_count();
      }
      add_inputs(s);
      runs_other_code |= s.as<Par>() != nullptr;
      for (const Expr* e : parts_of(s).expressions) runs_other_code |= runs_unknown_code(*e);
    });
    for_each_expression(*function.body, [&](const Expr& e) {
      if (const Call* call = e.as<Call>(); call && call->function()) add_arguments(*call);
    });
    if (timers > 1 || runs_other_code) wishing_.insert(wishing_.end(), own.begin(), own.end());
  }

  void add_inputs(const Stmt& s) {
    if (const auto* transfer = s.as<Transfer>()) add_mentions(*transfer->resource, 1);
    // A replicated case waits for several timers at once.
    if (const auto* select = s.as<Select>()) {
      for (const Select::Case& option : select->cases) {
        if (option.action->as<Transfer>() && !option.replicators.empty())
          add_mentions(*option.resource(), -1);
      }
    }
  }

  void add_arguments(const Call& call) {
    const std::vector<Variable*>& parameters = call.function()->parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const Variable* given = root_of(*call.arguments[i]);
      if (!timers_.contains(parameters[i]) || !timers_.contains(given)) continue;
      add_mentions(*call.arguments[i], 1);
      timers_[given].passed_to.push_back(parameters[i]);
      timers_[parameters[i]].passed_from.push_back(given);
    }
  }

  void add_mentions(const Expr& resource, int change) {
    const auto found = timers_.find(root_of(resource));
    if (found != timers_.end() && resource.type->is(Kind::timer)) found->second.harmless_mentions += change;
  }

  std::map<const Variable*, TimerUses> timers_;
  std::vector<const Variable*> wishing_;  // the local timers that would gain by borrowing
};

}  // namespace

void find_borrowing_timers(Unit& unit) { Census(unit).mark(unit); }

}  // namespace toolchain::xc
