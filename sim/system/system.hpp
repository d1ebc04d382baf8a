// A whole board as one SystemC module: tiles, switches and links, built from the board's description and
// started by the XE's boot script. Test benches reach it through `Simulation::system`.
#pragma once

#include <memory>
#include <optional>

#include "sim/system/boot.hpp"
#include "sim/system/simulation.hpp"
#include "sim/system/switch.hpp"
#include "sim/system/wiring.hpp"

namespace sim {

class System : public sc_core::sc_module {
 public:
  using Outcome = Simulation::Outcome;

  System(const sc_core::sc_module_name& name, const isa::Board& board, std::vector<Stage> stages,
         EngineKind engine, Supervisor& supervisor);

  const isa::Board& board() const { return board_; }
  Agenda& agenda() { return agenda_; }
  Wiring& wiring() { return *wiring_; }
  TileModule& tile(unsigned index) { return *tiles_[index]; }
  const Link& link(unsigned index) const { return *links_[index]; }

  // The wire of one bit of a port; see `Wiring::find_port` for the names.
  Wire& pin(std::string_view port, unsigned bit = 0) { return wiring_->wire(port, bit); }

  Outcome run_until(Time end);
  // Ends the run when the present cycle is over. `stopped` overrules any other outcome.
  void finish(Outcome outcome);
  // After `no_input`: what the program waits for.
  const std::string& lack() const { return lack_; }

 private:
  // The first actor, so that a stage loads before any tile runs on.
  class Loader : public Actor {
   public:
    Loader(Agenda& agenda, System& system) : Actor(agenda), system_(system) { wake_at({}); }
    using Actor::wake_at;
    void act(Time now, Time) override { system_.load_stage(now); }

   private:
    System& system_;
  };

  void add_tile(unsigned index);
  void add_switch(unsigned node);
  void add_link(const isa::BoardLink& description);

  void load_stage(Time now);
  void take_notice(unsigned tile, const Notice& notice);
  bool look_for_deadlock();

  const isa::Board board_;
  const std::vector<Stage> stages_;
  const EngineKind engine_;
  Supervisor& supervisor_;
  const Routes routes_;

  Agenda agenda_;
  Loader loader_;
  std::vector<std::unique_ptr<TileModule>> tiles_;
  std::vector<std::unique_ptr<Switch>> switches_;
  std::vector<std::unique_ptr<Link>> links_;
  std::optional<Wiring> wiring_;

  std::size_t stages_loaded_ = 0;
  std::set<unsigned> undone_;  // tiles of this stage
  Outcome outcome_ = Outcome::reached;
  std::string lack_;
  unsigned last_busy_tile_ = 0;
};

}  // namespace sim
