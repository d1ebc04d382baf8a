// The first tier of running ahead: the core's own cases, applied to decoded instructions until one of them
// needs the present.
#include "sim/core/issue.hpp"
#include "sim/engine/ahead/early_execution.hpp"
#include "sim/engine/ahead/run_ahead.hpp"

namespace sim {

// The monitor (sim/core/address_map.hpp) for a thread that is running ahead. It refuses a word that the
// thread cannot own, and logs each store.
class RunAhead::EarlyAccess {
 public:
  EarlyAccess(RunAhead& ahead, const Thread& thread)
      : ahead_(ahead),
        thread_(thread),
        rights_(ahead.ownership_.rights_of(thread.number)),
        log_(ahead.runs_[thread.number].log) {}

  bool may_load(Word word) { return owns(word, Ownership::read); }
  bool may_store(Word word) {
    if (!owns(word, Ownership::write)) return false;
    log_.record(word);
    return true;
  }
  static bool may_leave_ram(MemoryUse) { return false; }

 private:
  bool owns(Word word, Ownership::Right wanted) {
    if ((rights_[word] & wanted) != 0) [[likely]] {
      return true;
    }
    return ahead_.take_early(thread_, word, wanted);
  }

  RunAhead& ahead_;
  const Thread& thread_;
  const std::uint8_t* rights_;
  UndoLog& log_;
};

namespace {

template <Issue Mode>
const auto& next_in(const DecodeCache& code, Word offset) {
  if constexpr (Mode == Issue::dual) {
    return code.bundle_at(offset);
  } else {
    return code.at(offset);
  }
}

}  // namespace

// Takes its slots from the budget. Returns true if it stopped only to offer a branch target to the compiler,
// or because the issue mode has changed.
template <Issue Mode>
[[gnu::flatten]] bool RunAhead::interpret(Thread& t, unsigned& budget) {
  constexpr bool dual = Mode == Issue::dual;
  Run& run = runs_[t.number];
  EarlyAccess monitor(*this, t);
  AddressMap memory(tile_.memory, monitor);
  const Address base = tile_.memory.base();
  Trail* const trail = this->trail();
  RunCounts* const counts = this->counts();
  unsigned left = budget;
  bool hands_over = false;
  for (; left != 0 && !hands_over; --left) {
    if (dual && raw(t.pc) % 4 != 0) break;  // it will trap
    const auto& decoded = next_in<Mode>(code_, t.pc - base);
    if (!decoded.can_run_ahead()) [[unlikely]] {
      if (!decode_early(decoded, t.pc)) break;
    }
    if (t.buffered < decoded.words_needed) {
      ++t.buffered;
      ++t.fetch_no_ops;
      if (counts != nullptr) counts->add_fetch_no_op(t.pc, decoded.instruction.size, left, run.log);
      continue;
    }

    const Outcome outcome = decoded.moves_sp
                                ? execute_within_bounds(t, decoded, memory, Mode, run.bounds, run.log)
                                : execute_early(t, decoded, memory, Mode);
    if (!outcome.completed()) break;  // a trap, a word that the thread cannot have yet, or sp out of bounds
    const Address pc = t.pc;
    retire(t, decoded, outcome);
    if (counts != nullptr) [[unlikely]] {
      counts->add_instruction(pc, decoded.instruction, t.pc, left, run.log);
    }
    if (trail != nullptr) [[unlikely]] {
      if (const Word note = trail->note_at(pc, dual)) trail->add(note, pc, t, left - 1);
    }
    hands_over =
        outcome.kind == Outcome::Kind::jump || (Mode != Issue::always_single && t.dual_issue != dual);
  }
  budget = left;
  return hands_over;
}

template bool RunAhead::interpret<Issue::always_single>(Thread&, unsigned&);
template bool RunAhead::interpret<Issue::single>(Thread&, unsigned&);
template bool RunAhead::interpret<Issue::dual>(Thread&, unsigned&);

}  // namespace sim
