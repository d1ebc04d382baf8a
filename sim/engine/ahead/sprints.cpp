#include "sim/engine/ahead/sprints.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/ahead/rotation.hpp"

namespace sim {
namespace {

constexpr unsigned worthwhile_slots = 200, max_failures = 12;

}  // namespace

unsigned Sprints::Runner::slots_before(Cycle end) const {
  return end <= stride.first ? 0 : (end - stride.first - 1) / stride.period + 1;
}

bool Sprints::run(Cycle until) {
  const std::optional<Rotation> rotation = Rotation::find(tile_, until);
  if (!rotation) return back_off();
  runners_.clear();
  for (const Stride& stride : rotation->strides()) runners_.push_back({stride});

  const Follower::Limits limits = ahead_.trail()->follower().begin_sprint(tile_, continues_);
  const std::uint64_t slots = std::min(limits.slots, std::uint64_t{rounds_} * runners_.size());
  const Stride& first_left_out = runners_[slots % runners_.size()].stride;
  const Cycle wanted = std::min(
      {rotation->end(), limits.end, first_left_out.first + slots / runners_.size() * first_left_out.period});
  if (wanted <= runners_.front().stride.first) return back_off();

  const Cycle end = show_marks(run_threads(wanted));
  const std::uint64_t passed = finish(end);
  rotation->pass(tile_, passed);
  continues_ = true;
  if (passed >= worthwhile_slots) failures_ = 0;
  if (end == wanted) {
    rounds_ = std::min(2 * rounds_, RunAhead::max_slots);
  } else {
    rounds_ = std::max(rounds_ / 2, min_rounds);
    back_off();
  }
  return passed != 0;
}

bool Sprints::back_off() {
  back_off_ = 1U << failures_;
  failures_ = std::min(failures_ + 1, max_failures);
  return false;
}

// These two return where the sprint must end.
Cycle Sprints::run_threads(Cycle end) {
  Trail& trail = *ahead_.trail();
  trail.clear();
  for (Runner& runner : runners_) {
    Stride& stride = runner.stride;
    Thread& t = tile_.threads[stride.thread];
    const Mark* const first_mark = trail.end();
    runner.fetch_no_ops_before = t.fetch_no_ops;
    stride.slots = runner.slots_before(end);
    const unsigned used = ahead_.run_privately(t, stride);
    runner.marks = {first_mark, trail.end()};
    end = std::min(end, stride.first + std::uint64_t{used} * stride.period);
    ahead_.schedule.owe(t.number, used);
  }
  return end;
}

Cycle Sprints::show_marks(Cycle end) {
  for (;;) {
    // The thread with the earliest mark has the follower to itself until another thread's is due.
    Runner* earliest = nullptr;
    Cycle its_turn = end, next_turn = end;
    for (Runner& runner : runners_) {
      const Cycle cycle = runner.marks.empty() ? never : runner.stride.cycle_of(runner.marks.front());
      next_turn = std::min(next_turn, std::max(cycle, its_turn));
      if (cycle < its_turn) earliest = &runner, its_turn = cycle;
    }
    if (earliest == nullptr) return end;

    const auto& [stride, marks, unused] = *earliest;
    const auto is_later = [&stride = stride, next_turn](const Mark& mark) {
      return stride.cycle_of(mark) >= next_turn;
    };
    const std::size_t due =
        is_later(marks.back()) ? std::ranges::find_if(marks, is_later) - marks.begin() : marks.size();
    const std::size_t taken = ahead_.trail()->follower().follow(stride, marks.first(due));
    if (taken < due) return stride.cycle_of(marks[taken]);
    earliest->marks = marks.subspan(due);
  }
}

// Returns the slots that have passed.
std::uint64_t Sprints::finish(Cycle end) {
  std::uint64_t passed = 0;
  for (Runner& runner : runners_) {
    passed += runner.stride.slots = runner.slots_before(end);
    const unsigned thread = runner.stride.thread;
    ahead_.schedule.owe(thread, ahead_.schedule.owed(thread) - runner.stride.slots);
  }
  ahead_.trail()->clear();
  ahead_.rewind_all();

  for (const auto& [stride, marks, fetch_no_ops_before] : runners_) {
    if (stride.slots != 0)
      ahead_.trail()->follower().end_sprint(stride,
                                            tile_.threads[stride.thread].fetch_no_ops - fetch_no_ops_before);
  }
  return passed;
}

}  // namespace sim
