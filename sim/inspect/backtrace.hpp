// The calls that led a thread to where it is. Memory may be corrupt by the time anyone asks, so each step is
// checked, and the backtrace ends where it stops making sense.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/inspect/tile_view.hpp"

namespace sim {

struct Frame {
  enum class Arrival : std::uint8_t { call, interrupt, link };  // how the next newer frame came about

  Address pc{};    // within the instruction that is running, or within the call
  Address sp{};    // the frame's words are those above this, up to and including `base`
  Address base{};  // sp at the function's entry
  Arrival arrival = Arrival::call;

  Word words() const { return (base - sp) / 4; }
  // Where the frame goes on. Its pc lies within its call, unless it is the newest.
  Address resumption() const { return Address{(raw(pc) + 1) & ~Word{1}}; }
  bool operator==(const Frame&) const = default;
};

using Backtrace = std::vector<Frame>;  // the newest first

// In any frame but the newest, only the registers that a callee preserves can be trusted.
struct FrameState : Frame {
  std::array<Word, 32> registers{};
};

// What an unwinder needs to know of the stack that a frame is on.
struct StackExtent {
  struct Link {
    Address sp{}, pc{};
  };

  Address top{~Word{0}};     // its highest word
  Address entry{};           // where the thread that owns it began
  std::optional<Link> link;  // the frame that its oldest one returns to
};

struct Unwinder {
  static constexpr std::size_t max_frames = std::size_t{1} << 17;

  const TileView& tile;
  std::function<StackExtent(Address sp)> stack_at;
  std::optional<std::pair<Address, Word>> original;  // what a word held before it was overwritten

  Backtrace unwind(const ThreadView& thread, std::size_t limit = max_frames) const;
  std::vector<FrameState> unwind_with_registers(const ThreadView& thread, std::size_t limit) const;
};

// A frame, or one that repeats. When functions recurse in turn, each of the group carries the count.
struct FoldedFrame {
  std::string function;
  Address pc{};
  Word words = 0;
  std::size_t repeats = 1;
  Frame::Arrival arrival = Frame::Arrival::call;
};

// For a report, the newest frame stands alone, since its line matters most, and what called `main` is left
// out. So are the frames of XC's runtime, whose words count as their caller's.
enum class Folding : std::uint8_t { for_report, whole };

std::vector<FoldedFrame> fold(const Program& program, const Backtrace& frames,
                              Folding folding = Folding::for_report);

// One indented line a frame.
std::string backtrace_text(const Program& program, const Backtrace& frames);

}  // namespace sim
