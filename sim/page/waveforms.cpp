#include "sim/page/waveforms.hpp"

#include <utility>

namespace sim::page {

void Waveforms::change(unsigned tile, const Ports& ports, isa::PinSet levels, Cycle cycle) {
  TilePins& pins = tiles_[tile];
  const isa::PinSet before = std::exchange(pins.levels, levels);
  for (unsigned port = 0; port < isa::port_count; ++port) {
    const isa::PortLayout& layout = isa::port_layouts()[port];
    if (((before ^ levels) & layout.all_pins) == 0) continue;
    const Cycle since = std::exchange(pins.steady_since[port], cycle);
    std::optional<unsigned>& track = pins.tracks[port];
    if (!track && ports.in_use(layout.id) && !tracks_.is_full()) {
      track = tracks_.add();
      tracks_.set(*track, since, {layout.gather(before)});
    }
    if (track) tracks_.set(*track, cycle, {layout.gather(levels)});
  }
}

}  // namespace sim::page
