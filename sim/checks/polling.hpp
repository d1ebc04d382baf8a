// Tells a flag that is polled on purpose from a race, by what the code does with the value that it loads.
//
//     while (!ready) {}          The value decides a branch, and the thread comes round again. It does not
//     use(data);                 matter when the other thread's store lands, so this is a *poll*.
//
//     count = count + 1;         The value is stored back. If another thread stores in between, that is lost.
//
//     print(result);             The value is just used, and depends on which thread came first.
//
// The run cannot show this, since a flag may be set before the first look. So we read the machine code
// onwards from the load, and on into the callers that the thread had at the time.
#pragma once

#include <map>

#include "isa/analysis/routine.hpp"
#include "sim/checks/call_history.hpp"

namespace sim {

class Polling {
 public:
  struct Load {
    Address pc{};
    CallPath path{};
    bool scans = false;  // the same instruction has loaded the neighbouring element too

    auto operator<=>(const Load&) const = default;
  };
  struct Use {
    bool is_poll = false;
    bool decides = false;    // a branch depends on it
    bool is_stored = false;  // the value, or one made from it, goes to memory outside the frame
    bool is_ranked = false;  // it is tested for being less or greater than another
  };

  Polling(const Program& program, const CallHistory& history) : program_(program), history_(history) {}

  const Use& use_of(const Load& load);

  // Where the compiler has not told us, any access may be.
  bool is_volatile(Address pc) const;

  // Whether a poll follows at once, as when a thread sets `turn` in Peterson's algorithm.
  bool leads_to_poll(Address store, CallPath path);

 private:
  class Walk;

  const isa::Routine* routine_at(Address pc);
  bool may_wait_after(Address pc);
  bool spins(Address pc);

  const Program& program_;
  const CallHistory& history_;
  std::map<Address, isa::Routine> routines_;
  std::map<Load, Use> uses_;
};

}  // namespace sim
