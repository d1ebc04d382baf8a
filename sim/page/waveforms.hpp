// The levels of the pins, port by port. A port gets a track when its pins first change while it is switched
// on.
#pragma once

#include <array>
#include <optional>

#include "sim/page/tracks.hpp"
#include "sim/resources/ports.hpp"

namespace sim::page {

class Waveforms {
 public:
  struct Value {
    Word levels = 0;            // in a summary, the first
    std::uint64_t changes = 0;  // within a summary

    void blend(const Value& next, std::uint64_t, std::uint64_t) { changes += next.changes + 1; }
    bool operator==(const Value&) const = default;
  };

  Waveforms(unsigned tiles, Stretch stretch) : tracks_(stretch), tiles_(tiles) {}

  void change(unsigned tile, const Ports& ports, isa::PinSet levels, Cycle cycle);

  // Null if the port has no track. It is an index into `isa::port_layouts()`.
  const auto* pieces(unsigned tile, unsigned port) const {
    const std::optional<unsigned> track = tiles_[tile].tracks[port];
    return track ? &tracks_[*track] : nullptr;
  }

 private:
  struct TilePins {
    isa::PinSet levels = 0;
    std::array<std::optional<unsigned>, isa::port_count> tracks;
    std::array<Cycle, isa::port_count> steady_since{};
  };

  Tracks<Value> tracks_;
  std::vector<TilePins> tiles_;
};

}  // namespace sim::page
