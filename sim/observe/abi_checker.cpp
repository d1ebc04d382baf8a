#include "sim/observe/abi_checker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isa/xcore/bundle.hpp"
#include "isa/xcore/print.hpp"
#include "isa/xcore/table.hpp"
#include "sim/observe/sp_move.hpp"

namespace sim {
namespace {

constexpr std::array<unsigned, 8> preserved{4, 5, 6, 7, 8, 9, 10, Context::sp};
constexpr std::size_t most_calls = 1 << 16;  // a thread forgets any that are older
constexpr std::size_t most_searched = 64;

// XMOS's start-up code keeps to conventions of its own. It has no lines, though `_init` holds code that does.
bool is_vendor_start_up(const Program& program, const AbiViolation& violation) {
  const bool is_users =
      program.line_at(violation.function) && program.function_name(violation.function) != "_init";
  return program.is_from_vendor() && !is_users && !program.line_at(violation.call);
}

}  // namespace

std::optional<AbiViolation> AbiChecker::check(const Slot& slot) {
  if (slot.kind != Slot::Kind::instruction) return std::nullopt;
  const Thread& t = tile_.tile().threads[slot.thread];
  std::deque<Call>& calls = calls_[slot.thread];
  switch (isa::row(slot.instruction.op).flow) {
    case isa::Flow::call:
    case isa::Flow::indirect_call:
      if (calls.size() == most_calls) calls.pop_front();
      calls.push_back({slot.pc, t.pc, t.r});
      return std::nullopt;
    case isa::Flow::leave:
    case isa::Flow::indirect_jump: return check_return(slot, t);
    default: break;
  }
  if (t.r[Context::sp] != slot.before[Context::sp] && classify_sp_move(tile_, slot.pc) == SpMove::jump) {
    for (auto call = calls.rbegin(); call != calls.rend() && !call->is_crossed; ++call)
      call->is_crossed = true;
  }
  return std::nullopt;
}

std::optional<AbiViolation> AbiChecker::check_return(const Slot& slot, const Thread& t) {
  std::deque<Call>& calls = calls_[slot.thread];
  const auto returns_from = [&](const Call& call) {
    const bool is_innermost = &call == &calls.back() && !call.is_crossed;
    return isa::return_address(call.registers[Context::lr]) == t.pc &&
           (is_innermost || call.registers[Context::sp] == t.r[Context::sp]);
  };
  const auto end = calls.rbegin() + static_cast<std::ptrdiff_t>(std::min(calls.size(), most_searched));
  const auto call = std::find_if(calls.rbegin(), end, returns_from);
  if (call == end) return std::nullopt;

  AbiViolation violation{slot.thread, slot.cycle, call->target, call->site, slot.pc};
  for (const unsigned reg : preserved) {
    if (t.r[reg] != call->registers[reg]) violation.changes.push_back({reg, call->registers[reg], t.r[reg]});
  }
  calls.erase(std::prev(call.base()), calls.end());
  if (violation.changes.empty() || is_vendor_start_up(tile_.program(), violation)) return std::nullopt;
  return violation;
}

std::string AbiViolation::text(const TileView& tile) const {
  const Program& program = tile.program();
  std::string text = fmt::format("xsim: calling convention broken on {}, thread {}, cycle {}\n", tile.name(),
                                 thread, raw(cycle));
  for (const auto& [reg, before, after] : changes) {
    text += fmt::format("  {} ({}) returns with {} changed from {:#x} to {:#x}\n",
                        program.function_name(function), program.place(exit), isa::register_name(reg), before,
                        after);
  }
  return text + fmt::format("  its caller, {}, counts on sp and r4 to r10 being preserved\n",
                            program.describe(call));
}

}  // namespace sim
