#include "sim/checks/polling.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "isa/format/variable_map.hpp"
#include "isa/xcore/effect.hpp"
#include "isa/xcore/table.hpp"

namespace sim {
namespace {

using isa::Flow;
using isa::Op;

bool is_call(Op op) { return isa::row(op).flow == Flow::call || isa::row(op).flow == Flow::indirect_call; }

bool is_in_frame(const isa::MemoryAccess& access) {
  return access.address && access.address->is_fixed_offset_from(isa::reg_sp);
}

// The instructions that `pc` leads to within so many steps, without going through one that `ends` the search.
std::set<Address> near(const isa::Routine& routine, Address pc, std::size_t most, auto ends) {
  std::set<Address> found;
  for (std::deque pending{pc}; !pending.empty() && found.size() < most; pending.pop_front()) {
    for (const Address next : routine.graph.successors(pending.front())) {
      if (!ends(routine.steps.at(next).instruction) && found.insert(next).second) pending.push_back(next);
    }
  }
  return found;
}

}  // namespace

// Follows one value through registers and the frame.
class Polling::Walk {
 public:
  Walk(Polling& polling, const Load& load, std::vector<Address> callers)
      : polling_(polling), load_(load), callers_(std::move(callers)) {}

  Use follow() {
    constexpr std::size_t most_steps = 400;
    const isa::Instruction& first = polling_.routine_at(load_.pc)->steps.at(load_.pc).instruction;
    go_on({load_.pc, 0, isa::written_registers(first), {}});
    for (; !pending_.empty() && seen_.size() < most_steps; pending_.pop_front()) step(pending_.front());
    return use_;
  }

 private:
  struct State {
    Address pc{};
    std::size_t returns = 0;         // how many callers up it is
    isa::RegisterSet registers = 0;  // that hold the value, or one made from it
    std::set<SignedWord> slots;      // likewise, by their offsets from sp

    auto operator<=>(const State&) const = default;
  };

  void go_on(State state) {
    const isa::Routine* routine = polling_.routine_at(state.pc);
    if (!routine || (state.registers == 0 && state.slots.empty())) return;
    for (const Address next : routine->graph.successors(state.pc)) {
      state.pc = next;
      if (seen_.insert(state).second) pending_.push_back(state);
    }
  }

  void step(State state) {
    const isa::Routine* routine = polling_.routine_at(state.pc);
    if (!routine) return;
    const isa::Instruction& i = routine->steps.at(state.pc).instruction;
    const isa::Effect effect = effect_of(i);
    const bool reads_it = (effect.reads & state.registers) != 0;
    const Flow flow = isa::row(i.op).flow;

    if (flow == Flow::leave) {
      if ((state.registers & 1) != 0 && state.returns < callers_.size())
        go_on({callers_[state.returns], state.returns + 1, 1, {}});
      return;
    }
    use_.decides |=
        reads_it && (flow == Flow::branch || flow == Flow::table_jump || i.op == Op::eet || i.op == Op::eef);
    use_.is_ranked |= reads_it && (i.op == Op::lss || i.op == Op::lsu);
    if (is_call(i.op)) {
      // The result may be made from an argument, as in `while (!is_ready(status))`.
      const bool is_argument = (state.registers & isa::register_range(0, 3)) != 0;
      state.registers = (state.registers & isa::xcore_abi.preserved) | (is_argument && !load_.scans ? 1 : 0);
    } else if (effect.access) {
      move(state, *effect.access);
    } else if (reads_it && !(load_.scans && accumulates(i.op))) {
      state.registers |= effect.writes;
    } else if (!polling_.program_.code()->is_held_back(state.pc)) {
      state.registers &= ~effect.writes;
    }
    go_on(std::move(state));
  }

  void move(State& state, const isa::MemoryAccess& access) {
    for (SignedWord offset = 0; const unsigned reg : access.registers) {
      const SignedWord slot = (access.address ? access.address->offset : 0) + std::exchange(offset, 4);
      if (reg == isa::no_register) continue;
      const bool holds_it = isa::contains(state.registers, reg);
      if (!access.is_store) {
        state.registers &= ~isa::register_bit(reg);
        if (is_in_frame(access) && state.slots.contains(slot)) state.registers |= isa::register_bit(reg);
      } else if (!is_in_frame(access)) {
        use_.is_stored |= holds_it;
      } else if (holds_it) {
        state.slots.insert(slot);
      } else {
        state.slots.erase(slot);
      }
    }
  }

