// The channel ends of one tile, and the tile's links to its switch.
//
// A channel end sends to the destination that `setd` gave it. Its first token opens a route, which no other
// sender can use until END or PAUSE closes it. Within the tile a token goes straight into the destination's
// buffer, marked with the cycle at which it arrives. A token for anywhere else goes into an uplink, from
// which the switch takes it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "isa/chip.hpp"
#include "sim/resources/input_buffer.hpp"
#include "sim/resources/misuse.hpp"

namespace sim {

// Its size is a power of two, which makes an end quick to find by its number.
struct alignas(256) ChannelEnd {
  enum class Route : std::uint8_t { closed, requested, local, uplink, discard };

  // A sender is the number of one of this tile's channel ends, or `from_switch` plus that of a link.
  using Sender = std::uint16_t;
  static constexpr Sender from_switch = 32, nobody = 0xff;

  bool in_use = false;
  unsigned waiters = 0;         // bit n: thread n is paused here
  unsigned user = max_threads;  // the last thread to have tried input or output here, if any has

  ResourceId destination{};
  Word network = 0;
  Route route = Route::closed;
  unsigned uplink = 0;   // that the route holds
  Cycle unblocked_at{};  // when room or the route was last freed for it

  InputBuffer input;
  Sender sender = nobody;   // whose route to this end is open
  Fifo<Sender, 36> queued;  // who asked for it meanwhile, of 32 ends and 4 links

  bool operator==(const ChannelEnd&) const = default;
};

struct Uplink {
  struct Entry {
    Token token;
    ResourceId destination{};
    Cycle sent{};
    bool operator==(const Entry&) const = default;
  };

  Fifo<Entry, 16> tokens;
  ChannelEnd::Sender sender = ChannelEnd::nobody;  // the last to have used it
  bool held = false;                               // its route is still open

  bool operator==(const Uplink&) const = default;
};

class Channels {
 public:
  static constexpr unsigned links = 4;

  explicit Channels(unsigned count, const isa::Latencies& latency = {})
      : ends(count), count_(count), latency_(latency) {}

  std::vector<ChannelEnd> ends;
  std::array<Uplink, links> uplinks;
  unsigned uplink_capacity = 16;  // tokens
  unsigned network_id = 0;        // the tile's, as it stands in the top half of a channel end's identifier

  // Bit n: channel end n has a new token or may now send. Whoever looks after the waiting threads clears it.
  Word changed = 0;
  // Bit n: uplink n has a new token. And `offer_again`: an `offer` that was refused is worth making again.
  unsigned switch_has_work = 0;
  static constexpr unsigned offer_again = 1U << links;

  ResourceId id_of(unsigned end) const { return resource_id(ResourceType::channel_end, end, network_id); }
  bool is_in_use(unsigned end) const { return end < count_ && ends[end].in_use; }
  bool is_local(ResourceId destination) const {
    return type_of(destination) == ResourceType::channel_end && network_id_of(destination) == network_id;
  }

  std::optional<unsigned> allocate();
  // Gives `none`, or why the end cannot be freed.
  Misuse release(unsigned end);

  // Opens the route if it can, and says whether `count` tokens fit on it now.
  bool prepare_to_send(unsigned end, unsigned count);
  // Whether `prepare_to_send` would succeed, for an end whose last attempt failed.
  bool could_send(unsigned end, unsigned count) const;
  void send(unsigned end, Token token, Cycle now);
  void send_word(unsigned end, Word value, Cycle now);

  // Takes `count` tokens that have arrived, and returns their values, the first as the most significant.
  Word receive(unsigned end, unsigned count, Cycle now);

  // The switch's side. A refused token stays the switch's. One for an end that is not in use is discarded.
  Uplink::Entry take(unsigned link, Cycle now);
  bool offer(unsigned link, ResourceId destination, Token token, Cycle arrival);

  bool operator==(const Channels&) const = default;

 private:
  // From an output to the arrival of its first token, within the tile.
  unsigned local_latency(unsigned from, unsigned to) const {
    return to > from ? latency_.to_higher_end : latency_.to_lower_end;
  }

