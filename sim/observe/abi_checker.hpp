// Checks that each function gives its caller back what the calling convention promises: sp, and r4 to r10.
// It keeps a shadow stack of calls for each thread, with those registers as they were at the call.
//
// `longjmp` and coroutines leave calls that never return, or return in another order. So once a thread has
// moved to another stack, an earlier call is recognised only by its return address and its sp together.
#pragma once

#include <deque>
#include <string>

#include "sim/core/slot.hpp"
#include "sim/observe/tile_view.hpp"

namespace sim {

struct AbiViolation {
  struct Change {
    unsigned reg = 0;
    Word before = 0, after = 0;
  };

  unsigned thread = 0;
  Cycle cycle{};
  Address function{};
  Address call{};
  Address exit{};  // the instruction that returned
  std::vector<Change> changes;

  std::string text(const TileView& tile) const;
};

class AbiChecker {
 public:
  explicit AbiChecker(const TileView& tile) : tile_(tile) {}

  std::optional<AbiViolation> check(const Slot& slot);
  void start_thread(unsigned thread) { calls_[thread] = {}; }

 private:
  struct Call {
    Address site{}, target{};
    std::array<Word, 16> registers{};  // as the callee found them
    bool is_crossed = false;           // by a move to another stack
  };

  std::optional<AbiViolation> check_return(const Slot& slot, const Thread& t);

  const TileView& tile_;
  std::array<std::deque<Call>, max_threads> calls_;
};

}  // namespace sim
