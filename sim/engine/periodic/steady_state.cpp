#include "sim/engine/periodic/steady_state.hpp"

#include <algorithm>

namespace sim {
namespace {

constexpr unsigned max_slots = 512, max_comparisons = 6;

// Between more private instructions than this, running ahead is quicker than a replay.
constexpr unsigned max_slots_per_resource_slot = 32;

// No rule looks further back than this many cycles, so all times that are older have the same effect.
constexpr unsigned long_ago = 64;

std::vector<Cycle*> times_in(ThreadsAndResources& state) {
  std::vector<Cycle*> times;
  const auto note = [&](Cycle& time) { times.push_back(&time); };
  state.pipeline.visit_times(note);
  for (Thread& t : state.threads) {
    note(t.wait.since);
    note(t.wait.until);
  }
  for (ChannelEnd& end : state.channels.ends) {
    note(end.unblocked_at);
    end.input.visit_times(note);
  }
  for (Cycle& time : state.port_readiness.ready_since) note(time);
  state.dependencies.visit_times(note);
  return times;
}

constexpr std::array<std::uint64_t Thread::*, 3> statistics{&Thread::instructions, &Thread::fetch_no_ops,
                                                            &Thread::paused_cycles};

// A thread that permits its events renews the sample of each of its ports that is ready, without naming it.
Ports::PortSet ports_used(const Tile& tile, const RecordedPeriod& recording) {
  return recording.ports() | (tile.port_readiness.listened & tile.port_readiness.ready);
}

}  // namespace

SteadyState::SteadyState(Tile& tile, SlotCounts* counts)
    : tile_(tile),
      start_(tile),
      start_ports_(tile.ports),
      start_cycle_(tile.now),
      recording_(tile),
      counts_(counts) {
  note_deadlines();
}

bool SteadyState::on_slot(const Tile&, const Slot& slot) {
  if (++slots_ > max_slots || !recording_.add(slot) || tile_.needs_attention()) return false;
  if (counts_ != nullptr) counted_.push_back(CountedSlot::of(tile_, slot));
  note_deadlines();
  if (!is_back_at_start() || slots_ > max_slots_per_resource_slot * recording_.resource_slots()) return true;

  const std::uint64_t period = slot.cycle - start_.pipeline.last_slot();
  if (has_repeated(period)) period_ = period;
  return period_ == 0 && ++comparisons_ < max_comparisons;
}

bool SteadyState::is_back_at_start() const {
  const auto same_place = [](const Thread& a, const Thread& b) {
    return a.pc == b.pc && a.wait.reason == b.wait.reason;
  };
  return tile_.pipeline.is_at_same_place(start_.pipeline) &&
         std::ranges::equal(tile_.threads, start_.threads, same_place);
}

// Brings a copy of the start up to date in just the ways that a period may, and sees if anything else
// differs.
bool SteadyState::has_repeated(std::uint64_t period) {
  ThreadsAndResources copy = start_;
  const std::vector<Cycle*> before = times_in(copy), after = times_in(tile_);
  if (before.size() != after.size()) return false;
  moving_.clear();
  horizon_ = std::min(timers_repeat_until(period), ports_repeat_until(period));
  for (std::size_t i = 0; i < before.size(); ++i) {
    Cycle& time = *before[i];
    if (time == never) continue;
    if (time + period == *after[i]) {
      time += period;
      moving_.push_back(after[i]);
    } else if (time + long_ago > start_cycle_) {
      horizon_ = std::min(horizon_, time);
    }
  }

  for (Thread& t : copy.threads) {
    t.registers() = tile_.threads[t.number].registers();
    for (const auto count : statistics) t.*count = tile_.threads[t.number].*count;
  }
  for (std::size_t n = 0; n < copy.channels.ends.size(); ++n) {
    copy.channels.ends[n].input.set_values(tile_.channels.ends[n].input.values());
  }
  copy.port_readiness.next = tile_.port_readiness.next;
  return horizon_ > start_cycle_ + period && copy == static_cast<const ThreadsAndResources&>(tile_);
}

void SteadyState::note_deadlines() {
  for (const Timer& timer : tile_.timers) {
    if (timer.in_use && timer.after) deadlines_.insert(timer.data);
  }
}

// A thread's wake-up time is worked out from when it paused, and some cycles before it wakes. So a condition
// must have stayed the same since the period before, and must stay so until well after the last.
Cycle SteadyState::timers_repeat_until(std::uint64_t period) const {
  const Cycle from = start_cycle_ - std::min(raw(start_cycle_), period + long_ago);
  Cycle first = never;
  for (const Word deadline : deadlines_) {
    const Cycle change = Timer{.after = true, .data = deadline}.changes_at(tile_.reference_clock(), from);
    first = std::min(first, change - std::min<std::uint64_t>(raw(change), long_ago));
  }
  return first;
}

// Ports that the period does not use go their own way, which matters only when one becomes ready.
Cycle SteadyState::ports_repeat_until(std::uint64_t period) const {
  if (const Ports::PortSet used = ports_used(tile_, recording_); used != 0)
    return tile_.ports.repeats_until(start_ports_, period, used).value_or(start_cycle_);
  return tile_.port_readiness.ready_since == start_.port_readiness.ready_since ? tile_.port_readiness.next
                                                                               : start_cycle_;
}

std::uint64_t SteadyState::repeat(Cycle horizon, const DecodeCache& code) {
  horizon = std::min(horizon, horizon_);
  if (period_ == 0 || horizon <= tile_.now) return 0;
  const std::uint64_t periods = recording_.replay((horizon - tile_.now) / period_, period_, code);

  if (counts_ != nullptr) counts_->repeat(counted_, period_, periods);
  tile_.now += periods * period_;
  for (Cycle* time : moving_) *time += periods * period_;
  for (Thread& t : tile_.threads) {
    for (const auto count : statistics) t.*count += periods * (t.*count - start_.threads[t.number].*count);
  }
  if (ports_used(tile_, recording_) != 0) {
    tile_.ports.repeat(start_ports_, period_, periods);
    tile_.port_readiness.next = tile_.ports.next_event();
  }
  return periods * slots_;
}

}  // namespace sim
