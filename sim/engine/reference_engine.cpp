#include "sim/engine/reference_engine.hpp"

#include "sim/core/issue.hpp"
#include "sim/engine/counts/slot_counts.hpp"

namespace sim {

void ReferenceEngine::run(Cycle until) {
  tile_.memory.take_touched();
  DirectAccess monitor;
  Slot slot;
  const bool rested = tile_.at_rest();
  bool go_on = !rested || until != never;
  while (go_on && tile_.now < until) {
    if (tile_.port_readiness.next <= tile_.now) advance_ports(tile_);
    if (tile_.pipeline.next_slot(tile_.now) == tile_.now) {
      Thread& thread = tile_.threads[tile_.pipeline.choose(tile_.now)];
      const auto give = [&](const auto& next) {
        return issue_observed(tile_, thread, next, monitor, observer_, slot);
      };
      go_on =
          thread.dual_issue ? give(decode_bundle_at(tile_, thread.pc)) : give(decode_at(tile_, thread.pc));
      if (counts_ != nullptr) counts_->add(CountedSlot::of(tile_, slot));
    }
    tile_.now += 1;
    go_on = go_on && !tile_.needs_attention() && (rested || !tile_.at_rest());
  }
}

}  // namespace sim
