// The instructions that rewire ports and clock blocks. They are rare, so every port is brought up to date
// before each and reconsidered after it.
#include <algorithm>
#include <utility>

#include "sim/resources/port_transfers.hpp"
#include "sim/resources/ports.hpp"

namespace sim {
namespace {

using isa::port_layouts;
using isa::Word;

constexpr PortResult done = PortResult::done();

constexpr Word reference_source = 0x1, core_source = 0x101;  // sources for `setclk`

std::optional<std::uint8_t> one_bit_port(Word id) {
  const auto index = isa::find_port(id);
  if (!index || port_layouts()[*index].width != 1) return std::nullopt;
  return *index;
}

}  // namespace

std::optional<unsigned> Ports::find_clock(Word id) const {
  if (type_of(ResourceId{id}) != ResourceType::clock_block || id >> 8 >= clocks_.size()) return std::nullopt;
  return id >> 8;
}

Misuse Ports::check_clock_in_use(Word id) const {
  const auto clock = find_clock(id);
  if (!clock) return Misuse::no_such_resource;
  return clocks_[*clock].in_use ? Misuse::none : Misuse::switched_off;
}

PortResult Ports::set_up(PortOp op, Word id, Word operand, Cycle now) {
  advance(now);
  const auto port = isa::find_port(id);
  const auto clock = find_clock(id);
  if (!port && !clock) return PortResult::refused(Misuse::no_such_resource);
  catch_up(in_use_, now_);
  const PortResult result = port ? set_up_port(op, *port, operand) : set_up_clock(op, *clock, operand);
  reconsider_all();
  publish();
  return result;
}

void Ports::set_loop(isa::PinSet pins, bool is_loop) {
  for_each_bit(pins, [&](unsigned pin) { loops_[pin] = is_loop ? pins : 0; });
  looped_ = is_loop ? looped_ | pins : looped_ & ~pins;
}

void Ports::survey_outputs() {
  isa::PinSet driven = 0, contested = 0;
  for_each_bit(outputs_, [&](unsigned index) { driven |= states_[index].own_pins; });
  for_each_bit(driven & looped_, [&](unsigned pin) {
    if (has_several_bits(loops_[pin] & driven)) contested |= loops_[pin];
  });
  if (contested != std::exchange(contested_, contested)) drive_changed_ = true;
  shows_outputs_ = (driven & (watched_ | contested_)) != 0;
}

Ports::PortSet Ports::ports_on(unsigned clock) const {
  PortSet ports = 0;
  for_each_bit(in_use_, [&](unsigned index) { ports |= PortSet{states_[index].clock == clock} << index; });
  return ports;
}

PortResult Ports::set_up_port(PortOp op, unsigned index, Word operand) {
  if (op == PortOp::setc && switches_on_or_off(Control{operand})) {
    switch_port(index, Control{operand} == Control::inuse_on);
    return done;
  }
  if ((in_use_ >> index & 1) == 0) return PortResult::refused(Misuse::switched_off);

  // The strength and speed of a pin's driver change no level, and no cycle.
  if (op == PortOp::setc && sets_pad(Control{operand}) && has_pad_control_) return done;

  PortState& state = states_[index];
  if (op == PortOp::setclk) {
    const auto clock = find_clock(operand);
    if (!clock) return PortResult::refused(Misuse::operand_not_a_clock_block);
    attach(index, *clock);
    return done;
  }
  if (op == PortOp::setrdy) {
    const auto source = isa::find_port(operand);
    if (!source) return PortResult::refused(Misuse::operand_not_a_port);
    if (state.port.width != 1) return PortResult::refused(Misuse::port_too_wide);
    state.ready_source = *source;
    return done;
  }
  return state.port.execute(op, operand, 0);
}

void Ports::switch_port(unsigned index, bool on) {
  const PortSet bit = PortSet{1} << index;
  for (PortSet* set : {&in_use_, &busy_, &attended_, &ready_, &heeding_, &outputs_}) *set &= ~bit;
  PortState& state = states_[index] = {};
  drive_changed_ = true;
  if (!on) return;

  in_use_ |= bit;
  state.port.width = state.port.transfer_width = port_layouts()[index].width;
  state.pins = port_layouts()[index].gather(levels_);
  attach(index, 0);
}

void Ports::attach(unsigned index, unsigned clock) {
  states_[index].clock = clock;
  states_[index].edges = clocks_[clock].steady() ? clocks_[clock].waveform.edges_by(now_) : 0;
}

PortResult Ports::set_up_clock(PortOp op, unsigned index, Word operand) {
  ClockBlock& clock = clocks_[index];
  if (op == PortOp::setc && switches_on_or_off(Control{operand})) {
    halt_clock(index);
    clock = {.in_use = Control{operand} == Control::inuse_on};
    return done;
  }
  if (!clock.in_use) return PortResult::refused(Misuse::switched_off);

  switch (op) {
    case PortOp::setc: return set_clock_mode(index, Control{operand});
    case PortOp::setclk: return set_clock_source(index, operand);
    case PortOp::setd: return set_clock_divider(index, operand);
    case PortOp::getd: return PortResult::done(clock.divide);
    case PortOp::setrdy:
      if (!one_bit_port(operand)) return PortResult::refused(Misuse::bad_ready_source);
      clock.ready_in = one_bit_port(operand);
      return done;
    default: return PortResult::refused(Misuse::no_such_operation);
  }
}

PortResult Ports::set_clock_mode(unsigned index, Control control) {
  if (control == Control::run_stopr) return stop_clock(index);
  if (control == Control::run_startr) {
    start_clock(index);
    return done;
  }
  const Control mode = mode_of(control);
  if (mode != Control::rise_delay && mode != Control::fall_delay)
    return PortResult::refused(Misuse::no_such_mode);
  ClockBlock& clock = clocks_[index];
  if (clock.running) return PortResult::refused(Misuse::clock_running);
  (mode == Control::rise_delay ? clock.rise_delay : clock.fall_delay) = value_of(control);
  return done;
}

PortResult Ports::set_clock_source(unsigned index, Word source) {
  ClockBlock& clock = clocks_[index];
  const auto port = one_bit_port(source);
  if (clock.running) return PortResult::refused(Misuse::clock_running);
  if (!port && source != reference_source && source != core_source)
    return PortResult::refused(Misuse::bad_clock_source);
  if (port && clock.divide != 0 && !divides_pins_) return PortResult::refused(Misuse::divided_pin_clock);
  clock.source = port;
  clock.from_core = source == core_source;
  return done;
}

PortResult Ports::set_clock_divider(unsigned index, std::uint8_t divide) {
  ClockBlock& clock = clocks_[index];
  if (clock.running) return PortResult::refused(Misuse::clock_running);
  if (clock.source && divide != 0 && !divides_pins_) return PortResult::refused(Misuse::divided_pin_clock);
  clock.divide = divide;
  return done;
}

// Starting is how a program brings the counters of several ports into step.
void Ports::start_clock(unsigned index) {
  cancel_stop(index);
  if (!clocks_[index].running) run_clock(index);
  for_each_bit(ports_on(index), [&](unsigned port) { states_[port].port.counter = 0; });
}

// A clock stops only while it is low, so that no pulse is cut short. If it is high, the thread waits for it.
PortResult Ports::stop_clock(unsigned index) {
  if (!clock_level(index)) {
    halt_clock(index);
    return done;
  }
  cancel_stop(index);
  stopping_ |= 1U << index;
  if (const ClockBlock& clock = clocks_[index]; clock.steady()) {
    send({clock.waveform.edge(clock.waveform.edges_by(now_)), Arrival::Kind::last_edge,
          static_cast<std::uint8_t>(index)});
  }
  return PortResult::wait();
}

void Ports::cancel_stop(unsigned index) {
  stopping_ &= ~(1U << index);
  std::erase_if(arrivals_, [index](const Arrival& arrival) {
    return arrival.kind == Arrival::Kind::last_edge && arrival.index == index;
  });
}

// Stops a clock in this cycle. If it is steady and high, as when its block is switched off, its ports see it
// fall.
void Ports::halt_clock(unsigned index) {
  if (clocks_[index].steady() && clock_level(index)) {
    for_each_bit(ports_on(index), [&](unsigned port) {
      PortState& state = states_[port];
      if (state.port.role == Port::Role::data)
        state.port.clock_edge(false, input_of(state), ready_pin(state));
    });
  }
  clocks_[index].running = false;
  cancel_stop(index);
  std::erase_if(arrivals_,
                [index](const Arrival& arrival) { return arrival.is_edge() && arrival.index == index; });
}

// Sets a stopped clock going from this cycle.
void Ports::run_clock(unsigned index) {
  ClockBlock& clock = clocks_[index];
  clock.running = true;
  if (clock.source) {
    clock.source_level = input_of(states_[*clock.source]) != 0;
    clock.level = clock.source_level && clock.divide == 0;
    clock.source_edges = 0;
  } else {
    clock.waveform = waveform_from_now(clock).reduced();
  }
  for_each_bit(ports_on(index), [&](unsigned port) { attach(port, index); });
}

// The reference clock falls one cycle after each tick, and rises half a tick later. A divider counts its
// rising edges.
Waveform Ports::waveform_from_now(const ClockBlock& clock) const {
  const ReferenceClock source = clock.from_core ? ReferenceClock{} : reference_;
  const std::uint64_t cycle = 2 * source.ticks, tick = 2 * source.cycles;  // so that half a tick is whole
  const std::uint64_t now = raw(now_) * cycle;
  std::uint64_t next_rise = (raw(source.since) + 1) * cycle + tick / 2;
  if (next_rise <= now) next_rise += ((now - next_rise) / tick + 1) * tick;

  // A port needs a cycle for each half of its clock.
  const std::uint64_t period = std::max(2 * cycle, clock.divide == 0 ? tick : 2 * tick * clock.divide);
  const std::uint64_t rise = clock.rise_delay * cycle, fall = period / 2 + clock.fall_delay * cycle;
  const std::uint64_t counting = clock.divide == 0 ? 0 : (clock.divide - 1) * tick;
  return {.parts_per_cycle = cycle,
          .first_rise = next_rise + counting + rise,
          .high = std::clamp(fall, rise + cycle, rise + period - cycle) - rise,
          .period = period};
}

// Each clock block that divides the reference clock ends its present period, and begins one at the new rate.
void Ports::set_reference_rate(std::uint64_t cycles, std::uint64_t ticks, Cycle now) {
  advance(now);
  const ReferenceClock changed = reference_.with_rate(cycles, ticks, now_);
  if (changed == std::exchange(reference_, changed)) return;
  catch_up(in_use_, now_);
  for (unsigned index = 0; index < clocks_.size(); ++index) {
    if (!clocks_[index].steady() || clocks_[index].from_core) continue;
    const bool goes_on = (stopping_ >> index & 1) == 0;
    halt_clock(index);
    if (goes_on) run_clock(index);
  }
  reconsider_all();
  publish();
}

// Whether anything in this tile reads a pin of the port, other than that port.
bool Ports::is_sensed(unsigned index) const {
  bool sensed = (port_layouts()[index].all_pins & looped_) != 0 ||
                std::ranges::any_of(clocks_, [&](const ClockBlock& clock) {
                  return clock.source == index || clock.ready_in == index;
                });
  for_each_bit(in_use_ & ~(PortSet{1} << index), [&](unsigned other) {
    sensed = sensed || (port_layouts()[other].all_pins & port_layouts()[index].all_pins) != 0;
  });
  return sensed;
}

// A clock on a pin that nothing reads is hidden, so that its edges cost nothing.
void Ports::reconsider_all() {
  hidden_ = ready_ports_ = strobes_ = followers_ = 0;
  for (unsigned index = 0; index < clocks_.size(); ++index) {
    if (clocks_[index].source) followers_ |= 1U << index;
    if (const auto strobe = clocks_[index].ready_in) strobes_ |= PortSet{1} << *strobe;
  }
  isa::PinSet taken = 0;
  drive_ = {};
  for_each_bit(in_use_, [&](unsigned index) {
    PortState& state = states_[index];
    const isa::PinSet pins = port_layouts()[index].all_pins;
    if (state.port.role == Port::Role::ready) ready_ports_ |= PortSet{1} << index;
    state.is_sensed = is_sensed(index);
    if (state.port.role == Port::Role::clock && !state.is_sensed) hidden_ |= pins;
    state.own_pins = pins & ~taken;
    state.drive = {};
    taken |= pins;
  });
  follow_sources();
  for_each_bit(in_use_, [&](unsigned index) { reconsider(index); });
  survey_outputs();
  drive_changed_ = true;
}

}  // namespace sim
