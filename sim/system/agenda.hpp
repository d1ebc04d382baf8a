// Who acts next. The SystemC kernel is too slow to enter at every cycle, and runs the processes of one moment
// in no stated order. So the board's modules share one process, which lets them act in order of time, and at
// the same time in the order in which they were made.
//
// The process runs ahead of the kernel as far as the kernel's next event, since until then no other module
// can look or interfere. A module that has something to show to the outside first meets the kernel. There is
// no quantum: nothing acts before the moment is certain.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <systemc>
#include <vector>

#include "sim/system/time.hpp"

namespace sim {

inline Time to_time(const sc_core::sc_time& time) { return Time(time.value()); }
inline sc_core::sc_time to_sc_time(Time time) { return sc_core::sc_time::from_value(time.count()); }
inline Time kernel_time() { return to_time(sc_core::sc_time_stamp()); }

class Actor;

class Agenda : public sc_core::sc_module {
 public:
  // `timebase` counts the board's cycles.
  Agenda(const sc_core::sc_module_name& name, Timebase timebase);

  const Timebase& timebase() const { return timebase_; }

  // Runs the kernel up to `end`. If it is started in any other way, the board keeps in step with it.
  void run_until(Time end);
  // Brings the end of this run forward to the first of the board's cycles that is not before `time`.
  void end_at(Time time);
  bool covers(Time time) const { return time < end_; }

  // The moment that is being simulated, which the kernel may not have reached.
  Time present() const { return acting_ ? present_ : kernel_time(); }
  bool is_acting() const { return acting_; }
  // For an actor that covers a stretch of time, before it lets other code look.
  void reach(Time time) { present_ = time; }
  // To be called before writing a signal or notifying an event. Gives how far the kernel is behind.
  Time meet_kernel();

  // Called when nobody is due, or an actor has asked for it. Returns whether it wants to be called again
  // after the kernel's next event.
  std::function<bool()> on_lull;
  void suspect_lull() { lull_suspected_ = true; }

  // Called with the text of a warning, which begins with the cycle.
  std::function<void(const std::string&)> on_warning;
  void warn(Time time, const std::string& text) const;

 private:
  friend class Actor;
  SC_HAS_PROCESS(Agenda);

  struct Entry {
    Time due = forever;
    unsigned actor = 0;
  };

  void process();
  void let_actors_act();
  unsigned enrol(Actor& actor);
  void bring_forward(unsigned actor, Time due);
  void withdraw_first();
  const Entry& first() const { return tree_[1]; }

  Timebase timebase_;
  std::vector<Actor*> actors_;
  std::vector<Entry> tree_{
      2};  // a tournament: the second half has the actors, and each node the earlier child

  sc_core::sc_event alarm_;
  Time end_ = forever;
  Time present_{};
  Time free_until_{};  // the last moment at which the outside cannot yet have interfered
  bool in_run_ = false, acting_ = false, lull_suspected_ = false, wants_kernel_events_ = false;
  std::exception_ptr failure_;
};

class Actor {
 public:
  explicit Actor(Agenda& agenda) : agenda_(agenda), number_(agenda.enrol(*this)) {}
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  // It is `now`, for which the actor asked. Nobody else acts before `horizon`, unless this actor wakes them.
  // It will not act again until it is woken again.
  virtual void act(Time now, Time horizon) = 0;

 protected:
  ~Actor() = default;

  // If the actor is already due sooner, this does nothing.
  void wake_at(Time time) { agenda_.bring_forward(number_, time); }

  Agenda& agenda_;

 private:
  unsigned number_;
};

}  // namespace sim
