#include "sim/system/simulation.hpp"

#include <fmt/core.h>

#include "sim/system/system.hpp"

namespace sim {

isa::Board board_of(const isa::Xe& xe, const std::string& path) {
  const isa::Sector* config = xe.find(isa::SectorType::system_config);
  if (!config) return isa::default_board();
  isa::Board board = isa::board_from_config(config->text(), path);
  if (const isa::Sector* xn = xe.find(isa::SectorType::xn)) isa::add_details_from_xn(board, xn->text());
  return board;
}

Simulation::Simulation(const isa::Xe& xe, const std::string& path, const isa::Board& board, EngineKind engine,
                       Supervisor& supervisor)
    : system_(std::make_unique<System>("board", board, boot_stages(xe, path, board), engine, supervisor)) {}

Simulation::~Simulation() = default;

Simulation::Outcome Simulation::run_until(Cycle limit) {
  return system_->run_until(system_->agenda().timebase().time_of(limit));
}

const std::string& Simulation::lack() const { return system_->lack(); }

void Simulation::stop() { system_->finish(Outcome::stopped); }

Cycle Simulation::now() const {
  const Agenda& agenda = system_->agenda();
  return agenda.timebase().first_cycle_from(agenda.present() + (agenda.is_acting() ? instant : Time{}));
}

const isa::Board& Simulation::board() const { return system_->board(); }
Tile& Simulation::tile(unsigned index) { return system_->tile(index).tile(); }
Engine& Simulation::engine(unsigned index) { return *system_->tile(index).engine(); }
bool Simulation::is_loaded(unsigned index) const { return system_->tile(index).engine() != nullptr; }
void Simulation::observe(unsigned index, SlotObserver& observer) { system_->tile(index).observe(observer); }

void Simulation::stop_observing(unsigned index, SlotObserver& observer) {
  system_->tile(index).stop_observing(observer);
}

void Simulation::watch_pins(unsigned index, std::function<void(Cycle, isa::PinSet)> on_change) {
  const auto probe = [on_change = std::move(on_change), timebase = system_->agenda().timebase(),
                      levels = isa::PinSet{}](Time time, const PinState& pins) mutable {
    if (std::exchange(levels, pins.levels()) != pins.levels())
      on_change(timebase.first_cycle_from(time), levels);
  };
  system_->tile(index).pins().probe(~isa::PinSet{}, probe);
}

std::vector<Simulation::LinkTraffic> Simulation::traffic() const {
  std::vector<LinkTraffic> all;
  const auto add = [&](std::string name, TokenCount count) {
    all.push_back({std::move(name), count.data, count.control});
  };
  for (unsigned index = 0; index < board().tiles.size(); ++index) {
    add(board().tiles[index].name + " to its switch", system_->tile(index).tokens_sent());
    add(board().tiles[index].name + " from its switch", system_->tile(index).tokens_received());
  }
  for (unsigned index = 0; index < board().links.size(); ++index) {
    const auto& ends = board().links[index].ends;
    for (const unsigned side : {0, 1}) {
      add(fmt::format("node {} link {} to node {}", ends[side].node, ends[side].link, ends[1 - side].node),
          system_->link(index).side(side).sent);
    }
  }
  return all;
}

}  // namespace sim
