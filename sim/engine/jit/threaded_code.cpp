#include "sim/engine/jit/threaded_code.hpp"

#include "sim/core/fetch.hpp"
#include "sim/engine/ahead/early_execution.hpp"
#include "sim/engine/ahead/ownership.hpp"
#include "sim/engine/jit/backend.hpp"

namespace sim {
namespace {

// The monitor (sim/core/address_map.hpp): a thread may use only the words that it owns already.
struct OwnedAccess {
  const std::uint8_t* rights;
  UndoLog& log;

  bool may_load(Word word) const { return (rights[word] & Ownership::read) != 0; }
  bool may_store(Word word) const {
    if ((rights[word] & Ownership::write) == 0) return false;
    log.record(word);
    return true;
  }
  static bool may_leave_ram(MemoryUse) { return false; }
};

}  // namespace

struct ThreadedCode::Machine {
  Thread& t;
  AddressMap<OwnedAccess> memory;
  const StackBounds bounds;
  UndoLog& log;
  const DecodeCache& code;
  const CodeLocations locations;
  const Address base;
  const Issue single_issue;
  const Call* gave_up_at = nullptr;
};

namespace {

using Call = ThreadedCode::Call;
using Machine = ThreadedCode::Machine;
using isa::Class;
using isa::Op;

constexpr std::size_t max_calls = 1 << 19;

// The last call of a block. Its location is the one that follows the block.
CodeLocation end_block(const Call* call, Machine&) { return call->location; }

CodeLocation go_on(const Call* call, Machine& m, Outcome outcome) {
  if (outcome.kind == Outcome::Kind::next) return call[1].function(call + 1, m);
  if (outcome.kind == Outcome::Kind::jump)
    return m.locations.at(Address{outcome.data()}, call->buffered_after_jump, m.t.dual_issue);
  m.gave_up_at = call;
  return call->location;
}

template <Op op, Class kind, bool moves_sp = false>
[[gnu::flatten]] CodeLocation run_one(const Call* call, Machine& m) {
  Decoded decoded{call->instruction, kind};
  decoded.instruction.op = op;
  if (kind == Class::branch) m.t.pc = call->pc;
  const Issue issue = m.single_issue == Issue::single ? Issue::single : Issue::always_single;
  // These all move sp by their operand, so the bounds can be tested first, and nothing need be taken back.
  if constexpr (moves_sp) {
    const Address sp{m.t.r[Registers::sp]};
    const Word bytes = 4 * call->instruction.imm;
    if (m.bounds.is_crossed(sp, op == Op::entsp || op == Op::extsp ? sp - bytes : sp + bytes)) [[unlikely]] {
      return go_on(call, m, Outcome::pause());
    }
  }
  auto memory = m.memory;
  return go_on(call, m, execute_early(m.t, decoded, memory, issue));
}

// For what has no function of its own: rare instructions, and dual-issue code.
template <bool dual>
[[gnu::flatten]] CodeLocation run_any(const Call* call, Machine& m) {
  const auto run = [&](const auto& next, Issue issue) {
    return next.moves_sp ? execute_within_bounds(m.t, next, m.memory, issue, m.bounds, m.log)
                         : execute_early(m.t, next, m.memory, issue);
  };
  m.t.pc = call->pc;
  if constexpr (dual) return go_on(call, m, run(m.code.bundle_at(call->pc - m.base), Issue::dual));
  return go_on(call, m, run(m.code.at(call->pc - m.base), m.single_issue));
}

template <Class kind, bool moves_sp, Op... ops>
Call::Function find_among(Op op) {
  Call::Function found = nullptr;
  ((found = op == ops ? run_one<ops, kind, moves_sp> : found), ...);
  return found;
}

// The instructions that compilers use most.
Call::Function function_for(const Decoded& decoded) {
  using enum Op;
  const Op op = decoded.instruction.op;
  Call::Function found = nullptr;
  if (decoded.kind == Class::arithmetic) {
    found = decoded.moves_sp ? find_among<Class::arithmetic, true, extsp, ldawsp>(op)
                             : find_among<Class::arithmetic, false, add, addi, sub, subi, neg, mul, ldc, eq,
                                          eqi, lss, lsu, and_, or_, xor_, not_, shl, shli, shr, shri, ashri,
                                          zexti, mkmski, ldawf, ldawfi, ldawdp, ldawsp>(op);
  } else if (decoded.kind == Class::memory) {
    found = decoded.moves_sp ? find_among<Class::memory, true, entsp>(op)
                             : find_among<Class::memory, false, ldw, ldwi, ldwdp, ldwsp, ldwcp, ld16s, ld8u,
                                          stw, stwi, stwdp, stwsp, st16, st8>(op);
  } else if (decoded.kind == Class::branch) {
    found = decoded.moves_sp ? find_among<Class::branch, true, retsp>(op)
                             : find_among<Class::branch, false, bu, bt, bf, bl, bla>(op);
  }
  return found != nullptr ? found : run_any<false>;
}

}  // namespace

std::vector<Word> ThreadedCode::add(std::span<const Block> region) {
  if (calls_.size() > max_calls) return {};
  const CodeLocations locations(tile_.chip);
  std::vector<Word> entries;
  for (const Block& block : region) {
    entries.push_back(calls_.size());
    for (const Block::Step& step : block.steps) {
      const Address pc = locations.pc(step.location);
      const Call::Function function =
          locations.is_dual(step.location) ? run_any<true> : function_for(code_.at(pc - tile_.memory.base()));
      calls_.push_back({function, step.instruction, pc, step.location,
                        Activation::charge(block.cost) - Activation::charge(step.before),
                        buffered_after_jump(step.fetch), step.number});
    }
    calls_.push_back({.function = end_block, .location = block.following.value_or(CodeLocation{})});
  }
  return entries;
}

CodeLocation ThreadedCode::run(Thread& t, const StackBounds& bounds, const std::uint8_t* rights, UndoLog& log,
                               Word& counter) {
  OwnedAccess monitor{rights, log};
  Machine m{t,
            {tile_.memory, monitor},
            bounds,
            log,
            code_,
            CodeLocations(tile_.chip),
            tile_.memory.base(),
            single_issue_on(tile_.chip)};
  const Call* const calls = calls_.data();
  const Word* const entries = entries_;
  const RunCounts* const counts = counts_;
  CodeLocation location = m.locations.of(t);
  Word left = counter;
  while (const Word entry = entries[raw(location)]) {
    const Call* const first = calls + entry;
    if (as_signed(left - first->cost) < 0) break;
    if (counts != nullptr) counts->enter_block(first->number, left, log);
    left -= first->cost;
    location = first->function(first, m);
    if (m.gave_up_at != nullptr) {
      left += m.gave_up_at->cost;
      if (counts != nullptr) counts->stop_block(m.gave_up_at->number, left, log);
      break;
    }
  }
  counter = left;
  return location;
}

}  // namespace sim
