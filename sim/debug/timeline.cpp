#include "sim/debug/timeline.hpp"

#include <sys/wait.h>

#include <algorithm>

#include "sim/debug/present.hpp"

namespace sim::debug {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_checkpoints = 40;
constexpr auto work_between_checkpoints = 100ms;
constexpr auto work_worth_a_checkpoint = 2ms;  // near the present; a fork costs about half of this

// In cycles. A motion is near if it is within the first of these, and has checkpoints down to the second.
constexpr std::uint64_t nearby = 1 << 17, closest_checkpoint = 1 << 11;

struct Progress {
  Cycle now{};
  bool has_ended = false;
  std::chrono::steady_clock::duration work{};
  StopEvent stop_event;
};

Progress position(const Present& present) { return {present.run().now(), present.run().stop().has_value()}; }

Progress go(Present& present, const Stretch& stretch) {
  const auto start = std::chrono::steady_clock::now();
  StopEvent stop_event = present.advance(stretch);
  return {present.run().now(), present.run().stop().has_value(), std::chrono::steady_clock::now() - start,
          std::move(stop_event)};
}

void take_breakpoints(Present& present, const std::vector<Breakpoint>& all) { present.set_breakpoints(all); }
void make_change(Present& present, const Change& change) { present.change(change); }
void set_live(Present& present, bool live) { present.set_live(live); }
bool finish_run(Present& present) { return present.finish(); }

std::vector<Slot> remembered_slots(const Present& present) {
  return {present.control().history().begin(), present.control().history().end()};
}

Cycle earlier_by(Cycle moment, std::uint64_t cycles) { return moment - std::min(cycles, raw(moment)); }

}  // namespace

Timeline::Timeline(const Launcher& launch) : live_(Copy{Replica(launch)}) {
  processes_.push_back(live_->replica.process());
  const Progress start = live_->replica.call(position);
  live_->now = start.now;
  live_->has_ended = start.has_ended;
  checkpoints_.emplace(start.now, fork(*live_));
}

Timeline::~Timeline() {
  checkpoints_.clear();
  visitor_.reset();
  live_.reset();
  for (const pid_t process : processes_) TEMP_FAILURE_RETRY(waitpid(process, nullptr, 0));
}

bool Timeline::finish() { return live_->replica.call(finish_run); }

bool Timeline::goes_on() {
  has_given_up_ = has_given_up_ || !may_go_on();
  return !has_given_up_;
}

Timeline::Copy Timeline::fork(Copy& copy) {
  Replica replica = copy.replica.fork();
  processes_.push_back(replica.process());
  return {std::move(replica), copy.now, copy.has_ended, copy.changes_made, copy.breakpoints_version};
}

// Goes one slice. Only the live replica may pass the frontier.
StopEvent Timeline::advance(Copy& copy, Stretch stretch) {
  if (&copy != &*live_) stretch.limit = std::min(stretch.limit, frontier());
  if (copy.changes_made < changes_.size())
    stretch.limit = std::min(stretch.limit, changes_[copy.changes_made].moment);
  if (stretch.until.heeds_breakpoints && copy.breakpoints_version != breakpoints_version_) {
    copy.replica.call(take_breakpoints, breakpoints());
    copy.breakpoints_version = breakpoints_version_;
  }
  Progress progress = copy.replica.call(go, stretch);
  copy.now = progress.now;
  copy.has_ended = progress.has_ended;
  copy.unsaved_work += progress.work;
  make_due_changes(copy);
  if (&copy == &here()) unprepared_work_ += progress.work;
  if (copy.unsaved_work > work_between_checkpoints) keep_checkpoint(copy);
  return std::move(progress.stop_event);
}

void Timeline::make_due_changes(Copy& copy) {
  for (; copy.changes_made < changes_.size() && changes_[copy.changes_made].moment == copy.now;
       ++copy.changes_made)
    copy.replica.call(make_change, changes_[copy.changes_made].change);
}

StopEvent Timeline::search_forward(const StopCondition& until, Cycle limit) {
  has_given_up_ = false;
  const Cycle start = now();
  StopEvent stop_event;
  while (stop_event.moment == never && now() < limit && !is_at_end() && goes_on()) {
    stop_event = advance(here(), {until, start, now() + std::min(longest_slice, limit - now())});
    if (now() == frontier()) visitor_.reset();
  }
  return stop_event;
}

// Looks through ever longer stretches, each before the last, since what is wanted is usually near.
StopEvent Timeline::search_backward(const StopCondition& until) {
  has_given_up_ = false;
  const Cycle start = now();
  StopEvent last;
  Cycle end = start;
  for (std::uint64_t span = 1 << 9; last.moment == never && end > origin() && !has_given_up_; span *= 8) {
    const Cycle begin = std::max(earlier_by(end, span), origin());
    for (Copy scout = visit(begin); scout.now < end && goes_on();) {
      StopEvent found = advance(scout, {until, start, end});
      if (found.moment != never) last = std::move(found);
    }
    end = begin;
  }
  if (last.moment != never && !has_given_up_) go_back_to(last.moment);
  return has_given_up_ ? StopEvent{} : last;
}

