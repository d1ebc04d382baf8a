// Has the engine count the slots of an image (sim/engine/counts/slot_counts.hpp), and sums them up by
// instruction and by function.
#pragma once

#include <map>
#include <vector>

#include "sim/engine/counts/slot_counts.hpp"
#include "sim/inspect/tile_view.hpp"

namespace sim {
class TileModule;
}

namespace sim::profile {

// The cycles are the tile's own. They leave out those of callees, and include those spent paused.
struct FunctionUse {
  std::uint64_t cycles = 0;
  std::map<Address, std::uint64_t> calls;  // by the instruction that made them, tail calls too

  std::uint64_t all_calls() const;
};

class Tally {
 public:
  // The tile has just been given the image.
  Tally(const TileView& view, TileModule& module);

  void end_thread(unsigned thread, Cycle cycle);
  void finish();  // when the run has stopped, before the questions below

  // How often the instruction at each key ran, and those after it up to the next key.
  std::map<Address, std::uint64_t> runs() const;
  // By the start of the function, which is 0 for code that is in none.
  std::map<Address, FunctionUse> functions(unsigned thread) const;

 private:
  Address function_at(Address pc) const { return view_.program().function_start(pc).value_or(Address{}); }

  const TileView& view_;
  TileModule& module_;
  SlotCounts counts_;
  std::vector<SlotCounts::Totals> totals_;  // by thread
};

}  // namespace sim::profile
