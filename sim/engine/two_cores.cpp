#include "sim/engine/two_cores.hpp"

#include <algorithm>

#include "sim/engine/ahead/present_access.hpp"
#include "sim/engine/counts/slot_counts.hpp"
#include "sim/engine/fast_engine.hpp"
#include "sim/engine/reference_engine.hpp"
#include "sim/rv32/issue.hpp"

namespace sim {
namespace {

DirectAccess monitor_of(ReferenceEngine&, const Tile&) { return {}; }
PresentAccess monitor_of(FastEngine& engine, const Tile& tile) { return {engine.ahead(), *tile.rv32.owner}; }

template <typename Xs1Engine>
class TwoCores : public Engine, SlotObserver {
 public:
  template <typename... Options>
  explicit TwoCores(Tile& tile, Options... options) : tile_(tile), xs1_(tile, options...) {}

  // A thread that changes core posts a notice, so `running` holds still within one call.
  void run(Cycle until) override {
    if (!tile_.rv32.running) return xs1_.run(until);
    asked_to_return_ = false;
    while (tile_.now < until && !(until == never && tile_.at_rest())) {
      if (tile_.rv32.ready_at <= tile_.now) run_rv32(until);
      // A core that waits for a lock may be given it in any slot.
      const Cycle next =
          tile_.rv32.lock && tile_.rv32.ready_at == never ? after(xs1_work()) : tile_.rv32.ready_at;
      xs1_.run(must_return() ? tile_.now + 1 : std::min(until, next));
      if (must_return()) return;
    }
  }

  Cycle next_action() override { return std::min(xs1_.next_action(), tile_.rv32.ready_at); }
  void synchronise() override { xs1_.synchronise(); }
  void restore(const Tile& snapshot) override { xs1_.restore(snapshot); }

  void observe(SlotObserver* observer) override {
    observer_ = observer;
    xs1_.observe(observer ? this : nullptr);
  }

  void count(SlotCounts& counts) override {
    counts_ = &counts;
    xs1_.count(counts);
  }

 private:
  static Cycle after(Cycle cycle) { return cycle == never ? never : cycle + 1; }

  bool must_return() const { return asked_to_return_ || tile_.needs_attention(); }

  // The first cycle in which anything can happen on the XS1 side.
  Cycle xs1_work() const {
    return std::max(tile_.now, std::min(tile_.pipeline.next_slot(tile_.now), tile_.port_readiness.next));
  }

  // Issues in the present cycle, and in as many more as the XS1 side has nothing to do in. The XS1 side is
  // still to be run for the last of them.
  [[gnu::flatten]] void run_rv32(Cycle until) {
    Rv32Core& core = tile_.rv32;
    const unsigned thread = *core.owner;
    auto monitor = monitor_of(xs1_, tile_);
    const Cycle last = std::min(until - 1, xs1_work());
    for (;; tile_.now = core.ready_at) {
      if (observer_ != nullptr) {
        slot_ = {.isa = Isa::rv32,
                 .thread = thread,
                 .cycle = tile_.now,
                 .pc = core.pc,
                 .size = 4,
                 .before = core.x};
      }
      const Address pc = core.pc;
      rv32::issue(tile_, monitor, decoder_, slot_);
      if (counts_ != nullptr) counts_->add(counted_slot(thread, pc));
      if (observer_ != nullptr) on_slot(tile_, slot_);
      const bool woke_a_thread = slot_.access && slot_.access->address >= rv32::first_lock;
      if (core.ready_at > last || asked_to_return_ || woke_a_thread || !tile_.notices.empty()) return;
    }
  }

  // Of the RV32 core's latest slot. A jump is a call if it has left the address of the next instruction in
  // ra.
  CountedSlot counted_slot(unsigned thread, Address pc) const {
    const Rv32Core& core = tile_.rv32;
    Transfer transfer = Transfer::neither;
    if (core.pc != pc + 4)
      transfer = Address{core.x[isa::rv32::ra]} == pc + 4 ? Transfer::call : Transfer::jump;
    return {slot_.kind, transfer, !core.runs(thread), thread, tile_.now, pc, 4, core.pc};
  }

  bool on_slot(const Tile& tile, const Slot& slot) override {
    const bool go_on = observer_->on_slot(tile, slot);
    asked_to_return_ |= !go_on;
    return go_on;
  }

  Follower* follower() override { return observer_->follower(); }
  Escort* escort() override { return observer_->escort(); }

  Tile& tile_;
  Xs1Engine xs1_;
  rv32::Decoder decoder_;
  SlotObserver* observer_ = nullptr;
  SlotCounts* counts_ = nullptr;
  Slot slot_;  // the latest of the RV32 core
  bool asked_to_return_ = false;
};

}  // namespace

std::unique_ptr<Engine> make_two_core_engine(EngineKind kind, Tile& tile) {
  if (kind == EngineKind::reference) return std::make_unique<TwoCores<ReferenceEngine>>(tile);
  return std::make_unique<TwoCores<FastEngine>>(tile, kind == EngineKind::fast);
}

}  // namespace sim