  void open_route(unsigned end);
  void open_uplink(unsigned end);
  std::optional<unsigned> free_uplink(unsigned end) const;
  bool claim(ChannelEnd& destination, ChannelEnd::Sender sender);
  static void join_queue(ChannelEnd& destination, ChannelEnd::Sender sender);
  void deliver(unsigned destination, Token token, Cycle arrival, Cycle now);
  void admit_next_sender(ChannelEnd& destination, Cycle now);
  void unblock(ChannelEnd::Sender sender, Cycle now);
  void unblock_remote_senders(Cycle now);

  unsigned busy_uplinks_ = 0;  // bit n: uplink n is held, or has tokens
  unsigned count_;             // of `ends`
  isa::Latencies latency_;
};

// What every word on a channel goes through.

inline bool Channels::claim(ChannelEnd& destination, ChannelEnd::Sender sender) {
  if (destination.sender == ChannelEnd::nobody) destination.sender = sender;
  if (destination.sender == sender) return true;
  join_queue(destination, sender);
  return false;
}

inline void Channels::open_route(unsigned end) {
  ChannelEnd& c = ends[end];
  const unsigned target = number_of(c.destination);
  if (!is_local(c.destination)) {
    open_uplink(end);
  } else if (!is_in_use(target)) {
    c.route = ChannelEnd::Route::discard;
  } else {
    c.route = claim(ends[target], end) ? ChannelEnd::Route::local : ChannelEnd::Route::requested;
  }
}

inline void Channels::send(unsigned end, Token token, Cycle now) {
  ChannelEnd& c = ends[end];
  if (c.route == ChannelEnd::Route::local) {
    const unsigned target = number_of(c.destination);
    deliver(target, token, now + local_latency(end, target), now);
  } else if (c.route == ChannelEnd::Route::uplink) {
    uplinks[c.uplink].tokens.push({token, c.destination, now});
    uplinks[c.uplink].held = !token.closes_route();
    switch_has_work |= 1U << c.uplink;
  }
  if (token.closes_route()) c.route = ChannelEnd::Route::closed;
}

inline void Channels::deliver(unsigned destination, Token token, Cycle arrival, Cycle now) {
  ChannelEnd& c = ends[destination];
  if (token != Token{Token::pause, true}) {
    c.input.push(token, arrival);
    changed |= Word{1} << destination;
  }
  if (!token.closes_route()) return;
  c.sender = ChannelEnd::nobody;
  if (!c.queued.empty()) admit_next_sender(c, now);
}

inline void Channels::unblock(ChannelEnd::Sender sender, Cycle now) {
  if (sender == ChannelEnd::nobody) return;
  if (sender >= ChannelEnd::from_switch) {
    switch_has_work |= offer_again;
    return;
  }
  ends[sender].unblocked_at = now;
  changed |= Word{1} << sender;
}

inline bool Channels::prepare_to_send(unsigned end, unsigned count) {
  const ChannelEnd& c = ends[end];
  if (c.route == ChannelEnd::Route::closed) open_route(end);
  if (c.route == ChannelEnd::Route::local) return ends[number_of(c.destination)].input.room() >= count;
  return c.route != ChannelEnd::Route::closed && could_send(end, count);
}

inline void Channels::send_word(unsigned end, Word value, Cycle now) {
  if (ends[end].route == ChannelEnd::Route::local) {
    const unsigned target = number_of(ends[end].destination);
    ends[target].input.push_word(value, now + local_latency(end, target));
    changed |= Word{1} << target;
  } else {
    for (unsigned i = 0; i < 4; ++i) send(end, {static_cast<std::uint8_t>(value >> (24 - 8 * i))}, now);
  }
}

inline Word Channels::receive(unsigned end, unsigned count, Cycle now) {
  ChannelEnd& c = ends[end];
  if (c.input.room() < 4) unblock(c.sender, now);
  return c.input.pop(count);
}

}  // namespace sim
