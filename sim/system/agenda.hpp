// Who acts next. The SystemC kernel is too slow to enter at every cycle, and runs the processes of one moment
// in no stated order. So the board's modules share one process, which lets them act in order of time, and at
// the same time in the order in which they were made.
//
// Say a tile is due at 10 ns, its switch at 25 ns, and a device of the user's has an event at 40 ns. The tile
// acts first, and may run on to 25 ns, its *horizon*. Then the switch acts, and so on up to 40 ns, all while
// the kernel's clock stands still: until its next event, no other module can look or interfere. An actor that
// has something to show to the outside, such as a change of a wire, first waits for the kernel to catch up.
// There is no quantum: nothing acts before the moment is certain.
//
// The agenda knows only times and actors. It has no idea of tiles, cycles or programs.
#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <systemc>
#include <vector>

#include "sim/system/time.hpp"

namespace sim {

inline Time to_time(const sc_core::sc_time& time) { return Time(time.value()); }
inline sc_core::sc_time to_sc_time(Time time) { return sc_core::sc_time::from_value(time.count()); }
inline Time kernel_time() { return to_time(sc_core::sc_get_curr_simcontext()->time_stamp()); }

class Actor;

class Agenda : public sc_core::sc_module {
 public:
  explicit Agenda(const sc_core::sc_module_name& name);

  // Runs the kernel up to `end`. If it is started in any other way, the board keeps in step with it.
  void run_until(Time end);
  // Brings the end of this run forward.
  void end_at(Time end);
  Time end() const { return end_; }
  bool covers(Time time) const { return time < end_; }
  // Whether an actor has yet to act at this time or before it.
  bool has_work_by(Time time) const { return first().due <= time && covers(first().due); }

  // The moment that is being simulated, which the kernel may not have reached.
  Time present() const { return acting_ ? present_ : kernel_time(); }
  bool is_acting() const { return acting_; }
  // For an actor that covers a stretch of time, before it lets other code look.
  void reach(Time time) {
    if (time != present_) actor_ = acting_actor_;
    present_ = time;
  }
  // For the actor that is acting: its horizon, as things now stand.
  Time horizon() const {
    const Time rival = first().due + (acting_actor_ < first().actor ? instant : Time{});
    return std::min(std::min(rival, end_), free_until_ + instant);
  }
  // To be called before writing a signal or notifying an event. Gives how far the kernel is behind.
  Time meet_kernel();

  // Called when nobody is due, or an actor has asked for it. Returns whether it wants to be called again
  // after the kernel's next event.
  std::function<bool()> on_idle_check = [] { return false; };
  void ask_for_idle_check() { idle_check_due_ = idle_check_due_ || !is_sure_to_be_busy(); }

 private:
  friend class Actor;
  SC_HAS_PROCESS(Agenda);

  struct Entry {
    Time due = forever;
    unsigned actor = 0;

    bool is_before(const Entry& other) const {
      return due < other.due || (due == other.due && actor < other.actor);
    }
  };

  void process();
  bool is_sure_to_be_busy() const;
  void let_actors_act();
  unsigned enrol(Actor& actor);
  void bring_forward(unsigned actor, Time due) {
    if (due < tournament_[leaf_of(actor)].due) insert({due, actor});
  }
  void insert(Entry entry);
  void promote(Entry entry);
  void withdraw(unsigned actor);
  void set_alarm(Time due);
  const Entry& first() const { return tournament_[1]; }
  std::size_t leaf_of(unsigned actor) const { return tournament_.size() / 2 + actor; }

  std::vector<Actor*> actors_;
  // A binary tree, in which the children of entry n are 2n and 2n + 1. The second half, its leaves, has an
  // entry for each actor in order. Every other entry is a copy of the earlier of its children, so a change
  // takes one step for each level.
  std::vector<Entry> tournament_ = std::vector<Entry>(2);
  unsigned acting_actor_ = 0;
  unsigned actor_ = 0;  // the last in order of those that have acted at the present time

  sc_core::sc_event alarm_;
  Time end_ = forever;
  Time present_{};
  Time free_until_{};  // the last moment at which the outside cannot yet have interfered
  bool in_run_ = false, acting_ = false, idle_check_due_ = false, wants_kernel_events_ = false;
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
  void cancel_wake() { agenda_.withdraw(number_); }
  // If the actor had been due at any time before this, it would have acted by now.
  Time acted_until() const {
    return agenda_.present() + (agenda_.acting_ && number_ < agenda_.actor_ ? instant : Time{});
  }

  Agenda& agenda_;
  bool is_busy_when_due_ = false;  // while it is due, an idle check would find the board busy

 private:
  friend class Agenda;

  unsigned number_;
};

inline bool Agenda::is_sure_to_be_busy() const {
  return first().due != forever && actors_[first().actor]->is_busy_when_due_;
}

}  // namespace sim
