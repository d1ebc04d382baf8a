// Threads that talk to each other or poll something every few instructions cannot run ahead, but they often
// fall into a loop in which the whole tile repeats itself. Apart from data, the tile is then as it was a
// period ago, with every time that matters a period later. No timing rule reads the data, so for as long as
// the threads take the same branches and no timer or pin changes, each period lasts as long as the one
// before. Its effect on data is replayed from a recording, and its effect on time is a multiplication.
#pragma once

#include <set>
#include <vector>

#include "sim/engine/counts/slot_counts.hpp"
#include "sim/engine/periodic/recorded_period.hpp"

namespace sim {

// Watches the slots from the present on, and stops the engine when it has seen one period or gives up.
class SteadyState : public SlotObserver {
 public:
  // No thread may be ahead. The slots that it passes are added to the counts, if there are any.
  SteadyState(Tile& tile, SlotCounts* counts);

  bool on_slot(const Tile& tile, const Slot& slot) override;

  // If it has seen a period, passes as many more as it can before `horizon`. Returns the slots passed.
  std::uint64_t repeat(Cycle horizon, const DecodeCache& code);

 private:
  bool is_back_at_start() const;
  bool has_repeated(std::uint64_t period);
  void note_deadlines();
  Cycle timers_repeat_until(std::uint64_t period) const;
  Cycle ports_repeat_until(std::uint64_t period) const;

  Tile& tile_;
  const ThreadsAndResources start_;
  const Ports start_ports_;
  const Cycle start_cycle_;
  RecordedPeriod recording_;
  SlotCounts* counts_;
  std::vector<CountedSlot> counted_;
  unsigned slots_ = 0, comparisons_ = 0;
  std::set<Word> deadlines_;  // that any timer has had

  std::uint64_t period_ = 0;    // once it is found
  std::vector<Cycle*> moving_;  // the tile's times that advance with each period
  Cycle horizon_ = never;       // the first of those that stand still and have yet to matter
};

}  // namespace sim
