// The default engine. Threads run ahead where nobody could tell (run_ahead.hpp), the slots that they owe and
// the cycles in which nobody can run are passed over by arithmetic (schedule.hpp), and every slot in which
// something shared happens is issued in its own cycle, by the same code as in the reference engine.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/engine/run_ahead.hpp"

namespace sim {

class FastEngine : public Engine {
 public:
  FastEngine(Tile& tile, bool compiles) : tile_(tile), ahead_(tile, compiles) {}

  void run(Cycle until) override;
  Cycle next_action() override;
  void settle() override { ahead_.rewind_all(); }
  void observe(SlotObserver* observer) override;

  RunAhead& ahead() { return ahead_; }

 private:
  template <bool observed>
  void run_slots(Cycle until);

  Tile& tile_;
  RunAhead ahead_;
  SlotObserver* observer_ = nullptr;
};

}  // namespace sim
