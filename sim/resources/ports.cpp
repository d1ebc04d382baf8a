// The passing of time among ports, clocks and pins.
#include "sim/resources/ports.hpp"

#include <algorithm>
#include <utility>

#include "sim/resources/plain_edges.hpp"

namespace sim {

using isa::PinSet;
using isa::port_layouts;

Ports::Ports(const isa::Chip& chip) {
  clocks_.resize(chip.clock_blocks);
  reference_ = reference_.with_rate(chip.core_mhz, chip.reference_mhz, Cycle{0});
  divides_pins_ = chip.divides_pin_clocks;
  has_pad_control_ = chip.pad_control;
}

// Brings one port up to date, changes it, and draws the consequences. There are none if it was idle and still
// is.
void Ports::change_port(unsigned index, auto change) {
  PortState& state = states_[index];
  Port& port = state.port;
  catch_up(state, now_);
  change(port);
  if (state.is_idle && port.is_idle()) return;
  foresee(index);
  if (ready_ports_ != 0 || !is_counted_rightly(index, port)) update_drives(index);
  publish();
}

template <PortOp op>
[[gnu::flatten]] PortResult Ports::operate(Ports& ports, unsigned index, Word operand, Word bits) {
  if constexpr (op == PortOp::peek) {
    const PortState& state = ports.states_[index];
    const bool is_clock = state.port.role == Port::Role::clock;
    return PortResult::done(is_clock ? ports.clock_level(state.clock) : ports.input_of(state));
  }
  PortResult result;
  ports.change_port(index, [&](Port& port) { result = port.execute(op, operand, bits); });
  return result;
}

constinit const decltype(Ports::operations) Ports::operations =
    []<std::size_t... op>(std::index_sequence<op...>) {
      return std::array{Operation{operate<PortOp{op}>}...};
    }(std::make_index_sequence<std::tuple_size_v<decltype(Ports::operations)>>());

[[gnu::flatten]] void Ports::listen(unsigned port, bool on, Cycle now) {
  advance(now);
  if (states_[port].port.listening == on || (in_use_ >> port & 1) == 0) return;
  change_port(port, [on](Port& changed) { changed.listen(on); });
}

[[gnu::flatten]] void Ports::refresh(unsigned port, Cycle now) {
  advance(now);
  change_port(port, [](Port& changed) { changed.refresh(); });
}

void Ports::abandon(unsigned port, Cycle now) {
  advance(now);
  if (states_[port].port.awaited == Port::Awaited::nothing) return;
  change_port(port, [](Port& changed) { changed.awaited = Port::Awaited::nothing; });
}

void Ports::watch(PinSet pins) {
  watched_ = pins;
  catch_up(in_use_, now_);
  reconsider_all();
  publish();
}

std::vector<PinChange> Ports::take_output() { return std::exchange(output_, {}); }

void Ports::set_outside(PinDrive drive, Cycle cycle) {
  send({.cycle = cycle + input_latency, .kind = Arrival::Kind::outside_drive, .drive = drive});
  publish();
}

[[gnu::noinline, gnu::flatten]] void Ports::step_to(Cycle goal) {
  while (next_step_ <= goal) {
    now_ = next_step_;
    if (next_arrival() <= now_) take_arrivals();
    Cycle next = never;
    for_each_bit(busy_, [&](unsigned index) {
      const PortState& state = states_[index];
      if (state.due <= now_) take_due_edge(index, goal);
      next = std::min(next, state.due);
    });
    if (drive_changed_) send_drive();
    next_step_ = std::min(next, next_arrival());
  }
  find_next_event();
}

Cycle Ports::advance_to_news(Cycle first, Cycle last) {
  const PortSet ready = ready_;
  const unsigned stopping = stopping_;
  advance(first);
  while (ready_ == ready && next_event_ <= last && stopping_ == stopping && !has_output())
    advance(next_event_);
  return now_;
}

[[gnu::noinline, gnu::flatten]] void Ports::take_due_edge(unsigned index, Cycle goal) {
  PortState& state = states_[index];
  const bool carries_data = state.port.role == Port::Role::data;
  if (carries_data && state.due == state.eventful) {
    take_eventful_edge(state);
    return reconsider(index);
  }
  catch_up(state, now_);
  update_drive(index);
  if (!carries_data) return foresee(index);
  find_new_value(state);
  if (state.due == never) busy_ &= ~(PortSet{1} << index);
  if (!state.is_sensed && (port_layouts()[index].all_pins & watched_) == 0) skip_unseen_values(state, goal);
}

// And the plain edges before it.
void Ports::take_eventful_edge(PortState& state) const {
  const std::uint64_t edge = state.plain_until;
  if (edge != state.edges)
    state.port.pass_plain_edges(edge - state.edges, state.edges % 2 == 0, input_of(state), ready_pin(state));
  state.port.clock_edge(edge % 2 == 0, input_of(state), ready_pin(state));
  state.edges = edge + 1;
}

// If nothing else looks at a port's pins, a value that it shifts out matters only if it is on its way back in
// when the port is next used or turns round. So the port is next due just before that.
void Ports::skip_unseen_values(PortState& state, Cycle goal) const {
  const Cycle used = std::min(goal, state.eventful);
  const unsigned way_back = output_latency + input_latency + state.port.pad_delay;
  if (state.due != never && state.due + way_back < used) state.due = used - way_back;
}

// The levels of this cycle come before its edges.
void Ports::take_arrivals() {
  while (next_arrival() <= now_ && !arrivals_.back().is_edge()) {
    const Arrival arrival = arrivals_.back();
    arrivals_.pop_back();
    receive(arrival);
  }
  spread_levels();
  if (next_arrival() <= now_) take_edges();
  if (followers_ != 0) follow_sources();
}

// An edge may cancel others that are on their way, so they are taken out first.
[[gnu::noinline]] void Ports::take_edges() {
  std::vector<Arrival> edges;
  for (; next_arrival() <= now_; arrivals_.pop_back()) edges.push_back(arrivals_.back());
  for (const Arrival& edge : edges) {
    if (edge.kind == Arrival::Kind::delayed_edge) {
      give_edge(edge.index, edge.value != 0);
    } else {
      catch_up(ports_on(edge.index), now_);
      halt_clock(edge.index);
      for_each_bit(ports_on(edge.index), [&](unsigned port) { reconsider(port); });
    }
  }
}

void Ports::send(const Arrival& arrival) {
  arrivals_.push_back(arrival);
  auto place = arrivals_.end() - 1;
  if (place == arrivals_.begin()) return;
  for (; place != arrivals_.begin() && !arrival.comes_before(place[-1]); --place) place[0] = place[-1];
  *place = arrival;
}

void Ports::receive(const Arrival& arrival) {
  if (arrival.kind == Arrival::Kind::own_drive) {
    take_own_drive(arrival.drive);
  } else if (arrival.kind == Arrival::Kind::outside_drive) {
    outside_ = arrival.drive;
  } else {
    see_pins(arrival.index, arrival.value);
  }
}

// A loop is high if one of its pins is driven high or pulled up, and none is driven low.
void Ports::take_own_drive(PinDrive drive) {
  const PinSet changed = differences(drive, std::exchange(own_, drive));
  for_each_bit(changed & looped_, [&](unsigned pin) {
    const PinSet loop = loops_[pin];
    const bool is_high = ((drive.high & loop) != 0) & ((drive.driven & ~drive.high & loop) == 0);
    high_loops_ = (high_loops_ & ~loop) | loop * is_high;
  });
}

// Shows each port the new levels of its pins, after its pad's delay.
void Ports::spread_levels() {
  const PinSet levels =
      pin_levels(own_, {outside_.driven | looped_, (outside_.high & ~looped_) | high_loops_});
  PortSet affected = 0;
  for_each_bit(levels ^ std::exchange(levels_, levels),
               [&](unsigned pin) { affected |= isa::ports_of_pin(pin); });
  for_each_bit(affected & in_use_, [&](unsigned index) {
    const Word pins = port_layouts()[index].gather(levels);
    const unsigned delay = states_[index].port.pad_delay;
    if (delay == 0) return see_pins(index, pins);
    send({now_ + delay, Arrival::Kind::delayed_pad, static_cast<std::uint8_t>(index), pins});
  });
}

// The edges of earlier cycles saw the old levels, both on this port and on those that take it as a strobe. A
// port that drives its pins and is not due cannot have sampled them.
void Ports::see_pins(unsigned index, Word pins) {
  PortState& state = states_[index];
  PortSet affected =
      state.port.output && !state.port.listening && state.due > now_ ? 0 : in_use_ & PortSet{1} << index;
  if ((strobes_ >> index & 1) != 0) {
    for (unsigned clock = 0; clock < clocks_.size(); ++clock) {
      if (clocks_[clock].ready_in == index) affected |= ports_on(clock);
    }
  }
  if (affected != 0) return resample(index, affected, pins);
  state.pins = pins;
}

[[gnu::noinline, gnu::flatten]] void Ports::resample(unsigned index, PortSet affected, Word pins) {
  catch_up(affected, now_ - 1);
  states_[index].pins = pins;
  for_each_bit(affected & heeding_, [&](unsigned port) {
    if (states_[port].port.role == Port::Role::data) reconsider(port);
  });
}

// Gives their edges to the clock blocks whose source is a pin, if it has changed.
[[gnu::noinline]] void Ports::follow_sources() {
  for (unsigned rest = followers_; rest != 0; rest &= rest - 1) {
    const unsigned index = std::countr_zero(rest);
    ClockBlock& clock = clocks_[index];
    if (!clock.running) continue;
    const bool source_level = input_of(states_[*clock.source]) != 0;
    if (source_level == std::exchange(clock.source_level, source_level)) continue;

    bool rising = source_level;
    if (clock.divide != 0) {
      if (++clock.source_edges % (2 * clock.divide) != 0) continue;
      rising = clock.source_edges == 2 * clock.divide;
      if (!rising) clock.source_edges = 0;
    }
    const unsigned delay = rising ? clock.rise_delay : clock.fall_delay;
    if (delay == 0) {
      give_edge(index, rising);
    } else {
      send({now_ + delay, Arrival::Kind::delayed_edge, static_cast<std::uint8_t>(index), rising});
    }
  }
}

// An edge of a clock that is not steady. A long delay can put a fall after the next rise, and ports still get
// both.
void Ports::give_edge(unsigned clock, bool rising) {
  if (!clocks_[clock].running || clocks_[clock].steady()) return;
  clocks_[clock].level = rising;
  for_each_bit(ports_on(clock), [&](unsigned index) {
    PortState& state = states_[index];
    if (state.port.role == Port::Role::data) state.port.clock_edge(rising, input_of(state), ready_pin(state));
    reconsider(index);
  });
  if (!rising && (stopping_ >> clock & 1) != 0) halt_clock(clock);
}

bool Ports::ready_pin(const PortState& state) const {
  const auto& strobe = clocks_[state.clock].ready_in;
  return !strobe || input_of(states_[*strobe]) != 0;
}

void Ports::catch_up(PortState& state, Cycle cycle) const {
  const ClockBlock& clock = clocks_[state.clock];
  if (!clock.steady()) return;
  const std::uint64_t end = clock.waveform.edges_by(cycle);
  if (state.edges >= end) return;
  if (end > state.plain_until) return catch_up_by_rule(state, end);
  state.port.pass_plain_edges(end - state.edges, state.edges % 2 == 0, input_of(state), ready_pin(state));
  state.edges = end;
}

[[gnu::noinline, gnu::flatten]] void Ports::catch_up_by_rule(PortState& state, std::uint64_t end) const {
  if (state.port.role == Port::Role::data)
    give_edges(state.port, state.edges, end, input_of(state), ready_pin(state));
  state.edges = end;
}

void Ports::catch_up(PortSet ports, Cycle cycle) {
  for_each_bit(ports, [&](unsigned index) { catch_up(states_[index], cycle); });
}

// Draws the consequences of a change to a port.
void Ports::reconsider(unsigned index) {
  const Port& port = states_[index].port;
  if (ready_ports_ != 0 || !is_counted_rightly(index, port)) {
    update_drives(index);
  } else if (port.output || port.drive != Port::Drive::both || port.role != Port::Role::data) {
    update_drive(index);
  }
  foresee(index);
}

// Of the port, and of any that carries its ready-out signal.
[[gnu::noinline, gnu::flatten]] void Ports::update_drives(unsigned index) {
  update_drive(index);
  for_each_bit(ready_ports_, [&](unsigned other) {
    if (states_[other].ready_source == index) update_drive(other);
  });
  if (is_counted_rightly(index, states_[index].port)) return;
  outputs_ ^= PortSet{1} << index;
  survey_outputs();
}

void Ports::foresee(unsigned index) {
  PortState& state = states_[index];
  const Port& port = state.port;
  const PortSet bit = PortSet{1} << index;
  state.is_idle = port.is_idle() && port.role == Port::Role::data;
  if (state.is_idle) {
    state.due = state.eventful = never;
    state.plain_until = Port::endless;
    busy_ &= ~bit;
    attended_ &= ~bit;
    ready_ &= ~bit;
    heeding_ &= ~bit;
    return;
  }
  find_due_edge(state, index);
  busy_ = state.due != never ? busy_ | bit : busy_ & ~bit;
  heeding_ = port.heeds_pins() || !clocks_[state.clock].steady() ? heeding_ | bit : heeding_ & ~bit;
  attended_ &= ~bit;
  ready_ &= ~bit;
  if (!port.attended()) return;
  attended_ |= bit;
  if (port.ready()) ready_ |= bit;
}

void Ports::update_drive(unsigned index) {
  PortState& state = states_[index];
  const Port& port = state.port;
  const isa::PortLayout& layout = port_layouts()[index];

  Word value = port.shift;
  if (port.role == Port::Role::clock) value = clock_level(state.clock);
  if (port.role == Port::Role::ready)
    value = state.ready_source && states_[*state.ready_source].port.ready_out;

  PinDrive drive;
  if (port.driving || port.role != Port::Role::data) {
    drive = {layout.all_pins, layout.scatter(port.inverted ? ~value : value)};
  }
  if (port.drive == Port::Drive::high_with_pull_down) drive.driven = drive.high;
  if (port.drive == Port::Drive::low_with_pull_up) {
    drive.driven &= ~drive.high;
    drive.high = layout.all_pins & ~drive.driven;
  }
  if (drive == std::exchange(state.drive, drive)) return;
  drive_.driven ^= (drive_.driven ^ drive.driven) & state.own_pins;
  drive_.high ^= (drive_.high ^ drive.high) & state.own_pins;
  drive_changed_ = true;
}

// The next edge at which the port may change a pin or let a thread go on, if its inputs stay as they are.
void Ports::find_due_edge(PortState& state, unsigned index) {
  const Port& port = state.port;
  const ClockBlock& clock = clocks_[state.clock];
  state.due = state.eventful = never;
  state.plain_until = 0;
  if (!clock.steady() || port.role == Port::Role::ready) return;
  if (port.role == Port::Role::clock) {
    const bool seen = (port_layouts()[index].all_pins & (watched_ | ~hidden_)) != 0;
    if (seen) state.due = clock.waveform.edge(state.edges);
    return;
  }
  if (port.inert()) return;

  const std::uint64_t plain = port.plain_edges(state.edges % 2 == 0, input_of(state), ready_pin(state));
  state.plain_until = plain == Port::endless ? plain : state.edges + plain;
  if (plain != Port::endless) state.eventful = clock.waveform.edge(state.plain_until);
  find_new_value(state);
}

// Until its next eventful edge, a port is due only to shift out another value. Nor is it due at that edge, if
// it only runs dry there and nobody waits for that.
void Ports::find_new_value(PortState& state) const {
  const Port& port = state.port;
  const std::uint64_t edge = state.edges + port.edges_before_new_value(state.edges % 2 == 0);
  const bool runs_dry = port.output && !port.full && !port.attended() && port.strobes == Port::Strobes::none;
  state.due = edge < state.plain_until ? clocks_[state.clock].waveform.edge(edge)
              : runs_dry               ? never
                                       : state.eventful;
}

// Works out when there is more to do.
void Ports::publish() {
  if (drive_changed_) send_drive();
  Cycle next = next_arrival();
  for_each_bit(busy_, [&](unsigned index) { next = std::min(next, states_[index].due); });
  next_step_ = next;
  find_next_event();
}

// If no output is watched and no awaited port depends on a pin, then only the awaited ports matter to anyone,
// and the others can be left for later.
void Ports::find_next_event() {
  const PortSet awaited = attended_ & ~ready_;
  const bool each_step_matters = shows_outputs_ || (stopping_ | (awaited & heeding_)) != 0;
  next_event_ = each_step_matters ? next_step_ : never;
  if (each_step_matters) return;
  for_each_bit(awaited,
               [&](unsigned index) { next_event_ = std::min(next_event_, states_[index].eventful); });
}

// Sends what the ports now drive on its way to the pins, and from there back in.
[[gnu::noinline, gnu::flatten]] void Ports::send_drive() {
  drive_changed_ = false;
  const PinDrive shown = drive_.only(watched_ | contested_);
  const bool switched = watched_ != 0 && in_use_ != std::exchange(published_in_use_, in_use_);
  if (shown != std::exchange(published_, shown) || switched)
    output_.push_back({now_ + output_latency, shown, in_use_});
  const PinDrive echo = drive_.only(~hidden_);
  if (echo != std::exchange(echoed_, echo))
    send({.cycle = now_ + (output_latency + input_latency), .kind = Arrival::Kind::own_drive, .drive = echo});
}

}  // namespace sim
