#include "isa/analysis/selects.hpp"

#include <algorithm>
#include <ranges>

namespace isa {
namespace {

// The instructions that can come between a `clre` and `wait`.
std::set<Address> set_up_of(Address wait, const Routine& routine, const ControlFlowGraph<Address>& reversed) {
  std::set<Address> found{wait};
  reversed.search({wait}, [&](Address pc) {
    return routine.steps.at(pc).instruction.op != Op::clre && found.insert(pc).second;
  });
  return found;
}

// A resource keeps its vector, so one that is enabled without a `setv` may lead to another select's case.
bool sets_every_vector(const std::set<Address>& set_up, const Routine& routine) {
  std::set<unsigned> given, enabled;  // registers
  for (const Address pc : set_up) {
    const Instruction& i = routine.steps.at(pc).instruction;
    if (i.op == Op::setv) given.insert(i.reg[0]);
    if (i.op == Op::eeu) enabled.insert(i.reg[0]);
    if (i.op == Op::eet || i.op == Op::eef) enabled.insert(i.reg[1]);
  }
  return std::ranges::includes(given, enabled);
}

}  // namespace

std::optional<CasesOfWaits> match_cases(const Routine& routine, const std::map<Address, Address>& labels,
                                        const std::set<Address>& waits) {
  const ControlFlowGraph<Address> reversed = routine.graph.reversed();
  const auto taken = labels | std::views::values;
  const std::set<Address> all_labels(taken.begin(), taken.end());
  std::set<Address> matched;
  CasesOfWaits result;
  for (const Address wait : waits) {
    const std::set<Address> set_up = set_up_of(wait, routine, reversed);
    std::set<Address>& cases = result[wait];
    for (const Address pc : set_up) {
      if (const auto label = labels.find(pc); label != labels.end()) cases.insert(label->second);
    }
    // A way in that passes no `clre` brings whatever events were enabled before.
    const auto is_other_way_in = [&](Address pc) {
      return pc == routine.entry || (all_labels.contains(pc) && !cases.contains(pc));
    };
    if (std::ranges::any_of(set_up, is_other_way_in) || !sets_every_vector(set_up, routine))
      return std::nullopt;
    matched.insert(cases.begin(), cases.end());
  }
  return matched == all_labels ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace isa
