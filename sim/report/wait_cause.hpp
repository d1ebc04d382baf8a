// Why a paused thread's wait has not ended: which other threads could end it, or what in the hardware is in
// the way.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "sim/inspect/backtrace.hpp"
#include "sim/system/blocked_packet.hpp"

namespace sim {

// A board that has stopped, as its report sees it.
struct StoppedBoard {
  struct StoppedTile {
    const TileView* view = nullptr;
    bool is_done = false;
    std::vector<Backtrace> backtraces;  // by thread; empty for one that is not in use
  };

  std::vector<StoppedTile> tiles;  // those that have an image
  std::vector<BlockedPacket> blocked_packets;
};

struct BoardThread {
  unsigned tile = 0;  // an index into `StoppedBoard::tiles`
  unsigned number = 0;

  auto operator<=>(const BoardThread&) const = default;
};

struct WaitCause {
  std::string text;                  // "thread 2 holds it"; empty if there is nothing to add
  std::vector<BoardThread> awaited;  // the live threads that it names as able to end the wait
};

WaitCause cause_of_wait(const StoppedBoard& board, BoardThread thread);

}  // namespace sim
