#include "sim/system/system.hpp"

#include <algorithm>

#include "isa/error.hpp"

namespace sim {
namespace {

std::string numbered(std::string_view kind, std::size_t number) { return fmt::format("{}{}", kind, number); }

// The pins whose changes could let one of the tile's threads go on.
isa::PinSet awaited_pins(const Ports& ports) {
  isa::PinSet pins = 0;
  for (unsigned index = 0; ports.attended() && index < isa::port_count; ++index) {
    if (!ports.port(index).attended()) continue;
    const ClockBlock& clock = ports.clock_blocks()[ports.clock_of(index)];
    pins |= isa::port_layouts()[index].all_pins;
    for (const auto port : {clock.source, clock.ready_in})
      pins |= port ? isa::port_layouts()[*port].all_pins : 0;
  }
  return pins;
}

}  // namespace

System::System(const sc_core::sc_module_name& name, const isa::Board& board, std::vector<Stage> stages,
               EngineKind engine, Supervisor& supervisor)
    : sc_module(name),
      board_(board),
      stages_(std::move(stages)),
      engine_(engine),
      supervisor_(supervisor),
      routes_(board_),
      agenda_("agenda", Timebase(board_.tiles.front().chip.core_mhz)),
      loader_(agenda_, *this) {
  agenda_.on_lull = [this] { return look_for_deadlock(); };
  agenda_.on_warning = [this](const std::string& text) { supervisor_.warn(text); };
  for (unsigned index = 0; index < board_.tiles.size(); ++index) add_tile(index);
  for (unsigned node = 0; node < board_.nodes.size(); ++node) add_switch(node);
  for (const isa::BoardLink& link : board_.links) add_link(link);
  wiring_.emplace("wiring", agenda_, board_, tiles_);
}

void System::add_tile(unsigned index) {
  TileModule& tile = *tiles_.emplace_back(
      std::make_unique<TileModule>(numbered("tile", index).c_str(), agenda_, board_, index));
  tile.on_notice = [this, index](const Notice& notice) { take_notice(index, notice); };
  tile.on_observer_stop = [this] { finish(Outcome::stopped); };
}

// A vendor's set-up stage numbers the nodes and switches the links on, except on an XS1-G, which needs no
// such help.
void System::add_switch(unsigned node) {
  const isa::Family family = board_.nodes[node].family;
  const auto is_here = [&](const Launch& launch) { return board_.tiles[launch.tile].node == node; };
  const bool cold = board_.from_vendor && stages_.size() > 1 && family != isa::Family::xs1_g &&
                    std::ranges::any_of(stages_[0], is_here);
  Switch& hub = *switches_.emplace_back(
      std::make_unique<Switch>(numbered("switch", node).c_str(), agenda_, board_, node, routes_, cold));

  std::vector<TileModule*> tiles;
  for (unsigned index = 0; index < tiles_.size(); ++index) {
    if (board_.tiles[index].node != node) continue;
    for (unsigned link = 0; link < isa::links_per_tile; ++link) {
      tiles_[index]->links[link].bind(hub.socket_for_tile(tiles.size(), link));
    }
    tiles.push_back(tiles_[index].get());
  }
  hub.on_new_id = [&hub, tiles] {
    for (unsigned number = 0; number < tiles.size(); ++number) {
      tiles[number]->tile().channels.network_id = hub.id() + number;
    }
  };
  hub.on_new_id();
}

void System::add_link(const isa::BoardLink& description) {
  Link& link = *links_.emplace_back(std::make_unique<Link>(numbered("link", links_.size()).c_str()));
  for (const unsigned side : {0, 1}) switches_[description.ends[side].node]->connect(description, link, side);
}

System::Outcome System::run_until(Time end) {
  outcome_ = Outcome::reached;
  for (const auto& tile : tiles_) tile->resume();
  agenda_.run_until(end);
  if (sc_core::sc_get_status() == sc_core::SC_STOPPED) return Outcome::stopped;

  for (const auto& tile : tiles_) tile->catch_up(kernel_time());
  if (kernel_time() >= end_of_time && outcome_ == Outcome::reached) {
    isa::fail("the board has run for 100 days of simulated time, which is the limit");
  }
  return outcome_;
}

void System::finish(Outcome outcome) {
  if (outcome_ == Outcome::reached || outcome == Outcome::stopped) outcome_ = outcome;
  agenda_.end_at(agenda_.present() + instant);
}

void System::load_stage(Time now) {
  const Stage& stage = stages_[stages_loaded_++];
  for (const Launch& launch : stage) {
    TileModule& module = *tiles_[launch.tile];
    Tile& tile = module.tile();
    module.catch_up(now);
    for (Launch::Piece piece : launch.pieces) {
      piece.data.resize(piece.size);
      tile.memory.write(piece.address, piece.data);
    }
    const auto host_call = launch.elf ? launch.elf->value("_DoSyscall") : std::nullopt;
    tile.set_host_call_entry(Address{host_call.value_or(0)});

    const auto old_engine = module.start(launch.entry, engine_);  // which the supervisor may still refer to
    undone_.insert(launch.tile);
    supervisor_.loaded(launch.tile, tile, *module.engine(), launch.elf, stages_loaded_ == stages_.size());
  }
}

void System::take_notice(unsigned tile, const Notice& notice) {
  const Supervisor::Verdict verdict = supervisor_.notice(tile, notice);
  if (verdict == Supervisor::Verdict::stop) finish(Outcome::stopped);
  if (verdict != Supervisor::Verdict::tile_done) return;

  undone_.erase(tile);
  if (!undone_.empty()) return;
  if (stages_loaded_ == stages_.size()) return finish(Outcome::all_done);
  const Timebase& timebase = agenda_.timebase();
  loader_.wake_at(timebase.time_of(timebase.cycle_at(agenda_.present()) + 1));
}

// The board is deadlocked when nothing on it moves, and no thread waits for a pin that something may yet
// change. Returns whether that hangs on what the kernel still has to do.
bool System::look_for_deadlock() {
  if (undone_.empty() || outcome_ != Outcome::reached) return false;

  Time last = agenda_.present() - instant;
  for (std::size_t count = 0; count < tiles_.size(); ++count) {
    last = std::max(last, tiles_[last_busy_tile_]->busy_until());
    if (last == forever) return false;
    last_busy_tile_ = (last_busy_tile_ + 1) % tiles_.size();
  }
  for (const auto& hub : switches_) last = std::max(last, hub->busy_until());
  if (last == forever) return false;

  bool awaits_wire = false, clocks_wire = false;
  const std::string* lack = nullptr;
  for (unsigned index = 0; index < tiles_.size(); ++index) {
    const Ports& ports = tiles_[index]->tile().ports;
    const isa::PinSet wired = tiles_[index]->pins().wired(), awaited = wired != 0 ? awaited_pins(ports) : 0;
    for (const Wiring::Source& source : wiring_->sources()) {
      if (source.tile != index || (awaited & source.pins) == 0) continue;
      if (!source.lack) return true;
      if (!lack) lack = &*source.lack;
    }
    awaits_wire = awaits_wire || (awaited & wired) != 0;
    clocks_wire = clocks_wire || (ports.clock_pins() & wired) != 0;
  }
  if (awaits_wire && (clocks_wire || sc_core::sc_pending_activity())) return true;

  outcome_ = lack ? Outcome::no_input : Outcome::deadlock;
  if (lack) lack_ = *lack;
  agenda_.end_at(last + instant);
  return false;
}

}  // namespace sim
