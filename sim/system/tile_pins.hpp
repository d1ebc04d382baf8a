// The 64 pins of a tile. A port announces each change some cycles before it reaches the pin, and this puts it
// on the wire at the right time. Pins that have neither a wire nor a probe are not followed at all.
#pragma once

#include <array>
#include <deque>

#include "sim/resources/ports.hpp"
#include "sim/system/wire.hpp"

namespace sim {

struct PinState {
  PinDrive own, outside;
  Ports::PortSet ports_in_use = 0;

  isa::PinSet levels() const { return pin_levels(own, outside); }
};

// Looks at pins and never drives them, so it needs no wires and does not hold up the board. Calls come in
// order of time, whatever the tile.
using PinProbe = std::function<void(Time, const PinState&)>;

class TilePins : private Actor {
 public:
  TilePins(Agenda& agenda, Ports& ports, const Timebase& timebase)
      : Actor(agenda), ports_(ports), timebase_(timebase) {}

  // Called before the ports are given something new, and after.
  std::function<void()> before_input, on_input;

  // `name` is what a warning calls the pin.
  void attach(unsigned pin, Wire& wire, std::string name);
  Wire* wire(unsigned pin) const { return wires_[pin].wire; }
  isa::PinSet wired() const { return wired_; }
  const PinState& state() const { return state_; }  // of the pins that are followed
  // The same, with the changes that the ports have announced for up to that time.
  PinState state_at(Time time) const;

  // The wire of these pins has nothing else on it, so the ports can do without it (`Ports::set_loop`).
  void make_loop(isa::PinSet pins);
  // Something else is to be put on this pin's wire.
  void open_loop(unsigned pin);

  void probe(isa::PinSet pins, PinProbe probe);

  // What the outside now does to the pin. If the pin has a wire, that calls this.
  void sense(unsigned pin, Drive drive);

  // Takes what the ports have announced.
  void collect();
  // To be called when the tile's cycles have got a new length.
  void retime() { wake_at(next_change()); }
  // The time of the last change of these pins; `forever` if one is on its way.
  Time busy_until(isa::PinSet pins) const;

 private:
  struct Attachment {
    Wire* wire = nullptr;
    Wire::Driver driver{};
  };

  void act(Time now, Time horizon) override;
  void watch();
  Time next_change() const;

  Ports& ports_;
  const Timebase& timebase_;

  std::array<Attachment, isa::pin_count> wires_{};
  std::vector<PinProbe> probes_;
  isa::PinSet wired_ = 0, probed_ = 0;

  std::deque<PinChange> coming_;
  PinState state_;
  Time last_wire_change_{};
};

}  // namespace sim
