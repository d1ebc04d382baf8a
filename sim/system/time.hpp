// Each tile and switch counts its own cycles. The board's time, which they share with the SystemC kernel, is
// in picoseconds since reset.
#pragma once

#include <chrono>

#include "sim/resources/types.hpp"

namespace sim {

using Time = std::chrono::duration<std::int64_t, std::pico>;

inline constexpr Time instant{1};
inline constexpr Time end_of_time = std::chrono::days(100);
inline constexpr Time forever = 21 * (end_of_time / 20);  // later still, and safe to add a delay to

// A cycle happens at the time at which it begins.
class Timebase {
 public:
  explicit Timebase(unsigned mhz) : period_((1'000'000 + mhz / 2) / mhz), last_(forever / period_) {}

  Time period() const { return period_; }

  Time time_of(Cycle cycle) const {
    return raw(cycle) < last_ ? static_cast<std::int64_t>(raw(cycle)) * period_ : forever;
  }
  Cycle cycle_at(Time time) const { return static_cast<Cycle>(time / period_); }
  Cycle first_cycle_from(Time time) const { return cycle_at(time + period_ - instant); }

 private:
  Time period_;
  std::uint64_t last_;
};

}  // namespace sim
