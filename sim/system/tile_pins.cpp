#include "sim/system/tile_pins.hpp"

#include <utility>

#include "isa/error.hpp"

namespace sim {
namespace {

using isa::PinSet;

Drive drive_of(PinDrive drive, unsigned pin) {
  const bool high = (drive.high >> pin & 1) != 0;
  if ((drive.driven >> pin & 1) != 0) return drive_to(high);
  return high ? Drive::pull_up : Drive::none;
}

}  // namespace

void TilePins::attach(unsigned pin, Wire& wire, std::string name) {
  wires_[pin] = {&wire, wire.add_driver(std::move(name), [this, pin](Drive drive) { sense(pin, drive); })};
  wired_ |= PinSet{1} << pin;
  watch();
}

void TilePins::probe(PinSet pins, PinProbe probe) {
  probes_.push_back(std::move(probe));
  probed_ |= pins;
  watch();
}

void TilePins::make_loop(PinSet pins) {
  ports_.set_loop(pins, true);
  watch();
}

void TilePins::open_loop(unsigned pin) {
  if (ports_.loop_of(pin) == 0) return;
  if (sc_core::sc_start_of_simulation_invoked()) isa::fail("pins must be wired before the first run");
  ports_.set_loop(ports_.loop_of(pin), false);
  watch();
}

// A probe sees the level of a loop on its wire.
void TilePins::watch() { ports_.watch(probed_ != 0 ? wired_ | probed_ : wired_ & ~ports_.looped()); }

void TilePins::collect() {
  for (const PinChange& change : ports_.take_output()) {
    if (!coming_.empty() && coming_.back().cycle == change.cycle) coming_.pop_back();
    coming_.push_back(change);
  }
  wake_at(next_change());
}

Time TilePins::busy_until(PinSet pins) const {
  for (const PinChange& change : coming_) {
    if ((differences(change.drive, state_.own) & pins) != 0) return forever;
  }
  return last_wire_change_;
}

PinState TilePins::state_at(Time time) const {
  PinState state = state_;
  for (const PinChange& change : coming_) {
    if (timebase_.time_of(change.cycle) <= time) state.own = change.drive;
  }
  return state;
}

void TilePins::act(Time now, Time) {
  if (next_change() == now) {
    const PinChange change = coming_.front();
    const PinSet changed_wires = differences(change.drive, state_.own) & wired_;
    if (changed_wires != 0) {
      if (agenda_.meet_kernel() > Time{}) return wake_at(now);
      last_wire_change_ = now;
    }
    coming_.pop_front();
    state_.own = change.drive;
    state_.ports_in_use = change.ports_in_use;
    for_each_bit(changed_wires, [&](unsigned pin) {
      wires_[pin].wire->drive(wires_[pin].driver, drive_of(state_.own, pin));
    });
  }
  for (const PinProbe& probe : probes_) probe(now, state_);
  wake_at(next_change());
}

void TilePins::sense(unsigned pin, Drive drive) {
  const PinSet bit = PinSet{1} << pin;
  const PinDrive outside{(state_.outside.driven & ~bit) | (is_driven(drive) ? bit : 0),
                         (state_.outside.high & ~bit) | (is_high(drive) ? bit : 0)};
  if (outside == std::exchange(state_.outside, outside)) return;

  const Time now = agenda_.present();
  if ((ports_.looped() & bit) == 0) {
    before_input();
    ports_.set_outside(outside.only(~ports_.looped()), timebase_.first_cycle_from(now));
    on_input();
  }
  if (!probes_.empty()) wake_at(now);  // by then the other bits of a word will have changed too
}

Time TilePins::next_change() const {
  return coming_.empty() ? forever : timebase_.time_of(coming_.front().cycle);
}

}  // namespace sim
