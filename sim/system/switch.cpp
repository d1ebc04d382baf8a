#include "sim/system/switch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/resources/ports.hpp"

namespace sim {
namespace {

constexpr unsigned register_cycles = 4;  // from the end of a request to the start of its answer
constexpr std::size_t max_reports = 16;

// xSCOPE's packets are for channel end 1 of a debug adapter, and the first two begin with END and with this.
// They are dropped without a warning, as they are on a board that has no adapter plugged in.
constexpr std::uint8_t xscope_hello = 0x55;

bool greets_xscope(const RoutedToken& first) {
  const auto [value, control] = first.token;
  return control && (value == Token::end || value == xscope_hello) && number_of(first.destination) == 1;
}

}  // namespace

Switch::Switch(const sc_core::sc_module_name& name, Agenda& agenda, const isa::Board& board, unsigned node,
               const Routes& routes, bool cold, WarningSink warn)
    : sc_module(name),
      Actor(agenda),
      node_(node),
      description_(board.nodes[node]),
      routes_(routes),
      cold_(cold),
      clocks_(board, node),
      warn_(std::move(warn)),
      tiles_(std::ranges::count(board.tiles, node, &isa::BoardTile::node)),
      first_link_port_(tiles_ * isa::links_per_tile),
      register_port_(first_link_port_ + description_.links),
      state_{{description_.family, cold ? isa::NetworkId{0} : description_.id}},
      sockets_(register_port_ + 1),
      links_(description_.links) {
  is_busy_when_due_ = true;
  clocks_.reset(state_.registers);
  state_.cycle = clocks_.switch_period(state_.registers);
  state_.tile_registers.resize(tiles_);
  state_.ports.resize(sockets_.size());
  for (unsigned port = 0; port < first_link_port_; ++port) open_port(port, description_.tokens_to_tile);
  state_.ports[register_port_].credits = state_.ports[register_port_].capacity = 1;
}

LinkSocket& Switch::open_port(unsigned number, unsigned capacity) {
  state_.ports[number].credits = state_.ports[number].capacity = capacity;
  const auto on_token = [this, number](const Burst& burst, Time at) {
    receive(number, burst, at);
    return at;
  };
  const auto on_credit = [this, number](unsigned credits, Time at) {
    state_.ports[number].credits += credits;
    if (state_.wants_credit) move_at(at + state_.cycle);
  };
  return *(sockets_[number] = std::make_unique<LinkSocket>(on_token, on_credit));
}

LinkSocket& Switch::socket_for_tile(unsigned tile_number, unsigned link) {
  return *sockets_[tile_number * isa::links_per_tile + link];
}

void Switch::connect(const isa::BoardLink& description, Link& link, unsigned side) {
  const unsigned number = description.ends[side].link;
  open_port(first_link_port_ + number, description.buffer_tokens).bind(link.sockets[side]);
  links_[number] = {&link, side};
  if (!cold_) {
    state_.registers.set_link(
        number, {true, description.wires == 5, description.symbol_delay, description.token_delay});
  }
  configure_link(number);
}

TileClocks Switch::tile_clocks(unsigned tile_number, Word control) const {
  return clocks_.tile_clocks(state_.registers, state_.tile_registers[tile_number][NodeClocks::tile_divider],
                             control);
}

void Switch::restore(const SwitchState& state) {
  state_ = state;
  cancel_wake();
  wake_at(state_.next_move);
}

void Switch::move_at(Time time) {
  state_.next_move = std::min(state_.next_move, time);
  wake_at(time);
}

void Switch::receive(unsigned port, const Burst& burst, Time at) {
  auto& input = state_.ports[port].input;
  if (input.empty()) {
    state_.queue.push_back(port);
    move_at(at);
  }
  for (const Token token : burst) input.push({{token, burst.destination}, at});
}

// A port whose packet has ended goes to the back of the queue, so that senders take turns.
[[gnu::flatten]] void Switch::act(Time now, Time) {
  state_.next_move = forever;
  state_.last_move = now;
  state_.wants_credit = false;

  std::vector<unsigned>& queue = state_.queue;
  std::size_t kept = 0;
  bool has_ended_packet = false;
  for (std::size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): it may grow
    const unsigned port = queue[next];
    const bool has_ended = forward(port, now);
    has_ended_packet |= has_ended;
    if (state_.ports[port].input.empty()) continue;
    if (has_ended) {
      served_.push_back(port);
    } else {
      queue[kept++] = port;
    }
  }
  queue.resize(kept);
  if (!served_.empty()) [[unlikely]] {
    queue.insert(queue.end(), served_.begin(), served_.end());
    served_.clear();
  }
  if (has_ended_packet && !queue.empty()) move_at(now + state_.cycle);
}

