#include "sim/system/agenda.hpp"

#include <algorithm>
#include <utility>

#include "isa/error.hpp"

namespace sim {

using namespace sc_core;

Agenda::Agenda(const sc_module_name& name) : sc_module(name) {
  if (sc_get_time_resolution() != sc_time(1, SC_PS)) isa::fail("SystemC's time resolution must be 1 ps");
  SC_METHOD(process);
  sensitive << alarm_;
}

void Agenda::run_until(Time end) {
  end_ = std::min(end, end_of_time);
  in_run_ = true;
  if (sc_start_of_simulation_invoked()) alarm_.notify(SC_ZERO_TIME);
  while (kernel_time() < end_ && !failure_ && sc_get_status() != SC_STOPPED) {
    sc_start(to_sc_time(end_ - kernel_time()));
  }
  in_run_ = false;
  end_ = forever;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Agenda::end_at(Time end) {
  if (!in_run_ || end >= end_) return;
  end_ = end;
  if (sc_get_status() == SC_RUNNING) sc_pause();
}

Time Agenda::meet_kernel() {
  free_until_ = kernel_time();
  return present() - free_until_;
}

void Agenda::process() {
  alarm_.cancel();
  const Time now = kernel_time();
  free_until_ = now;
  if (in_run_) free_until_ = sc_pending_activity() ? now + to_time(sc_time_to_pending_activity()) : forever;

  acting_ = true;
  present_ = now;
  actor_ = 0;
  try {
    let_actors_act();
  } catch (...) {
    if (!in_run_) throw;
    failure_ = std::current_exception();  // the kernel would turn it into a report of its own
    sc_pause();
  }
  acting_ = false;

  Time next = first().due;
  if (wants_kernel_events_ && sc_pending_activity()) {
    next = std::min(next, now + to_time(sc_time_to_pending_activity()));
  }
  if (next < forever) alarm_.notify(to_sc_time(std::max(next, now) - now));
}

[[gnu::flatten]] void Agenda::let_actors_act() {
  idle_check_due_ = idle_check_due_ || wants_kernel_events_;
  for (;;) {
    if (idle_check_due_ || first().due == forever) {
      idle_check_due_ = false;
      wants_kernel_events_ = in_run_ && on_idle_check();
    }
    const auto [due, actor] = first();
    if (due >= end_ || due > free_until_) return;

    withdraw(actor);
    acting_actor_ = actor;
    actor_ = due == present_ ? std::max(actor_, actor) : actor;
    present_ = due;
    actors_[actor]->act(due, horizon());
  }
}

unsigned Agenda::enrol(Actor& actor) {
  const unsigned number = actors_.size();
  actors_.push_back(&actor);
  if (leaf_of(number) == tournament_.size()) {
    const std::vector<Entry> old = std::exchange(tournament_, std::vector<Entry>(2 * tournament_.size()));
    for (unsigned other = 0; other < number; ++other) promote({old[number + other].due, other});
  }
  return number;
}

[[gnu::flatten]] void Agenda::insert(Entry entry) {
  promote(entry);
  if (!acting_) set_alarm(entry.due);
}

// The actor is due no later than it was, so it rises until it meets one that is earlier.
void Agenda::promote(Entry entry) {
  Entry* const tree = tournament_.data();
  for (std::size_t n = leaf_of(entry.actor); n != 0 && entry.is_before(tree[n]); n /= 2) tree[n] = entry;
}

[[gnu::noinline]] void Agenda::set_alarm(Time due) {
  if (sc_start_of_simulation_invoked()) alarm_.notify(to_sc_time(std::max(Time{}, due - kernel_time())));
}

void Agenda::withdraw(unsigned actor) {
  Entry* const tree = tournament_.data();
  Entry winner;
  for (std::size_t n = leaf_of(actor); n != 1; n /= 2) {
    tree[n] = winner;
    if (tree[n ^ 1].is_before(winner)) winner = tree[n ^ 1];
  }
  tree[1] = winner;
}

}  // namespace sim
