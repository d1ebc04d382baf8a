// The ways to advance a tile. There is one timing model and two engines, which no program can tell apart.
//
// Between calls the fast engine may have run threads ahead of `tile.now`. That never affects waits,
// resources, notices, tokens or pins, which are always exact, nor the registers of a thread that is paused or
// has just posted a notice. Before anything else is read or changed (memory, the pipeline, the registers,
// counts or stack bounds of running threads, or the tile as a whole), call `synchronise`.
#pragma once

#include <memory>

#include "sim/core/slot.hpp"
#include "sim/core/tile.hpp"

namespace sim {

class SlotCounts;

class Engine {
 public:
  virtual ~Engine() = default;

  // Simulates the cycles from `tile.now` up to but not including `until`. Returns early, just after the cycle
  // concerned, when the tile has notices or output (which the caller then clears), comes to rest, or the
  // observer asks. A tile that is already at rest goes on to `until`, unless that is `never`.
  virtual void run(Cycle until) = 0;

  // A cycle before which the tile will have no notice or output unless it gets input. It is `never` when the
  // tile is at rest: no thread can go on, and no pin that is watched will change.
  virtual Cycle next_action() = 0;

  // Makes the whole of the tile's state that of `tile.now`.
  virtual void synchronise() = 0;

  // Puts the tile back to a copy that was made when it was synchronised.
  virtual void restore(const Tile& snapshot) = 0;

  // Null for none.
  virtual void observe(SlotObserver* observer) = 0;

  // From now on it counts every slot there, for a profile. `restore` leaves the counts as they are.
  virtual void count(SlotCounts& counts) = 0;
};

enum class EngineKind : std::uint8_t {
  reference,    // one cycle at a time
  interpreter,  // the fast engine without its compiler
  fast,
};

// The tile must outlive the engine.
std::unique_ptr<Engine> make_engine(EngineKind kind, Tile& tile);

}  // namespace sim
