#include "sim/engine/steady_state.hpp"

#include <algorithm>

namespace sim {
namespace {

constexpr unsigned max_slots = 512, max_comparisons = 6;

// Between more private instructions than this, running ahead is quicker than a script.
constexpr unsigned max_slots_per_resource_slot = 32;

// No rule looks further back than this many cycles, so all times that are older have the same effect.
constexpr unsigned long_ago = 64;

template <typename State>
std::vector<Cycle*> times_in(State& state) {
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
  return times;
}

constexpr std::array<std::uint64_t Thread::*, 3> counts{&Thread::instructions, &Thread::fetch_no_ops,
                                                        &Thread::paused_cycles};

}  // namespace

SteadyState::SteadyState(Tile& tile)
    : tile_(tile),
      start_{tile.pipeline, tile.threads, tile.channels, tile.locks, tile.events},
      start_cycle_(tile.now),
      script_(tile) {}

bool SteadyState::on_slot(const Tile&, const Slot& slot) {
  if (++slots_ > max_slots || !script_.add(slot) || tile_.needs_attention()) return false;
  if (!is_back_at_start() || slots_ > max_slots_per_resource_slot * script_.resource_slots()) return true;

  const std::uint64_t period = slot.cycle + 1 - start_cycle_;
  if (has_repeated(period) && only_channel_ends_raise_events()) period_ = period;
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
  State copy = start_;
  const std::vector<Cycle*> before = times_in(copy), after = times_in(tile_);
  if (before.size() != after.size()) return false;
  moving_.clear();
  horizon_ = never;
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
    t.r = tile_.threads[t.number].r;
    for (const auto count : counts) t.*count = tile_.threads[t.number].*count;
  }
  for (std::size_t n = 0; n < copy.channels.ends.size(); ++n) {
    copy.channels.ends[n].input.set_values(tile_.channels.ends[n].input.values());
  }
  return horizon_ > start_cycle_ + period && copy.pipeline == tile_.pipeline &&
         copy.threads == tile_.threads && copy.channels == tile_.channels && copy.locks == tile_.locks &&
         copy.events == tile_.events;
}

// A timer or a port could become ready in any period.
bool SteadyState::only_channel_ends_raise_events() const {
  for (unsigned thread = 0; thread < max_threads; ++thread) {
    if ((script_.threads() >> thread & 1) == 0) continue;
    for (const ResourceId id : tile_.events.enabled_by(thread)) {
      if (type_of(id) != ResourceType::channel_end) return false;
    }
  }
  return true;
}

std::uint64_t SteadyState::repeat(Cycle horizon, const DecodeCache& code) {
  horizon = std::min(horizon, horizon_);
  if (period_ == 0 || horizon <= tile_.now) return 0;
  const std::uint64_t periods = script_.play((horizon - tile_.now) / period_, code);

  tile_.now += periods * period_;
  for (Cycle* time : moving_) *time += periods * period_;
  for (Thread& t : tile_.threads) {
    for (const auto count : counts) t.*count += periods * (t.*count - start_.threads[t.number].*count);
  }
  return periods * slots_;
}

}  // namespace sim
