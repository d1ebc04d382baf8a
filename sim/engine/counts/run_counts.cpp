#include "sim/engine/counts/run_counts.hpp"

#include <algorithm>

#include "sim/engine/jit/backend.hpp"

namespace sim {
namespace {

constexpr Word value_mask = (1U << 28) - 1;

Word kind_of(Word step) { return step & ~value_mask; }
Word value_of(Word step) { return step & value_mask; }

}  // namespace

RunCounts::RunCounts(SlotCounts& counts, Address ram_base, unsigned max_slots)
    : counts_(counts), base_(ram_base) {
  for (unsigned thread = 0; thread < max_threads; ++thread)
    runs_[thread] = {thread, std::make_unique_for_overwrite<Sums::Key[]>(max_slots)};
}

// Code is compiled in the middle of a run, whose counters then move.
Word RunCounts::add_block(const std::vector<BlockCounts::Counted>& slots) {
  const Word first = counts_.blocks_.add_block(slots);
  cursor_.counters = counts_.blocks_.counters(running_->thread, running_->period);
  return first;
}

BlockCounts::Counted RunCounts::counted(Address pc, unsigned size, const isa::Instruction& i,
                                        bool dual_issue) {
  const isa::Flow flow = isa::row(i.op).flow;
  if (flow != isa::Flow::call && flow != isa::Flow::jump) return {pc, size};
  return {pc, size, transfer_of(i.op), isa::offset_target(pc, i, dual_issue)};
}

bool RunCounts::must_list_jumps(Address pc, const isa::Instruction& i, bool dual_issue) const {
  const isa::Flow flow = isa::row(i.op).flow;
  if (flow != isa::Flow::branch) return flow == isa::Flow::indirect_call || flow == isa::Flow::indirect_jump;
  const Address target = isa::offset_target(pc, i, dual_issue);
  return transfer_of(i, pc, target) != Transfer::neither && counts_.is_tail_call_(pc, target);
}

void RunCounts::begin(unsigned thread, const UndoLog& log, unsigned budget, Cycle first, unsigned period) {
  close(thread);
  Run& run = runs_[thread];
  run.log = &log;
  run.period = period;
  run.pace = {0, period, first};
  start(run, budget);
}

// What has been charged for slots that did not keep to the period stands, since those slots have passed.
void RunCounts::begin_again(unsigned thread, unsigned budget) {
  Run& run = runs_[thread];
  start(run, budget);
  constexpr std::uint64_t minus_one = ~std::uint64_t{0};
  add_along(run.log->entries(), run, cursor_.counters, minus_one, {minus_one, minus_one * run.period});
}

// Adds the amount to one of the tables of `BlockCounts`, for each compiled slot on a part of the path, and
// the sum to each of the others.
inline void RunCounts::add_along(std::span<const UndoLog::Entry> path, const Run& run, std::uint64_t* table,
                                 std::uint64_t amount, Sums::Sum for_one_slot) {
  for (const UndoLog::Entry& entry : path) {
    if (!entry.is_note()) continue;
    if (const Word kind = kind_of(entry.word); kind == entered_block) [[likely]] {
      table[value_of(entry.word)] += amount;
    } else if (kind == stopped_block) {
      table[value_of(entry.word)] -= amount;
    } else {
      Sums::Sum& sum = sum_of(run, entry.word);
      if (kind == instruction) sum.times += for_one_slot.times;
      sum.cycles += for_one_slot.cycles;
    }
  }
}

inline void RunCounts::start(Run& run, unsigned budget) {
  running_ = &run;
  run.budget = budget;
  run.place = {.next = run.log->entries().data()};
  cursor_ = {counts_.blocks_.counters(run.thread, run.period), run.jumps.get()};
}

inline Sums::Sum& RunCounts::sum_of(const Run& run, Word step) {
  return counts_.slots_[run.thread][{raw(base_) + (value_of(step) & ~1U), 2U << step % 2}];
}

inline void RunCounts::add_step(Step kind, Address pc, unsigned size, unsigned left, UndoLog& log) {
  log.note(kind | (pc - base_) | size / 4, left << Activation::slot_shift);
  Sums::Sum& sum = counts_.slots_[running_->thread][{raw(pc), size}];
  sum.times += kind == instruction;
  sum.cycles += running_->period;
}

void RunCounts::add_fetch_no_op(Address pc, unsigned size, unsigned left, UndoLog& log) {
  add_step(fetch_no_op, pc, size, left, log);
}

void RunCounts::add_instruction(Address pc, const isa::Instruction& i, Address next_pc, unsigned left,
                                UndoLog& log) {
  add_step(instruction, pc, i.size, left, log);
  if (const Transfer transfer = transfer_of(i, pc, next_pc); transfer != Transfer::neither)
    *cursor_.jumps_end++ = SlotCounts::jump_key(pc, next_pc, transfer);
}

void RunCounts::set_pace(Run& run, Pace pace) {
  charge_until(run, pace.first);
  run.pace = pace;
}

void RunCounts::close(Run& run) {
  charge_until(run, run.slots);
  run.slots = 0;
  for (const Sums::Key jump : std::span(run.jumps.get(), run.jumps_end)) {
    if (jump.detail != 0) ++counts_.jumps_[run.thread][jump].times;
  }
}

// The slots before `end` have passed, and the last of them did so at the run's latest pace.
inline void RunCounts::charge_until(Run& run, unsigned end) {
  const Pace& pace = run.pace;
  if (end == pace.first) return;
  SlotCounts::Progress& progress = counts_.progress_[run.thread];
  if (const std::uint64_t cycles = progress.pass(pace.cycle); cycles != run.period)
    charge(run, pace.first, pace.first + 1, cycles - run.period);
  if (pace.period != run.period && pace.first + 1 != end)
    charge(run, pace.first + 1, end, std::uint64_t{pace.period} - run.period);
  progress.since = pace.cycle_of(end - 1) + 1;
}

// Gives each of those slots that many more cycles.
void RunCounts::charge(Run& run, unsigned begin, unsigned end, std::uint64_t cycles) {
  std::uint64_t* const table = counts_.blocks_.extra_cycles(run.thread);
  const Place first = find_slot(run, begin), last = find_slot(run, end - 1);
  if (kind_of(first.step->word) == entered_block) {
    table[value_of(first.step->word) + (begin - first.begin)] += cycles;
  } else {
    sum_of(run, first.step->word).cycles += cycles;
  }
  add_along({first.step + 1, last.step + 1}, run, table, cycles, {.cycles = cycles});
  if (kind_of(last.step->word) == entered_block)
    table[value_of(last.step->word) + (end - last.begin)] -= cycles;
}

// Slots are looked for in order. A step lasts until the next begins, so one that stopped a block has no
// slots.
inline RunCounts::Place RunCounts::find_slot(Run& run, unsigned slot) {
  using Entry = UndoLog::Entry;
  const Entry* const end = run.log->end();
  const auto step_from = [end](const Entry* entry) {
    while (entry != end && !entry->is_note()) ++entry;
    return entry;
  };
  const auto first_slot_of = [&](const Entry* step) {
    return step == end ? run.slots : run.budget - (step->old >> Activation::slot_shift);
  };

  constexpr unsigned near = 64;  // slots, within which a walk is quicker than a binary search
  Place& place = run.place;
  if (slot >= place.end + near) {
    const auto is_reached = [&](const Entry& entry) { return first_slot_of(step_from(&entry)) <= slot; };
    place.next = std::partition_point(place.next, end, is_reached) - 1;
  }
  while (place.end <= slot) {
    const Entry *const step = step_from(place.next), *const next = step_from(step + 1);
    place = {step, next, first_slot_of(step), first_slot_of(next)};
  }
  return place;
}

}  // namespace sim
