// All that a tile's ports, clock blocks and pins hold, as a plain value. `Ports` makes it move.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "isa/board/pins.hpp"
#include "sim/resources/clock_block.hpp"
#include "sim/resources/port.hpp"
#include "sim/resources/reference_clock.hpp"

namespace sim {

// What one side does to a tile's pins.
struct PinDrive {
  isa::PinSet driven = 0;
  isa::PinSet high = 0;  // where not driven: pulled up

  PinDrive only(isa::PinSet pins) const { return {driven & pins, high & pins}; }
  bool operator==(const PinDrive&) const = default;
};

constexpr isa::PinSet differences(PinDrive a, PinDrive b) {
  return (a.driven ^ b.driven) | (a.high ^ b.high);
}

// The levels that result. A pin that nothing drives or pulls up is low.
constexpr isa::PinSet pin_levels(PinDrive own, PinDrive outside) {
  const isa::PinSet outside_wins = outside.driven & ~own.driven;
  return (own.high & ~outside_wins) | (outside.high & ~own.driven);
}

struct PinChange {
  isa::Cycle cycle{};
  PinDrive drive;
  std::uint32_t ports_in_use = 0;

  bool operator==(const PinChange&) const = default;
};

class PortsState {
 public:
  using PortSet = std::uint32_t;  // bit i stands for `isa::port_layouts()[i]`; see `isa::find_port`

  bool operator==(const PortsState&) const = default;

 protected:
  // A port, with its place among the clocks and pins.
  struct alignas(128) PortState {
    Port port;
    bool is_sensed = false;  // see `Ports::is_sensed`
    bool is_idle = false;    // it is a data port, and `Port::is_idle`
    std::uint16_t clock = 0;
    std::optional<std::uint8_t> ready_source;  // the port whose ready-out signal this one drives
    Word pins = 0;                             // the levels that have come through the pad
    std::uint64_t edges = 0;                   // of a steady clock, that the port has had
    std::uint64_t plain_until = 0;             // the edges before this one are known to be plain
    Cycle due = isa::never;                    // the next edge that matters
    Cycle eventful = isa::never;               // the next that is not plain, which is the same or later
    isa::PinSet own_pins = 0;                  // those that no narrower port has taken
    PinDrive drive;

    bool operator==(const PortState&) const = default;
  };

  // A change that is on its way in from the pins, or the edge at which a steady clock is to stop.
  struct Arrival {
    enum class Kind : std::uint8_t { own_drive, outside_drive, delayed_pad, delayed_edge, last_edge };

    Cycle cycle{};
    Kind kind{};
    std::uint8_t index = 0;  // of the port or clock block
    Word value = 0;
    PinDrive drive;

    bool is_edge() const { return kind == Kind::delayed_edge || kind == Kind::last_edge; }
    // Within a cycle, levels come before edges.
    bool comes_before(const Arrival& other) const {
      return cycle < other.cycle || (cycle == other.cycle && !is_edge() && other.is_edge());
    }
    bool operator==(const Arrival&) const = default;
  };

  std::vector<PortState> states_{isa::port_count};
  std::vector<ClockBlock> clocks_;
  ReferenceClock reference_;
  bool divides_pins_ = false;  // whether a clock from a pin can be divided
  bool has_pad_control_ = false;

  Cycle now_{};
  Cycle next_step_ = isa::never, next_event_ = isa::never;
  PortSet in_use_ = 0;
  PortSet busy_ = 0;                  // those that will be due
  PortSet attended_ = 0, ready_ = 0;  // see `Port::attended` and `Port::ready`
  PortSet heeding_ = 0;               // those for which a pin decides what happens when
  PortSet outputs_ = 0;               // those that drive their pins, or are about to
  unsigned stopping_ = 0;

  // How the ports and clock blocks are wired to each other.
  PortSet ready_ports_ = 0;  // those that drive another's ready-out signal
  PortSet strobes_ = 0;      // those that are a clock block's ready-in signal
  unsigned followers_ = 0;   // bit n: clock block n follows a pin
  isa::PinSet hidden_ = 0;   // pins with a clock on them that no port of this tile looks at

  std::array<isa::PinSet, isa::pin_count> loops_{};  // by pin: all the pins of its loop
  isa::PinSet looped_ = 0;
  isa::PinSet contested_ = 0;  // the loops that have more than one output
  isa::PinSet watched_ = 0;
  bool shows_outputs_ = false;  // some output has a pin that is watched or contested

  PinDrive drive_;  // of all the ports together
  bool drive_changed_ = false;
  PortSet published_in_use_ = 0;
  PinDrive published_;          // what was last sent to the board
  PinDrive echoed_;             // and back to this tile's own ports
  PinDrive own_, outside_;      // what has arrived
  isa::PinSet high_loops_ = 0;  // likewise
  isa::PinSet levels_ = 0;
  std::vector<Arrival> arrivals_;  // the soonest last
  std::vector<PinChange> output_;
};

}  // namespace sim