  // To test the sum of an array is not to wait for one of its elements.
  static bool accumulates(Op op) {
    return op == Op::add || op == Op::xor_ || op == Op::mul || isa::row(op).registers > 3 || op == Op::crc32;
  }

  Polling& polling_;
  const Load& load_;
  std::vector<Address> callers_;
  std::set<State> seen_;
  std::deque<State> pending_;
  Use use_;
};

// Null unless the routine has an instruction at `pc`.
const isa::Routine* Polling::routine_at(Address pc) {
  const auto function = program_.function_start(pc);
  if (!function) return nullptr;
  for (const Address entry : {*function, pc}) {
    const auto [known, is_new] = routines_.try_emplace(entry);
    if (is_new) known->second = isa::walk_routine(*program_.code(), entry);
    if (known->second.steps.contains(pc)) return &known->second;
  }
  return nullptr;
}

// A compiler may test a flag once before its loop, and a recursive lock tests its owner before it waits. So
// it is enough that a loop or an input lies ahead.
bool Polling::may_wait_after(Address pc) {
  const isa::Routine* routine = routine_at(pc);
  if (!routine) return false;
  std::set<Address> earlier;
  for (const Address step : routine->graph.reverse_postorder(pc)) {
    earlier.insert(step);
    const auto goes_back = [&](Address next) { return earlier.contains(next); };
    if (routine->steps.at(step).instruction.op == Op::in ||
        std::ranges::any_of(routine->graph.successors(step), goes_back))
      return true;
  }
  return false;
}

// Whether the load is in a short loop that does nothing else.
bool Polling::spins(Address pc) {
  const auto does_work = [](const isa::Instruction& i) {
    const auto access = effect_of(i).access;
    return is_call(i.op) || (access && access->is_store);
  };
  return near(*routine_at(pc), pc, 24, does_work).contains(pc);
}

bool Polling::is_volatile(Address pc) const {
  const auto entry = program_.function_start(pc);
  const isa::VariableMap::Function* function = entry ? program_.variables().function(*entry) : nullptr;
  // Assembly does not say what is volatile, so assume that it is. But C never gives these two volatile data.
  if (!function) return program_.function_name(pc) != "memset" && program_.function_name(pc) != "memcpy";
  const std::vector<Word>& lines = function->volatile_lines;
  const auto source = program_.line_at(pc);
  return !lines.empty() && (lines.front() == 0 || !source || std::ranges::count(lines, source->line) != 0);
}

const Polling::Use& Polling::use_of(const Load& load) {
  constexpr std::size_t most_kept = 1 << 16;
  if (const auto known = uses_.find(load); known != uses_.end()) return known->second;
  if (uses_.size() == most_kept) uses_.clear();
  // What cannot be read is given the benefit of the doubt.
  if (program_.isa_at(load.pc) != isa::Isa::xcore || !routine_at(load.pc))
    return uses_[load] = {.is_poll = true};

  // What the start-up code does with the result of `main` is no poll.
  std::vector<Address> callers = history_.sites(load.path);
  Address callee = load.pc;
  callers.erase(std::ranges::find_if(callers,
                                     [&](Address site) {
                                       return program_.function_name(std::exchange(callee, site)) == "main";
                                     }),
                callers.end());

  Use use = Walk(*this, load, callers).follow();
  const auto may_wait = [&](Address pc) { return may_wait_after(pc); };
  use.is_poll =
      use.decides && (is_volatile(load.pc) ? may_wait(load.pc) || std::ranges::any_of(callers, may_wait)
                                           : !load.scans && spins(load.pc));
  return uses_[load] = use;
}

bool Polling::leads_to_poll(Address store, CallPath path) {
  const isa::Routine* routine = routine_at(store);
  if (!routine) return false;
  const auto is_poll = [&](Address pc) {
    const auto access = effect_of(routine->steps.at(pc).instruction).access;
    return access && !access->is_store && !is_in_frame(*access) && use_of({pc, path}).is_poll;
  };
  return std::ranges::any_of(
      near(*routine, store, 24, [](const isa::Instruction& i) { return is_call(i.op); }), is_poll);
}

}  // namespace sim
