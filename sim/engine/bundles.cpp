// A slot of dual-issue code in the present. It stands apart so that the loop for single issue stays small.
#include "sim/core/issue.hpp"
#include "sim/engine/ahead/present_access.hpp"
#include "sim/engine/fast_engine.hpp"

namespace sim {

[[gnu::flatten]] bool FastEngine::issue_bundle(Thread& t, const Bundle& bundle) {
  if (bundle.instruction.op == isa::Op::tsetmr) ahead_.rewind_all();
  PresentAccess monitor{ahead_, t.number};
  if (observer_ == nullptr) {
    issue(tile_, t, bundle, monitor, unseen_);
    return true;
  }
  return issue_observed(tile_, t, bundle, monitor, observer_, unseen_);
}

[[gnu::flatten]] void FastEngine::issue_routine_bundle(Thread& t, const Bundle& bundle) {
  NoMemory none;
  Slot unseen;
  const Address pc = t.pc;
  issue(tile_, t, bundle, none, unseen);
  count_slot(t, unseen.kind, pc, bundle.instruction);
  ahead_.schedule.after_routine_slot(t);
  tile_.now += 1;
}

}  // namespace sim