// Moves on as many of the port's tokens as can go now. Returns whether its packet has ended.
bool Switch::forward(unsigned port, Time now) {
  Port& from = state_.ports[port];
  while (!from.input.empty()) {
    const auto [token, arrival] = from.input.front();
    if (arrival <= now && from.route == no_route) {
      const bool is_greeting = greets_xscope(token) && ports_towards(token.destination).set == 0;
      if (is_greeting && token.token.value == xscope_hello) state_.reported.insert(token.destination);
      from.route = is_greeting ? discard : open_route(token.destination, now);
    }

    Port* to = from.route < discard ? &state_.ports[from.route] : nullptr;
    if (const Time ready = std::max(arrival, to ? to->free_at : now); ready > now) {
      move_at(ready);
      return false;
    }
    if (from.route == no_route || (to && to->credits == 0)) {
      state_.wants_credit = true;
      return false;
    }

    // A tile takes any number of tokens at once, and a link one at a time.
    Burst burst(from.input.pop().token);
    if (from.route < first_link_port_) {
      while (!from.input.empty() && from.input.front().at <= now && burst.can_grow() &&
             burst.size < to->credits)
        burst.add(from.input.pop().token.token);
    }
    if (from.route == register_port_) {
      take_request(token, now);
    } else if (to) {
      to->credits -= burst.size;
      to->free_at = sockets_[from.route]->out.send(burst, now);
    }
    if (port != register_port_) sockets_[port]->in.give_credit(now, burst.size);

    if (burst.back().closes_route()) {
      if (to) to->held = false;
      from.route = no_route;
      return true;
    }
  }
  return false;
}

Switch::Ports Switch::ports_towards(ResourceId destination) const {
  const unsigned id = network_id_of(destination);
  if (const auto tile = state_.registers.local_number(id)) {
    const bool configures = type_of(destination) == ResourceType::configuration;
    if (configures && number_of(destination) == switch_configuration) return {register_port_, 1};
    if (*tile >= tiles_) return {};
    if (configures) return {register_port_, number_of(destination) == tile_configuration};
    return {*tile * isa::links_per_tile, (1U << isa::links_per_tile) - 1};
  }

  Word links = state_.registers.has_directions() ? state_.registers.links_towards(id, links_.size())
                                                 : routes_.links_towards(node_, id);
  for_each_bit(links, [&](unsigned number) {
    if (!links_[number].link || !links_[number].link->is_up()) links &= ~(Word{1} << number);
  });
  return {first_link_port_, links};
}

// A packet must not overtake an earlier one to the same place, so it follows any that is still in the buffer
// beyond. Otherwise it waits for an output with nothing ahead of it.
unsigned Switch::open_route(ResourceId destination, Time now) {
  const auto [first, set] = ports_towards(destination);
  if (set == 0) {
    report(destination, "has no route", now);
    return discard;
  }

  unsigned chosen = no_route;
  for (Word rest = set; rest != 0; rest &= rest - 1) {
    const unsigned number = first + std::countr_zero(rest);
    const Port& port = state_.ports[number];
    const bool drained = port.credits == port.capacity && (number != register_port_ || port.input.empty());
    if (!drained && port.destination == destination && number != register_port_) {
      chosen = port.held ? no_route : number;
      break;
    }
    if (drained && !port.held && chosen == no_route) chosen = number;
  }
  if (chosen != no_route) {
    state_.ports[chosen].held = true;
    state_.ports[chosen].destination = destination;
  }
  return chosen;
}

std::vector<BlockedPacket> Switch::blocked_packets() const {
  std::vector<BlockedPacket> packets;
  for (const unsigned waiting : state_.queue) {
    if (state_.ports[waiting].route != no_route) continue;
    const ResourceId destination = state_.ports[waiting].input.front().token.destination;
    const Ports outputs = ports_towards(destination);
    BlockedPacket packet{destination, node_, outputs.first < first_link_port_};
    for_each_bit(outputs.set, [&](unsigned bit) {
      const Port& port = state_.ports[outputs.first + bit];
      if (port.held || port.credits != port.capacity) packet.holders.push_back(port.destination);
    });
    if (outputs.set != 0 && std::cmp_equal(packet.holders.size(), std::popcount(outputs.set)))
      packets.push_back(std::move(packet));
  }
  return packets;
}

