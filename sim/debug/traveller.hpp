// Takes a run forward, looking out for breakpoints, watchpoints and the goal of a journey. It only observes,
// so the run takes the same cycles as it would without it. With nothing to look for, the run goes at full
// speed.
//
// A thread arrives at an instruction when the one before it completes, or when it is released if that one
// made it wait at a barrier. A journey backward also runs forward, and keeps the last thing that it finds.
#pragma once

#include <deque>

#include "sim/debug/goal.hpp"
#include "sim/run/pace.hpp"

namespace sim::debug {

class Traveller : private RunListener {
 public:
  static constexpr unsigned slots_remembered = 64;

  explicit Traveller(Run& run);
  ~Traveller() override;

  // Goes a little way towards the journey's limit.
  Find travel(const State& state, const Journey& journey);

  // The host is about to store this reply.
  void expect(const HostReply& reply) {
    host_store_ = {reply.address, static_cast<unsigned>(reply.data.size()), true};
  }

  // The last slots of a journey whose goal was the history.
  const std::deque<Slot>& history() const { return history_; }

 private:
  class Lookout;

  void on_notice(unsigned tile, const Notice& notice) override;
  void remember(const Slot& slot);
  void on_slot(unsigned tile, const Slot& slot, bool is_return);
  void on_arrival(unsigned tile, unsigned thread, Arrival arrival);
  void on_store(unsigned tile, unsigned thread, const Slot::Access& access);
  bool passes(const Breakpoint& breakpoint, const Focus& focus, std::string& why) const;
  void found(Find find, bool before_the_slot);
  bool looks_at(unsigned tile) const;

  Run& run_;
  Pace pace_;
  std::deque<Lookout> lookouts_;
  std::deque<Slot> history_;
  Slot::Access host_store_{};

  // Of the journey in hand.
  Focus focus_;
  Goal goal_;
  std::vector<Breakpoint> breakpoints_;
  std::vector<isa::Bytes> watched_;  // what each of those last saw
  std::optional<Find> pending_;      // in the cycle that is being simulated
  bool lands_before_ = false;
};

}  // namespace sim::debug