void Timeline::jump(Cycle moment) {
  has_given_up_ = false;
  moment = std::max(moment, origin());
  if (moment >= frontier()) {
    if (visitor_ && frontier() - now() > nearby) unprepared_work_ += work_between_checkpoints;
    visitor_.reset();
    search_forward({}, moment);
  } else if (moment >= now() && moment - now() <= nearby) {
    search_forward({}, moment);
  } else {
    go_back_to(moment);
  }
}

// After a long jump, the checkpoint just before the goal may have a wide gap behind it.
void Timeline::go_back_to(Cycle moment) {
  const bool is_near = moment <= now() && now() - moment <= nearby;
  Copy visitor = visit(moment, is_near ? 0 : nearby);
  if (!has_given_up_) visitor_ = std::move(visitor);
}

Timeline::Copy Timeline::start_before(Cycle moment) {
  Copy copy = fork(std::prev(checkpoints_.upper_bound(std::max(moment, origin())))->second);
  make_due_changes(copy);
  return copy;
}

Timeline::Copy Timeline::visit(Cycle moment, std::uint64_t margin) {
  Copy copy = start_before(earlier_by(moment, margin));
  travel(copy, moment);
  return copy;
}

// Each leg covers three quarters of what is left, and ends with a checkpoint if that would save any time.
void Timeline::travel(Copy& copy, Cycle goal) {
  const Cycle start = copy.now;
  while (copy.now < goal && !has_given_up_) {
    const std::uint64_t left = goal - copy.now;
    const Cycle leg_end =
        left > 2 * closest_checkpoint ? goal - std::max(left / 4, closest_checkpoint) : goal;
    while (copy.now < leg_end && goes_on()) advance(copy, {{}, start, leg_end});
    if (copy.unsaved_work > work_worth_a_checkpoint) keep_checkpoint(copy);
  }
}

void Timeline::prepare_to_go_back() {
  if (unprepared_work_ < 4 * work_worth_a_checkpoint) return;
  has_given_up_ = false;
  unprepared_work_ = {};
  visit(earlier_by(now(), closest_checkpoint), nearby);
}

std::vector<Slot> Timeline::recent_slots(unsigned tile) {
  has_given_up_ = false;
  // The tile's clock may be slower than the board's.
  Copy scout = visit(earlier_by(now(), 8 * RunControl::slots_remembered));
  const Stretch stretch{{.kind = StopCondition::Kind::history, .focus = {tile}}, scout.now, now()};
  while (scout.now < now() && !has_given_up_) advance(scout, stretch);
  return has_given_up_ ? std::vector<Slot>{} : scout.replica.call(remembered_slots);
}

void Timeline::change(const Change& change) {
  present().call(check_change, change);
  present().call(make_change, change);
  if (visitor_) {
    live_->replica.call(set_live, false);
    visitor_->replica.call(set_live, true);
    live_ = std::exchange(visitor_, std::nullopt);
  }
  checkpoints_.erase(checkpoints_.upper_bound(now()), checkpoints_.end());
  changes_.resize(live_->changes_made++);
  changes_.push_back({now(), change});
}

// Makes a checkpoint of the copy, and drops another if there are then too many. The user is most likely to go
// to a time near the present or near this copy, so checkpoints should lie close together there and may be
// sparse far away. The one dropped is therefore that with the least ratio of the gap that it would leave to
// its distance from the nearer of those two times. The first and the last are always kept.
void Timeline::keep_checkpoint(Copy& copy) {
  copy.unsaved_work = {};
  if (copy.has_ended || checkpoints_.contains(copy.now)) return;
  checkpoints_.emplace(copy.now, fork(copy));
  if (checkpoints_.size() <= most_checkpoints) return;
  const auto distance = [](Cycle a, Cycle b) { return std::max(a, b) - std::min(a, b); };
  const auto loss = [&](auto checkpoint) {
    const auto gap = static_cast<double>(std::next(checkpoint)->first - std::prev(checkpoint)->first);
    const std::uint64_t away =
        std::min(distance(checkpoint->first, copy.now), distance(checkpoint->first, now()));
    return gap / static_cast<double>(away + 1);
  };
  auto cheapest = std::next(checkpoints_.begin());
  for (auto other = cheapest; std::next(other) != checkpoints_.end(); ++other) {
    if (loss(other) < loss(cheapest)) cheapest = other;
  }
  checkpoints_.erase(cheapest);
}

}  // namespace sim::debug
