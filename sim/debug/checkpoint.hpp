// A moment of the run, kept as a sleeping copy of the whole process. That holds the SystemC kernel, the
// links, the devices and the stack checker as they were, and costs only the pages that have changed since.
//
// To be visited, a checkpoint forks again. The visitor answers exchanges, going forward as it is told, until
// it is dismissed. Every file of theirs is /dev/null, so neither can repeat any output.
#pragma once

#include <sys/types.h>

#include <functional>

#include "sim/debug/state.hpp"
#include "sim/host/descriptor.hpp"

namespace sim::debug {

class Checkpoint {
 public:
  using Server = std::function<void(Exchange&)>;

  // `serve` is called only in visitors, which keep the one file `kept` open.
  Checkpoint(Cycle moment, int kept, const Server& serve);
  ~Checkpoint();
  Checkpoint(const Checkpoint&) = delete;

  Cycle moment() const { return moment_; }

  // The first question after a dismissal is put to a new visitor.
  void ask(Exchange& exchange);
  void dismiss();

 private:
  Cycle moment_;
  Descriptor socket_;
  pid_t process_;
};

}  // namespace sim::debug
