// Drives wires from a list of changes that is known before the run.
#pragma once

#include <vector>

#include "sim/system/wire.hpp"

namespace sim {

class Playback : public sc_core::sc_module {
 public:
  struct Change {
    Time time;
    Wire* wire;
    Wire::Driver driver;
    Drive drive;
  };

  // The changes are in order of time.
  Playback(const sc_core::sc_module_name& name, std::vector<Change> changes)
      : sc_module(name), changes_(std::move(changes)) {
    SC_METHOD(play);
  }

 private:
  SC_HAS_PROCESS(Playback);

  void play() {
    for (; next_ < changes_.size() && changes_[next_].time <= kernel_time(); ++next_) {
      changes_[next_].wire->drive(changes_[next_].driver, changes_[next_].drive);
    }
    if (next_ < changes_.size()) next_trigger(to_sc_time(changes_[next_].time - kernel_time()));
  }

  std::vector<Change> changes_;
  std::size_t next_ = 0;
};

}  // namespace sim
