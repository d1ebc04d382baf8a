// The first tier of running ahead: the shared semantics, applied to decoded instructions until one of them
// needs the present.
#include <cstring>

#include "sim/core/issue.hpp"
#include "sim/engine/run_ahead.hpp"

namespace sim {

// RAM as a thread sees it from the future. It refuses a word that the thread cannot own, and logs each store.
class RunAhead::EarlyRam {
 public:
  EarlyRam(RunAhead& owner, const Thread& thread)
      : log_end(owner.runs_[thread.number].log_end),
        owner_(owner),
        thread_(thread),
        rights_(owner.ownership_.rights_of(thread.number)),
        bytes_(owner.tile_.memory.data()),
        base_(owner.tile_.memory.base()),
        size_(owner.tile_.memory.size()) {}

  Undo* log_end;

  template <typename T>
  bool admits(Address address) const {
    return address - base_ < size_ && raw(address) % sizeof(T) == 0;
  }

  template <typename T>
  [[gnu::always_inline]] bool load(Address address, T& value) {
    if (!owns<T>(address, Ownership::read)) return false;
    std::memcpy(&value, bytes_ + (address - base_), sizeof(T));
    return true;
  }

  template <typename T>
  [[gnu::always_inline]] bool store(Address address, T value) {
    if (!owns<T>(address, Ownership::write)) return false;
    for (Word i = 0; i < words_in<T>; ++i, ++log_end) {
      log_end->word = (address - base_) / 4 + i;
      std::memcpy(&log_end->old, bytes_ + 4 * log_end->word, 4);
    }
    std::memcpy(bytes_ + (address - base_), &value, sizeof(T));
    return true;
  }

 private:
  template <typename T>
  static constexpr Word words_in = (sizeof(T) + 3) / 4;

  template <typename T>
  [[gnu::always_inline]] bool owns(Address address, Ownership::Right wanted) {
    if (!admits<T>(address)) return false;
    for (Word i = 0; i < words_in<T>; ++i) {
      const Word word = (address - base_) / 4 + i;
      if ((rights_[word] & wanted) == 0 && !owner_.take_early(thread_, word, wanted)) [[unlikely]] {
        return false;
      }
    }
    return true;
  }

  RunAhead& owner_;
  const Thread& thread_;
  const std::uint8_t* rights_;
  std::uint8_t* bytes_;
  Address base_;
  Word size_;
};

// Takes its slots from the budget. Returns true if it stopped only to offer a branch target to the compiler.
bool RunAhead::interpret(Thread& t, unsigned& budget) {
  EarlyRam ram(*this, t);
  const Address base = tile_.memory.base();
  const unsigned buffer_words = tile_.chip.buffer_words;
  const bool compiles = compiler_.has_value();
  unsigned left = budget;
  bool offers = false;
  for (; left != 0 && !offers; --left) {
    const Decoded& decoded = code_.at(t.pc - base);
    if (!decoded.can_run_ahead()) [[unlikely]] {
      // Code that somebody may be writing can be decoded only in the present.
      const bool is_new = decoded.kind == Decoded::Kind::unknown && tile_.memory.contains(t.pc);
      if (!is_new || writers_of_code_at(t.pc) != 0 || !decode(t.pc).can_run_ahead()) break;
    }
    if (t.buffered < decoded.words_needed) {
      ++t.buffered;
      ++t.fetch_no_ops;
      continue;
    }

    const Word old_sp = t.r[Context::sp], old_lr = t.r[Context::lr];
    const Undo* const old_log_end = ram.log_end;
    const Outcome outcome = execute_private(decoded.instruction.op, decoded.instruction, t, ram);
    if (!outcome.completed()) break;
    if (t.r[Context::sp] != old_sp && !t.stack.admits(Address{t.r[Context::sp]})) [[unlikely]] {
      // The notice belongs in the instruction's own slot. All else that it can have changed is lr or one
      // word.
      t.r[Context::sp] = old_sp;
      t.r[Context::lr] = old_lr;
      ram.log_end = undo(old_log_end, ram.log_end);
      break;
    }
    retire(t, decoded, outcome, buffer_words);
    offers = compiles && outcome.kind == Outcome::Kind::jump;
  }
  runs_[t.number].log_end = ram.log_end;
  budget = left;
  return offers;
}

}  // namespace sim
