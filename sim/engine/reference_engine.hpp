// The engine that defines what is right. It does in every cycle what the chip does, and keeps nothing of its
// own.
#pragma once

#include "sim/engine/engine.hpp"

namespace sim {

class ReferenceEngine : public Engine {
 public:
  explicit ReferenceEngine(Tile& tile) : tile_(tile) {}

  void run(Cycle until) override;
  Cycle next_action() override { return tile_.at_rest() ? never : tile_.now; }
  void synchronise() override {}
  void restore(const Tile& snapshot) override { tile_ = snapshot; }
  void observe(SlotObserver* observer) override { observer_ = observer; }
  void count(SlotCounts& counts) override { counts_ = &counts; }

 private:
  Tile& tile_;
  SlotObserver* observer_ = nullptr;
  SlotCounts* counts_ = nullptr;
};

}  // namespace sim
