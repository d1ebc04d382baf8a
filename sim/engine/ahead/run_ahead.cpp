#include "sim/engine/ahead/run_ahead.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "sim/core/waiting.hpp"

namespace sim {
namespace {

// A shorter run costs more to set up than it saves.
constexpr unsigned worthwhile_slots = 8;
constexpr unsigned min_budget = 32;

}  // namespace

RunAhead::RunAhead(Tile& tile, bool compiles)
    : schedule(tile.threads, tile.pipeline, tile.now),
      tile_(tile),
      ownership_(tile.memory.size() / 4),
      code_(tile.memory.size()),
      compiler_(tile, code_, compiles) {
  for (unsigned thread = 0; thread < max_threads; ++thread)
    runs_.push_back(
        {UndoLog(tile.memory, max_slots), {tile.threads[thread], tile.memory, ownership_.rights_of(thread)}});
}

void RunAhead::follow(Follower* follower) {
  if (follower == (trail_ ? &trail_->follower() : nullptr)) return;
  trail_.reset();
  if (follower != nullptr) trail_.emplace(tile_, *follower, 2 * max_slots * max_threads);
  compiler_.set_trail(trail());
}

void RunAhead::count(SlotCounts& counts) {
  counts_ = std::make_unique<RunCounts>(counts, base_, max_slots);
  compiler_.set_counts(counts_.get());
  schedule.report_to(counts_.get());
}

// After a run that was too short to be worth its cost, the thread stays in the present for a while. A
// critical section makes several such runs in a row, so the back-off grows only slowly at first.
void RunAhead::update_back_off(Run& run, unsigned useful_slots) {
  constexpr unsigned failures_to_double = 8, max_failures = 8 * failures_to_double;
  run.failures = useful_slots >= worthwhile_slots ? 0 : std::min(run.failures + 1, max_failures);
  run.back_off = run.failures == 0 ? 0 : 1U << run.failures / failures_to_double;
}

// A store to the guard word needs the present only when sp is down there too, so a run may do either but not
// both. The word is often the last of the program's data, and a thread that writes it may go on doing so.
[[gnu::noinline]] void RunAhead::keep_off_guard(const Thread& t, StackBounds& bounds) {
  if (Address{t.r[Context::sp]} <= bounds.guard) {
    ownership_.make_read_only((bounds.guard - base_) / 4);
  } else {
    bounds.lowest_sp = std::max(bounds.lowest_sp, bounds.guard + 1);
  }
}

[[gnu::flatten]] void RunAhead::run(Thread& t) {
  Run& run = runs_[t.number];
  if (run.back_off != 0) {
    --run.back_off;
    return;
  }
  // A thread in a long computation uses all that it is given, so it gets more each time.
  if (run.slots == run.budget) run.budget = std::min(2 * run.budget, max_slots);
  unsigned budget = run.budget;
  // One that computes with a timer interrupt enabled would only be rewound if it went past the deadline.
  if (t.takes_events()) [[unlikely]] {
    budget = std::min<std::uint64_t>(budget, (next_event_at(tile_, t) - tile_.now) / tile_.pipeline.depth());
    if (budget == 0) return;
    listening_ |= 1U << t.number;
  }
  if (counts_) [[unlikely]] {
    const unsigned period = schedule.likely_period();
    counts_->begin(t.number, run.log, budget, tile_.now - 1 + period, period);
  }
  const unsigned slots = begin_run(t, run, budget);
  schedule.owe(t.number, slots);
  // A thread that keeps being rewound is not excused by how far it gets first.
  if (slots == 0) {
    update_back_off(run, 0);
  } else if (run.budget > min_budget) {
    run.failures = 0;
  }
}

unsigned RunAhead::run_privately(Thread& t, const Stride& stride) {
  Run& run = runs_[t.number];
  if (!tile_.memory.contains(t.pc)) return run.slots = 0;
  if (counts_) counts_->begin(t.number, run.log, stride.slots, stride.first, stride.period);
  return begin_run(t, run, stride.slots);
}

inline unsigned RunAhead::begin_run(Thread& t, Run& run, unsigned budget) {
  run.bounds = t.stack;
  if (const Word guard = (t.stack.guard - base_) / 4;
      2 * guard < halfwords_ && (run.entrance.rights()[guard] & Ownership::write) != 0) [[unlikely]] {
    keep_off_guard(t, run.bounds);
  }
  run.checkpoint = t;
  if (tile_.chip.vector_unit) run.vector = t.vector;
  run.log.clear();
  run.slots = advance(t, run, budget);
  if (counts_) counts_->end(run.slots);
  // The slot that brings the thread to a breakpoint posts a notice, so it must wait for the present.
  if (tile_.awaits(t.pc) && run.slots != 0) [[unlikely]] {
    Mark* const marks_end = trail_ ? trail_->end() : nullptr;
    run.slots = repeat(t, run.slots - 1);
    if (trail_) trail_->set_end(marks_end);
  }
  return run.slots;
}

// Undoes the whole run, and repeats its first slots. The thread still owns all that the run touched, so the
// repeat sees the same values.
[[gnu::noinline]] unsigned RunAhead::repeat(Thread& t, unsigned slots) {
  Run& run = runs_[t.number];
  if (counts_) counts_->begin_again(t.number, slots);
  run.log.undo();
  static_cast<Context&>(t) = run.checkpoint;
  if (tile_.chip.vector_unit) t.vector = run.vector;
  const unsigned used = advance(t, run, slots);
  if (counts_) counts_->end(used);
  return used;
}

void RunAhead::rewind(Thread& t) {
  Run& run = runs_[t.number];
  const unsigned paid = run.slots - schedule.owed(t.number);
  repeat(t, paid);
  schedule.cancel_debt(t.number);
  run.slots = 0;

  run.budget = std::max({min_budget, paid, run.budget / 2});
  update_back_off(run, paid);
}

void RunAhead::rewind(unsigned threads) {
  for (; threads != 0; threads &= threads - 1) {
    const unsigned thread = std::countr_zero(threads);
    if (schedule.is_ahead(thread)) rewind(tile_.threads[thread]);
  }
}

Cycle RunAhead::rewind_listeners() {
  Cycle first = never;
  for (unsigned rest = std::exchange(listening_, 0); rest != 0; rest &= rest - 1) {
    Thread& t = tile_.threads[std::countr_zero(rest)];
    if (!schedule.is_ahead(t.number)) continue;
    if (const Cycle due = next_event_at(tile_, t); due == tile_.now) {
      rewind(t);
    } else {
      first = std::min(first, due);
      listening_ |= 1U << t.number;
    }
  }
  return first;
}

bool RunAhead::any_ahead(unsigned threads) const {
  for (; threads != 0; threads &= threads - 1) {
    if (schedule.is_ahead(std::countr_zero(threads))) return true;
  }
  return false;
}

// In the present a thread can have any word. Whoever has run ahead through it is rewound first.
void RunAhead::take(unsigned thread, Word word, Ownership::Right wanted) {
  rewind(ownership_.conflicting_threads(thread, word, wanted));
  if (wanted == Ownership::write && code_.is_code(word)) forget_code(word);
  ownership_.grant(thread, word, wanted);
}

// While it runs ahead, a thread can have a word only if no other thread need be rewound. A store to the guard
// word may need a notice, and one to code drops what was decoded there, so both wait for the present.
bool RunAhead::take_early(const Thread& t, Word word, Ownership::Right wanted) {
  const bool is_guard = tile_.memory.base() + 4 * word == t.stack.guard;
  if (wanted == Ownership::write && (is_guard || code_.is_code(word))) return false;
  if (any_ahead(ownership_.conflicting_threads(t.number, word, wanted))) return false;
  ownership_.grant(t.number, word, wanted);
  return true;
}

// The instruction may be long, so the word after a halfword at 2 mod 4 counts too.
unsigned RunAhead::writers_of_code_at(Address pc) const {
  const Word offset = pc - tile_.memory.base();
  return ownership_.writer(offset / 4) | ownership_.writer(std::min(offset + 2, tile_.memory.size() - 1) / 4);
}

// Code is read by every thread, so nobody may write it early.
const Decoded& RunAhead::decode(Address pc) {
  rewind(writers_of_code_at(pc));
  const Decoded fresh = decode_at(tile_, pc);
  if (fresh.is_missing) return elsewhere_ = fresh;
  const Word offset = pc - tile_.memory.base();
  ownership_.make_read_only(offset / 4);
  ownership_.make_read_only((offset + fresh.instruction.size - 1) / 4);
  code_.remember(offset, fresh);
  return code_.at(offset);
}

[[gnu::noinline]] Bundle RunAhead::bundle(Address pc) {
  if (!tile_.memory.admits<Word>(pc)) return decode_bundle_at(tile_, pc);
  const Word offset = pc - tile_.memory.base();
  if (!code_.bundle_at(offset).is_known) {
    rewind(writers_of_code_at(pc));
    ownership_.make_read_only(offset / 4);
    code_.remember(offset, decode_bundle_at(tile_, pc));
  }
  return code_.bundle_at(offset);
}

// Code that somebody may be writing can be decoded only in the present.
bool RunAhead::may_decode_early(const Decoded& cached, Address pc) const {
  return !cached.is_known && tile_.memory.contains(pc) && writers_of_code_at(pc) == 0;
}

// These decode what a thread has come to while it runs ahead, and say whether it can go on.
bool RunAhead::decode_early(const Decoded& cached, Address pc) {
  return may_decode_early(cached, pc) && decode(pc).can_run_ahead();
}

bool RunAhead::decode_early(const Bundle& cached, Address pc) {
  return may_decode_early(cached, pc) && bundle(pc).can_run_ahead();
}

void RunAhead::forget_code(Word word) {
  rewind_all();
  code_.forget(word);
  compiler_.forget(word);
}

void RunAhead::forget_touched_code() {
  for (const auto range : tile_.memory.take_touched()) {
    for (Word word = (range.begin - tile_.memory.base()) / 4; 4 * word < range.end - tile_.memory.base();
         ++word) {
      if (code_.is_code(word)) forget_code(word);
    }
  }
}

void RunAhead::forget_code_unlike(const Memory& coming) {
  for (Word word = 0; word < tile_.memory.size() / 4; ++word) {
    const Address address = tile_.memory.base() + 4 * word;
    if (code_.is_code(word) && coming.word(address) != tile_.memory.word(address)) forget_code(word);
  }
}

// Uses exactly the budget, unless it comes to something that must wait for the present. Returns the slots
// used.
inline unsigned RunAhead::advance(Thread& t, Run& run, unsigned budget) {
  // Most runs are one stretch of host code, which ends at a shared instruction.
  unsigned used = 0;
  if (!trail_ && compiler_.has_host_code_for(t)) [[likely]] {
    used = compiler_.run_host_code(t, run.entrance, run.bounds, run.log, budget);
    if (must_stop(t)) return used;
  }
  return used + advance_by_turns(t, run, budget - used);
}

// The compiler and the interpreter take turns.
[[gnu::noinline]] unsigned RunAhead::advance_by_turns(Thread& t, Run& run, unsigned budget) {
  unsigned left = budget;
  if (trail_) trail_->begin_run(t);
  const auto interpret_in_its_mode = [&] {
    if (!tile_.chip.dual_issue) return interpret<Issue::always_single>(t, left);
    return t.dual_issue ? interpret<Issue::dual>(t, left) : interpret<Issue::single>(t, left);
  };
  do {
    if (compiler_.is_ready_for(t)) {
      left -= compiler_.run(t, run.entrance, run.bounds, run.log, left);
      if (must_stop(t)) break;
    }
  } while (interpret_in_its_mode());
  return budget - left;
}

}  // namespace sim
