// The default engine. Threads run ahead where nobody could tell (run_ahead.hpp), and the slots that they owe
// and the cycles in which nobody can run are passed over by arithmetic (schedule.hpp). A slot in which
// something shared happens is issued in its own cycle, by the same code as in the reference engine, unless it
// is part of a pattern that the tile keeps repeating (steady_state.hpp).
#pragma once

#include "sim/engine/ahead/run_ahead.hpp"
#include "sim/engine/ahead/sprints.hpp"
#include "sim/engine/engine.hpp"

namespace sim {

class FastEngine : public Engine {
 public:
  FastEngine(Tile& tile, bool compiles);

  void run(Cycle until) override;
  Cycle next_action() override;
  void synchronise() override;
  void restore(const Tile& snapshot) override;
  void observe(SlotObserver* observer) override;
  void count(SlotCounts& counts) override;

  RunAhead& ahead() { return ahead_; }

 private:
  void run_unobserved(Cycle until);
  void run_observed(Cycle until);
  bool advance_to(Cycle work, Cycle& until);
  Schedule::Work find_work();
  void issue_any(Thread& t);
  bool issue_bundle(Thread& t, const Bundle& bundle);
  void issue_routine_bundle(Thread& t, const Bundle& bundle);
  // For a slot that has just had its effect, while it is still the present.
  void count_slot(const Thread& t, Slot::Kind kind, Address pc, const isa::Instruction& instruction) {
    if (ahead_.counts() != nullptr) [[unlikely]] {
      add_to_counts(t, kind, pc, instruction);
    }
  }
  void add_to_counts(const Thread& t, Slot::Kind kind, Address pc, const isa::Instruction& instruction);
  void try_steady_state(Cycle until);

  static constexpr unsigned min_back_off = 64, max_back_off = 1 << 18;

  Tile& tile_;
  std::array<Thread*, max_threads> threads_{};  // which saves working out their addresses
  RunAhead ahead_;
  Sprints sprints_{tile_, ahead_};
  SlotObserver* observer_ = nullptr;
  Escort* escort_ = nullptr;
  Slot unseen_;                       // for `issue` to fill in, whether or not there is an observer
  Cycle until_{};                     // the end of this run
  unsigned back_off_ = min_back_off;  // shared slots between attempts to detect a steady state
  unsigned until_next_attempt_ = min_back_off;
};

}  // namespace sim
