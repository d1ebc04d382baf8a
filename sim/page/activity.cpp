#include "sim/page/activity.hpp"

#include <fmt/core.h>

#include "sim/report/interface_waits.hpp"
#include "sim/report/waiting.hpp"

namespace sim::page {
namespace {

std::string kind_of(WaitReason reason) {
  switch (reason) {
    case WaitReason::slaves:
    case WaitReason::master: return "synchroniser";
    case WaitReason::lock: return "lock";
    case WaitReason::divider: return "divider";
    case WaitReason::rv32: return "on RV32";
    case WaitReason::memory: return "cache miss";
    case WaitReason::miss:
    case WaitReason::event: return "event";
    case WaitReason::timer: return "timer";
    case WaitReason::port: return "port";
    default: return "channel";
  }
}

}  // namespace

void Activity::Value::blend(const Value& next, std::uint64_t cycles, std::uint64_t next_cycles) {
  const auto own = static_cast<double>(cycles), other = static_cast<double>(next_cycles);
  if ((1 - next.share) * other > (1 - share) * own) state = next.state;
  share = (share * own + next.share * other) / (own + other);
  is_summary = true;
}

Activity::Activity(unsigned tiles, Stretch stretch)
    : tracks_(stretch),
      latest_(std::size_t{tiles} * max_threads, free),
      states_{{"free", "is free"}, {"running", "is running"}} {
  for (std::size_t track = 0; track < latest_.size(); ++track) tracks_.add();
}

void Activity::load(unsigned tile, const TileView& view, Cycle cycle) {
  waits_.erase(waits_.lower_bound({tile, {}, {}, {}, 0}), waits_.lower_bound({tile + 1, {}, {}, {}, 0}));
  for (unsigned thread = 0; thread < max_threads; ++thread) update(tile, view, thread, cycle);
}

void Activity::change(unsigned tile, const TileView& view, const Thread& t, Cycle cycle) {
  const unsigned track = track_of(tile, t.number), state = state_of(tile, view, t);
  if (state == latest_[track]) return;
  latest_[track] = state;
  tracks_.set(track, cycle, {state, state == running ? 1.0 : 0.0});
}

unsigned Activity::state_of(unsigned tile, const TileView& view, const Thread& t) {
  if (!t.in_use || t.wait.reason == WaitReason::start) return free;
  if (!t.wait) return running;

  WaitKey key{tile, t.wait.reason, t.wait.resource, t.wait.pc, 0};
  if (t.wait.reason == WaitReason::event) {
    std::uint64_t& hash = std::get<std::uint64_t>(key);
    for (const Word sources : view.tile().events.set_of(t.number).words) hash = hash * 1'000'003 + sources;
  }
  const std::optional<std::string> call = describe_interface_wait(view, t.number);
  if (call) std::get<std::uint64_t>(key) = std::hash<std::string>{}(*call);
  const bool is_vague = states_.size() >= most_states && !waits_.contains(key);
  if (is_vague) key = {~0U, t.wait.reason, {}, {}, 0};
  const auto [found, is_new] = waits_.try_emplace(key, states_.size());
  if (is_new) {
    const std::string kind = kind_of(t.wait.reason);
    states_.push_back({kind, is_vague ? fmt::format("is paused ({})", kind)
                             : call   ? *call
                                      : fmt::format("{}, in {}", describe_state(view.tile(), t.number),
                                                    view.program().describe(t.wait.pc))});
  }
  return found->second;
}

}  // namespace sim::page
