#include "sim/system/tile_module.hpp"

#include <algorithm>
#include <utility>

#include "sim/core/waiting.hpp"
#include "sim/engine/counts/slot_counts.hpp"

namespace sim {

TileModule::TileModule(const sc_core::sc_module_name& name, Agenda& agenda, const isa::Board& board,
                       unsigned index)
    : sc_module(name),
      Actor(agenda),
      links{make_socket(0), make_socket(1), make_socket(2), make_socket(3)},
      memory_socket("memory", agenda, [this](Time time) -> Memory& { return memory_at(time); }),
      timebase_(board.tiles[index].chip.core_mhz),
      tile_(board.tiles[index].chip),
      pins_(agenda, tile_.ports, timebase_),
      lpddr_socket_("lpddr", tile_, timebase_) {
  tile_.rv32.fitted = board.tiles[index].rv32_core;
  tile_.channels.uplink_capacity = board.nodes[board.tiles[index].node].tokens_from_tile;
  pins_.before_input = [this] { before_input(); };
  pins_.on_input = [this] {
    tile_.after_input();
    after_input();
  };
}

Tile& TileModule::tile() {
  return_to_present();
  if (engine_) engine_->synchronise();
  return tile_;
}

// What the engine foresaw may hang on memory, so it must look again. An observed tile foresees nothing.
Memory& TileModule::memory_at(Time time) {
  catch_up(time);
  if (observers_.empty()) resume();
  return tile_.memory;
}

void TileModule::set_network_id(isa::NetworkId id) {
  return_to_present();
  tile_.channels.network_id = id;
}

Word TileModule::clock_control() { return tile().processor_state.registers[ProcessorState::control]; }

void TileModule::set_clocks(const TileClocks& clocks) {
  return_to_present();
  const ReferenceClock& reference = tile_.reference_clock();
  if (clocks.period == timebase_.period() &&
      reference.with_rate(clocks.core_cycles, clocks.reference_ticks, tile_.now) == reference)
    return;

  catch_up(agenda_.present() + instant);
  timebase_.set_period(tile_.now, clocks.period);
  tile_.set_reference_rate(clocks.core_cycles, clocks.reference_ticks);
  if (tile_.ports.has_output()) pins_.collect();
  pins_.retime();
  cancel_wake();
  resume();
}

const sc_core::sc_event& TileModule::notice_event() {
  announces_notices_ = true;
  return notice_event_;
}

void TileModule::catch_up(Time time) {
  return_to_present();
  const Cycle end = timebase_.first_cycle_from(time);
  if (!engine_) {
    tile_.now = std::max(tile_.now, end);
    return;
  }
  while (tile_.now < end) engine_->run(end);
  engine_->synchronise();
}

std::unique_ptr<Engine> TileModule::start(Address entry, EngineKind kind) {
  return_to_present();
  takes_shortcuts_ = kind != EngineKind::reference;
  tile_.start(entry);
  counts_ = nullptr;
  std::unique_ptr<Engine> old = std::exchange(engine_, make_engine(kind, tile_));
  if (!observers_.empty()) engine_->observe(this);
  resume();
  return old;
}

void TileModule::resume() {
  return_to_present();
  if (engine_) wake_at(timebase_.time_of(tile_.now));
}

void TileModule::observe(SlotObserver& observer) {
  return_to_present();
  observers_.push_back(&observer);
  if (engine_) engine_->observe(this);
}

void TileModule::stop_observing(SlotObserver& observer) {
  std::erase(observers_, &observer);
  if (engine_) engine_->observe(observers_.empty() ? nullptr : this);
}

void TileModule::count(SlotCounts& counts) {
  return_to_present();
  counts_ = &counts;
  engine_->count(counts);
}

bool TileModule::on_slot(const Tile& tile, const Slot& slot) {
  const Time time = timebase_.time_of(slot.cycle);
  agenda_.reach(time);
  for (SlotObserver* observer : observers_) {
    if (!observer->on_slot(tile, slot)) on_observer_stop();
  }
  return agenda_.covers(time + timebase_.period());
}

[[gnu::flatten]] void TileModule::act(Time now, Time horizon) {
  if (is_early_) {
    is_early_ = false;
    last_work_ = now;
  } else if (!tile_.threads_are_stuck()) {
    run(horizon);
    // The engine returns when a token is sent. If nobody else is due yet, the tile hands it over and goes on.
    while (tile_.channels.switch_has_work != 0 && tile_.notices.empty() && takes_shortcuts_) {
      hand_out();
      horizon = agenda_.horizon();
      if (timebase_.time_of(tile_.now) >= horizon || tile_.threads_are_stuck()) break;
      run(horizon);
    }
    last_work_ = agenda_.present();
  } else {
    run_while_stuck(now, horizon);
  }

  // The copy costs about as much as a turn for every 256 bytes of RAM, so it at most doubles the work.
  if (tile_.needs_attention()) {
    hand_out();
  } else if (++quiet_turns_ > tile_.memory.size() / 256 && takes_shortcuts_ && observers_.empty() &&
             !tile_.threads_are_stuck()) {
    return run_early();
  }
  plan();
}

void TileModule::run(Time horizon) {
  engine_->run(timebase_.first_cycle_from(horizon));
  agenda_.reach(timebase_.time_of(tile_.now - 1));
}

[[gnu::noinline]] void TileModule::run_while_stuck(Time now, Time horizon) {
  if (!tile_.at_rest()) {
    const bool works = !tile_.ports.only_tick();
    run(horizon);
    if (works) last_work_ = agenda_.present();
  } else if (!observers_.empty()) {
    // It has only the idle slots of threads in fast mode to show, and may be woken at any time.
    engine_->run(timebase_.cycle_at(now) + 1);
  }
}

[[gnu::noinline, gnu::flatten]] void TileModule::hand_out() {
  quiet_turns_ = 0;
  quiet_since_ = tile_.now;
  if (tile_.ports.has_output()) pins_.collect();
  const unsigned with_tokens = tile_.channels.switch_has_work & ~Channels::offer_again;
  tile_.channels.switch_has_work &= Channels::offer_again;
  for_each_bit(with_tokens, [this](unsigned link) { send_up(link); });
  if (tile_.channels.switch_has_work != 0) offer_again();
  if (!tile_.notices.empty()) deliver_notices();
}

// The longer the tile has been left alone, the further it goes. What is taken back is so a small part of the
// whole.
[[gnu::noinline]] void TileModule::run_early() {
  const Cycle end = tile_.now + std::clamp<std::uint64_t>((tile_.now - quiet_since_) / 2, 1 << 12, 1 << 22);
  if (!agenda_.covers(timebase_.time_of(tile_.now + (1 << 10)))) return plan();
  engine_->synchronise();
  snapshot_ = tile_;
  if (counts_ != nullptr) counts_->save();
  engine_->run(std::min(end, timebase_.first_cycle_from(agenda_.end())));
  is_early_ = true;
  wake_at(timebase_.time_of(tile_.now - 1));
}

[[gnu::noinline]] void TileModule::take_back() {
  is_early_ = false;
  quiet_turns_ = 0;
  engine_->restore(*snapshot_);
  if (counts_ != nullptr) counts_->restore();
  for (const Cycle end = timebase_.first_cycle_from(acted_until()); tile_.now < end;) engine_->run(end);
  cancel_wake();
  wake_at(timebase_.time_of(tile_.now));
}

void TileModule::before_input() {
  return_to_present();
  quiet_turns_ = 0;
  quiet_since_ = tile_.now;
}

[[gnu::noinline]] void TileModule::deliver_notices() {
  notices_.clear();
  notices_.swap(tile_.notices);
  const auto take = [this](Notice::Kind kind) {
    return std::erase_if(notices_, [kind](const Notice& notice) { return notice.kind == kind; }) != 0;
  };
  if (take(Notice::Kind::processor_state)) on_clock_control();
  if (take(Notice::Kind::lpddr)) lpddr_socket_.serve();
  if (notices_.empty()) return;
  for (const Notice& notice : notices_) on_notice(notice);
  if (announces_notices_) notice_event_.notify(to_sc_time(agenda_.meet_kernel()));
}

void TileModule::plan() {
  Cycle next = engine_->next_action();
  if (!observers_.empty()) next = std::min(next, tile_.pipeline.next_slot(tile_.now));
  if (next != never) wake_at(timebase_.time_of(next));
  is_busy_when_due_ = next != never && !only_clocks_run();
  if (!is_busy_when_due_) agenda_.ask_for_idle_check();
}

// Input takes effect in a cycle still to come, so a sleeping tile need not catch up to receive it.
[[gnu::noinline, gnu::flatten]] void TileModule::after_input() {
  reconsider_channels(tile_);
  if (!engine_) return;
  Cycle next = tile_.port_readiness.next;
  for_each_bit(tile_.pipeline.asking(), [&](unsigned number) {
    const Thread& thread = tile_.threads[number];
    const bool may_be_interrupted = !thread.wait && thread.takes_events();
    next = std::min(next, may_be_interrupted ? next_event_at(tile_, thread) : thread.wait.until);
  });
  if (next != never) wake_at(timebase_.time_of(std::max(next, tile_.now)));
}

bool TileModule::only_clocks_run() const {
  return tile_.threads_are_stuck() && (tile_.port_readiness.next == never || tile_.ports.only_tick());
}

Time TileModule::busy_until() const {
  if (!engine_) return {};
  return !is_early_ && only_clocks_run() ? std::max(last_work_, pins_.busy_until(~tile_.ports.clock_pins()))
                                         : forever;
}

LinkSocket TileModule::make_socket(unsigned link) {
  const auto on_token = [this, link](const Burst& burst, Time at) {
    receive(link, burst, at);
    return at;
  };
  const auto on_credit = [this, link](unsigned credits, Time at) {
    before_input();
    traffic_.passed_up[link] -= credits;
    const Cycle next = timebase_.cycle_at(at) + 1;
    for (unsigned n = 0; n < credits; ++n) tile_.channels.take(link, next);
    if (tile_.channels.changed != 0) after_input();
  };
  return {on_token, on_credit};
}

void TileModule::send_up(unsigned link) {
  const auto& tokens = tile_.channels.uplinks[link].tokens;
  for (unsigned& passed = traffic_.passed_up[link]; passed < tokens.size();) {
    const Uplink::Entry& first = tokens[passed++];
    Burst burst({first.token, first.destination});
    while (passed < tokens.size() && tokens[passed].sent == first.sent && burst.can_grow())
      burst.add(tokens[passed++].token);
    for (const Token token : burst) traffic_.sent.add(token);
    links[link].out.send(burst, timebase_.time_of(first.sent + tile_.chip.latency.to_switch));
  }
}

[[gnu::flatten]] void TileModule::receive(unsigned link, const Burst& burst, Time at) {
  before_input();
  const Cycle arrival = timebase_.first_cycle_from(at) + tile_.chip.latency.from_switch;
  Fifo<Arrival, 16>& held = traffic_.downlinks[link];
  unsigned taken = 0;
  for (const Token token : burst) {
    traffic_.received.add(token);
    if (held.empty() && tile_.channels.offer(link, burst.destination, token, arrival)) {
      ++taken;
    } else {
      held.push({{token, burst.destination}, arrival});
    }
  }
  if (taken != 0) links[link].in.give_credit(agenda_.present(), taken);
  if (tile_.channels.switch_has_work != 0) offer_again();
  if (tile_.channels.changed != 0) after_input();
}

[[gnu::noinline]] void TileModule::offer_again() {
  unsigned& work = tile_.channels.switch_has_work;
  while ((work & Channels::offer_again) != 0) {
    work &= ~Channels::offer_again;
    const Cycle next = timebase_.cycle_at(agenda_.present()) + 1;
    for (unsigned link = 0; link < links.size(); ++link) {
      for (Fifo<Arrival, 16>& held = traffic_.downlinks[link]; !held.empty(); held.pop()) {
        const auto [routed, arrival] = held.front();
        if (!tile_.channels.offer(link, routed.destination, routed.token, std::max(arrival, next))) break;
        links[link].in.give_credit(agenda_.present());
      }
    }
  }
  if (tile_.channels.changed != 0) after_input();
}

}  // namespace sim
