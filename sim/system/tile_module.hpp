// A tile as a SystemC module: the plain C++ machine, the engine that advances it, its pins, and the sockets
// of its four links to the switch. It sleeps until the first cycle in which it could do something that others
// can see, and then runs until somebody else is due.
//
// Two busy tiles would so take turns at nearly every slot, even if they never spoke to each other. So a tile
// that has had many turns with no input or output makes a copy of itself and runs on *early*, past the
// others, until it has something to show. That waits for its time. If input comes first, or anybody looks,
// the tile goes back to the copy and runs up to the present again.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "isa/board/board.hpp"
#include "sim/engine/engine.hpp"
#include "sim/system/lpddr.hpp"
#include "sim/system/memory_socket.hpp"
#include "sim/system/node_clocks.hpp"
#include "sim/system/tile_pins.hpp"
#include "sim/system/token_socket.hpp"

namespace sim {

class TileModule : public sc_core::sc_module, private Actor, private SlotObserver {
 public:
  TileModule(const sc_core::sc_module_name& name, Agenda& agenda, const isa::Board& board, unsigned index);

  std::array<LinkSocket, isa::links_per_tile> links;
  MemorySocket memory_socket;  // need not be bound

  std::function<void(const Notice&)> on_notice;
  std::function<void()> on_observer_stop;
  std::function<void()> on_clock_control;  // the program may have changed `clock_control`

  // To put a model of your own behind the cache, bind this before the first run.
  LpddrSocket& lpddr_socket() { return lpddr_socket_; }

  // The fast engine lets threads run ahead of the tile's time. This brings them back first, so ask again
  // after the tile has run, and do not keep the reference. For the ports alone, `ports` is quicker.
  Tile& tile();
  Ports& ports() {
    return_to_present();
    return tile_.ports;
  }
  Engine* engine() const { return engine_.get(); }  // null until it has been started
  TilePins& pins() { return pins_; }
  const TilePins& pins() const { return pins_; }
  const Timebase& timebase() const { return timebase_; }

  // For other modules: it fires at the time of each cycle that has notices, such as that of an `msync` which
  // starts threads.
  const sc_core::sc_event& notice_event();
  const std::vector<Notice>& notices() const { return notices_; }

  // Simulates the cycles before `time`, in which nothing is due, and synchronises the engine.
  void catch_up(Time time);
  // Sends thread 0 to `entry`, with a new engine. Gives back the old one.
  std::unique_ptr<Engine> start(Address entry, EngineKind kind);
  // To be called when the tile may have been changed from outside.
  void resume();
  void observe(SlotObserver& observer);
  void stop_observing(SlotObserver& observer);
  // Counts the slots from now until the next `start`. Ask for the `tile` before reading the counts.
  void count(SlotCounts& counts);

  void set_network_id(isa::NetworkId id);
  Word clock_control();
  // They take effect from the next cycle.
  void set_clocks(const TileClocks& clocks);

  // When it last did anything but tick a clock on a pin; `forever` while it can go on without input.
  Time busy_until() const;

  const TokenCount& tokens_sent() const { return traffic_.sent; }
  const TokenCount& tokens_received() const { return traffic_.received; }

 private:
  struct Arrival {
    RoutedToken token;
    Cycle at{};
  };

  // A token stays in its uplink until the switch returns the credit for it.
  struct Traffic {
    std::array<unsigned, isa::links_per_tile> passed_up{};
    std::array<Fifo<Arrival, 16>, isa::links_per_tile> downlinks;
    TokenCount sent, received;
  };

  void act(Time now, Time horizon) override;
  void run(Time horizon);
  void run_while_stuck(Time now, Time horizon);
  void hand_out();
  void run_early();
  void return_to_present() {
    if (is_early_) take_back();
  }
  void take_back();
  void before_input();
  bool on_slot(const Tile& tile, const Slot& slot) override;
  Follower* follower() override { return observers_.size() == 1 ? observers_.front()->follower() : nullptr; }
  Escort* escort() override { return observers_.size() == 1 ? observers_.front()->escort() : nullptr; }
  Memory& memory_at(Time time);
  void deliver_notices();
  void plan();
  void after_input();
  bool only_clocks_run() const;

  LinkSocket make_socket(unsigned link);
  void send_up(unsigned link);
  void receive(unsigned link, const Burst& burst, Time at);
  void offer_again();

  Timebase timebase_;
  Tile tile_;
  std::unique_ptr<Engine> engine_;
  TilePins pins_;
  LpddrSocket lpddr_socket_;
  Traffic traffic_;
  Time last_work_{};

  bool takes_shortcuts_ = false;  // the reference engine takes none
  bool is_early_ = false;
  std::optional<Tile> snapshot_;
  unsigned quiet_turns_ = 0;  // since the last input or output
  Cycle quiet_since_{};

  std::vector<SlotObserver*> observers_;
  SlotCounts* counts_ = nullptr;
  std::vector<Notice> notices_;
  sc_core::sc_event notice_event_;
  bool announces_notices_ = false;
};

}  // namespace sim
