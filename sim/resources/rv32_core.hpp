// The RV32IM core that a tile may have beside it. To an XS1 thread it is a resource: `getr` claims it, `out`
// hands the thread over to it, and `freer` lets it go. While the thread is there its XS1 half is paused, and
// it keeps its number, its stack bounds and its place in the queue for a lock. sim/rv32 makes the core run.
#pragma once

#include <array>
#include <optional>

#include "sim/resources/types.hpp"

namespace sim {

struct Rv32Core {
  static constexpr unsigned hand_over =
      8;  // cycles from a thread's last instruction on one core to its first

  // The registers that go with a thread, whichever way it goes. The others keep what they held.
  struct Pair {
    unsigned xs1, rv32;
  };
  static constexpr std::array<Pair, 7> handed_registers{
      {{0, 10}, {1, 11}, {2, 12}, {3, 13}, {11, 7}, {14, 2}, {15, 1}}};  // a0 to a3, t2, sp and ra

  bool fitted = false;
  std::optional<unsigned> owner;  // the thread that has claimed it
  bool running = false;           // and that thread is here

  std::array<Word, 32> x{};
  Address pc{};
  Cycle ready_at = never;          // of the next instruction
  unsigned just_loaded = 0;        // the register that the last instruction loaded, if it did
  std::optional<ResourceId> lock;  // that it has queued for

  std::uint64_t instructions = 0;

  bool runs(unsigned thread) const { return running && owner == thread; }
  bool operator==(const Rv32Core&) const = default;
};

}  // namespace sim
