// One issue slot, as the page needs it. It is the same for an XCore's slot and for a cycle of the RV32 core.
#pragma once

#include "sim/core/slot.hpp"

namespace sim::page {

struct Step {
  Slot::Kind kind;
  unsigned thread;
  Cycle cycle;  // of the board
  Address pc;
  Address following;  // the instruction after this one in memory

  // The thread's registers when the slot is over.
  Address next_pc;
  Address sp;
  Address link;
};

}  // namespace sim::page