[[gnu::noinline]] void Switch::report(ResourceId destination, const char* problem, Time now) {
  if (state_.reported.size() >= max_reports || !state_.reported.insert(destination).second) return;
  warn_(now, fmt::format("a packet for {:#010x} {} at the switch of node {}, and is dropped",
                         raw(destination), problem, node_));
}

[[gnu::noinline]] void Switch::take_request(const RoutedToken& token, Time now) {
  if (!token.token.closes_route()) {
    if (state_.request.size() <= ConfigRequest::max_tokens) state_.request.push_back(token.token);
    return;
  }
  if (token.token.value == Token::pause) return;

  const auto request = ConfigRequest::parse(state_.request);
  state_.request.clear();
  if (!request) return report(token.destination, "is neither a read nor a write of a register", now);
  const auto result = obey(*request, token.destination, now);
  if (!request->reply_to) return;
  for (const Token answer : request->reply(result)) {
    receive(register_port_, RoutedToken{answer, *request->reply_to}, now + register_cycles * state_.cycle);
  }
}

std::optional<Word> Switch::obey(const ConfigRequest& request, ResourceId unit, Time now) {
  if (request.number >= SwitchRegisters::count)
    return number_of(unit) == tile_configuration ? std::nullopt : obey_for_peripheral(request, now);
  if (number_of(unit) == tile_configuration) {
    const unsigned tile = network_id_of(unit) % isa::ids_per_node(description_.family);
    if (request.writes) write_tile_register(tile, request.number, request.value, now);
    return state_.tile_registers[tile][request.number];
  }

  if (request.writes) write_register(request.number, request.value, now);
  const unsigned link = request.number - SwitchRegisters::first_link;
  const bool is_up = link < links_.size() && links_[link].link && links_[link].link->is_up();
  return state_.registers.read(request.number) | (is_up ? SwitchRegisters::link_has_credit : 0);
}

// An XS3 sets up its peripherals through the switch. Their registers here only keep what is written. That is
// enough for the LPDDR, which works from the start.
std::optional<Word> Switch::obey_for_peripheral(const ConfigRequest& request, Time now) {
  constexpr unsigned lpddr = 0xc000, mipi = 0xe000, usb = 0xf000, watchdog = 0xf020;
  const unsigned number = request.number;
  if (description_.family != isa::Family::xs3 || number < lpddr) return std::nullopt;
  if (number >= mipi) report_use_of(number >= watchdog ? "watchdog" : number >= usb ? "USB" : "MIPI", now);
  if (request.writes) state_.peripheral_registers[number] = request.value;
  return state_.peripheral_registers[number];
}

void Switch::report_use_of(std::string_view hardware, Time now) {
  if (state_.reported_hardware.insert(hardware).second)
    warn_(now,
          fmt::format("the {} hardware is not modelled, so it does nothing on node {}", hardware, node_));
}

void Switch::write_register(unsigned number, Word value, Time now) {
  state_.registers.write(number, value);
  if (number == SwitchRegisters::node_id) on_new_id();
  if (const unsigned link = number - SwitchRegisters::first_link; link < links_.size()) configure_link(link);

  if (number == SwitchRegisters::application_divider || number == SwitchRegisters::application_pll ||
      number == SwitchRegisters::application_fraction)
    return on_new_application_clock();
  if (number < SwitchRegisters::pll || number > SwitchRegisters::reference_divider) return;
  if (const auto caveat = number == SwitchRegisters::pll ? clocks_.caveat_of_pll(value) : std::nullopt)
    warn_(now, fmt::format("the PLL of node {} is written: {}", node_, *caveat));
  state_.cycle = clocks_.switch_period(state_.registers);
  for (unsigned link = 0; link < links_.size(); ++link) configure_link(link);
  on_new_clocks();
  on_new_application_clock();
}

void Switch::write_tile_register(unsigned tile, unsigned number, Word value, Time now) {
  state_.tile_registers[tile][number] = value;
  if (number != NodeClocks::tile_divider) return;
  if ((value & NodeClocks::stop_tile) != 0)
    warn_(now,
          fmt::format("stopping a tile's clock is not modelled, so tile {} of node {} goes on", tile, node_));
  on_new_clocks();
}

void Switch::configure_link(unsigned number) {
  const auto [link, side] = links_[number];
  if (link) link->configure(side, state_.registers.link(number), state_.cycle);
}

}  // namespace sim
