#include "sim/engine/schedule.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace sim {

inline void Schedule::pass(Work work) {
  pipeline.issue(work.thread, work.slot);
  if (owed[work.thread] != 0) --owed[work.thread];
  now = work.slot + 1;
}

Schedule::Work Schedule::pass_empty_slots(Cycle horizon) {
  for (unsigned passed = 0;; ++passed) {
    // Only after a whole turn with no work is the arithmetic likely to pay.
    if (passed == max_threads) pass_whole_turns(horizon);
    const Work work = pipeline.next_turn(now);
    if (work.slot >= horizon || !is_empty(work)) return work;
    pass(work);
  }
}

// Takes turns slot by slot until one leaves the pipeline as it found it, a period later. From then on every
// turn is the same, until a thread's debt runs out or a paused one wakes.
void Schedule::pass_whole_turns(Cycle horizon) {
  unsigned rotating = 0, owing = 0;
  std::uint64_t turns = std::numeric_limits<std::uint64_t>::max();
  for (const Thread& t : threads) {
    if (!t.in_use) continue;
    if (t.wait) {
      horizon = std::min(horizon, t.wait.until);
      if (t.keeps_slot()) rotating |= 1U << t.number;
    } else {
      owing |= 1U << t.number;
      turns = std::min<std::uint64_t>(turns, owed[t.number]);
    }
  }
  rotating |= owing;
  const unsigned count = std::popcount(rotating);
  const unsigned period = std::max(pipeline.depth(), count);
  if (pipeline.has_priorities() && count > pipeline.depth()) return;  // the threads do not share alike

  // An unsteady turn may give one thread two slots, and may last longer than a period.
  constexpr unsigned margin = 2;
  for (; turns > margin && horizon > now + margin * period; turns -= margin) {
    const Pipeline before = pipeline;
    const Cycle start = pipeline.next_turn(now).slot;
    for (unsigned i = 0; i < count; ++i) pass(pipeline.next_turn(now));

    bool steady = pipeline.next_turn(now).slot == start + period && pipeline.is_at_same_place(before);
    for (unsigned rest = rotating; rest != 0; rest &= rest - 1) {
      const unsigned thread = std::countr_zero(rest);
      steady = steady && pipeline.ready_at(thread) == before.ready_at(thread) + period;
    }
    if (!steady) continue;

    const std::uint64_t more = std::min(turns - 1, (horizon - now) / period);
    for (unsigned rest = rotating; rest != 0; rest &= rest - 1) {
      const unsigned thread = std::countr_zero(rest);
      pipeline.postpone(thread, more * period);
      if ((owing >> thread & 1) != 0) owed[thread] -= more;
    }
    now += more * period;
    return;
  }
}

}  // namespace sim
