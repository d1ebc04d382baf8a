// Ports, timers and channel ends can each send a thread to a vector when they become ready. This is the
// set-up that they have in common, and the list of those that each thread has enabled.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "sim/resources/types.hpp"

namespace sim {

struct EventSource {
  bool enabled = false;
  bool interrupts = false;  // rather than raising an event
  unsigned owner = 0;       // the thread that enabled it
  Word vector = 0;
  Word environment = 0;  // what the handler finds in ed

  bool operator==(const EventSource&) const = default;
};

// Every identifier given here is that of a port, timer or channel end that exists.
class Events {
 public:
  EventSource& operator[](ResourceId id) { return sources_[index(id)]; }
  const EventSource& operator[](ResourceId id) const { return sources_[index(id)]; }

  // The one that wins when several are ready comes first.
  std::span<const ResourceId> enabled_by(unsigned thread) const { return enabled_[thread]; }

  void enable(ResourceId id, unsigned thread);
  void disable(ResourceId id);

  // As a resource is when it comes into use.
  void reset(ResourceId id);

  void disable_events(unsigned thread);  // `clre`, which leaves interrupts alone
  void disable_all(unsigned thread);

  bool operator==(const Events&) const = default;

 private:
  // Ports by width, then timers, then channel ends.
  static constexpr unsigned first_timer = 80, first_channel_end = 96, source_count = 128;
  static unsigned index(ResourceId id) {
    if (type_of(id) == ResourceType::channel_end) return first_channel_end + number_of(id);
    if (type_of(id) == ResourceType::timer) return first_timer + number_of(id);
    const unsigned width = (raw(id) >> 16) & 0xff;  // 1, 4, 8, 16 or 32
    return 16 * std::bit_width(width / 4) + number_of(id);
  }

  std::array<EventSource, source_count> sources_{};
  std::array<std::vector<ResourceId>, max_threads> enabled_;
};

}  // namespace sim
