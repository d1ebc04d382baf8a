// A board under the control of a test bench, which moves time on in small steps and drives the pins.
//
// Entering the SystemC kernel for each step would be slow, and most steps are idle. So the board is allowed
// to lag behind the bench. Say the bench is at cycle 100, and the kernel's next event is a timer at cycle
// 900. The steps up to 900 only count, and a pin that is sampled meanwhile still has its level from cycle
// 100. The board catches up when that event is due, or when the bench changes something or reads memory.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/cli/session.hpp"
#include "sim/system/system.hpp"

namespace sim {

class Bench {
 public:
  // Throws an `isa::Error`. The kernel must be one that nothing else uses.
  explicit Bench(const Options& options);

  const isa::Board& board() const { return system_.board(); }
  const std::optional<Stop>& stop() { return session_.run().stop(); }

  // Takes a step. Returns false if something is due in it, and the caller must then call `catch_up`.
  bool step_idly();
  void catch_up();

  // Returns whether all the outputs were written.
  bool finish();

  PinState pins(unsigned tile) const;
  void drive(unsigned tile, isa::PinSet pins, isa::PinSet levels);

  // These fail if the bytes are not all in RAM, or if there is no such register.
  bool read_memory(unsigned tile, Address address, std::span<std::uint8_t> bytes);
  bool write_memory(unsigned tile, Address address, std::span<const std::uint8_t> bytes);
  std::optional<Word> read_register(unsigned tile, unsigned number);
  bool write_register(unsigned tile, unsigned number, Word value);

 private:
  struct TileDrivers {
    std::array<Wire::Driver, isa::pin_count> drivers;
    PinDrive drive;
  };

  void prepare_to_change();
  void report_stop();

  Session session_;
  System& system_;
  const Drive high_, low_;
  std::vector<TileDrivers> tiles_;

  const std::uint64_t steps_per_cycle_;
  std::uint64_t steps_into_cycle_ = 0;
  Cycle now_{0};
  Cycle idle_until_{0};  // nothing happens in the cycles before this one
};

inline bool Bench::step_idly() {
  // What a cycle does is seen from its first step on.
  if (steps_into_cycle_ == 0) now_ = now_ + 1;
  if (++steps_into_cycle_ == steps_per_cycle_) steps_into_cycle_ = 0;
  return now_ <= idle_until_;
}

}  // namespace sim
