// Pausing and waking. Nothing polls: a paused thread's `wait.until` is worked out from the state of what it
// waits for, and worked out again when that changes. Until then the thread is out of the rotation, unless it
// is in fast mode.
#pragma once

#include <optional>

#include "sim/core/outcome.hpp"
#include "sim/core/tile.hpp"

namespace sim {

// Takes the thread out of the rotation. An instruction that returns the result will issue again.
Outcome pause(Tile& tile, Thread& t, WaitReason reason, ResourceId resource = {}, unsigned tokens = 0);

// The same, for input of one token or four from a channel end.
Outcome pause_for_input(Tile& tile, Thread& t, ResourceId end, unsigned tokens);

// Ends a wait for a synchroniser, a lock or the divider, which say when they are done.
void wake(Tile& tile, Thread& t, Cycle cycle);

// Hands the lock to the thread that has waited longest, on whichever core it is.
void release_lock(Tile& tile, Lock& lock);

// Recomputes when the thread can go on, if it is paused.
void reconsider(Tile& tile, Thread& t);

// Likewise for every thread that waits on a channel end that has changed.
void reconsider_channels(Tile& tile);

inline bool waits_on_channel_end(const Thread& t) {
  return type_of(t.wait.resource) == ResourceType::channel_end;
}

// In the slot in which the thread goes on.
inline void end_wait(Tile& tile, Thread& t) {
  if (t.wait.reason != WaitReason::start) t.paused_cycles += tile.now - t.wait.since;
  if (waits_on_channel_end(t)) tile.channels.ends[number_of(t.wait.resource)].waiters &= ~(1U << t.number);
  t.wait = {};
}

// An event or an interrupt can end a wait for input or output, but not one that has already been promised
// its result.
constexpr bool is_interruptible(WaitReason reason) {
  return reason == WaitReason::none || reason >= WaitReason::timer;
}

// The resource whose event or interrupt the thread must take now.
std::optional<ResourceId> pending_event(Tile& tile, const Thread& t);

// The first cycle from now on in which there will be one, as things stand.
Cycle next_event_at(Tile& tile, const Thread& t);

}  // namespace sim
