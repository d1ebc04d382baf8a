#include "sim/devices/accelerometer.hpp"

#include <algorithm>
#include <cmath>

namespace sim {

Accelerometer::Accelerometer(System& system, const PanelDescription::Accelerometer& description)
    : description_(description),
      tilts_{Wire("tilt_x", [](Wire&) {}), Wire("tilt_y", [](Wire&) {}), Wire("tilt_u", [](Wire&) {}),
             Wire("tilt_v", [](Wire&) {})},
      target_("accelerometer", system.pin(description.scl, 0), system.pin(description.sda, 0),
              description.address,
              {[this](std::uint8_t number) { return read(number); },
               [this](std::uint8_t number, std::uint8_t value) { registers_[number] = value; }}) {}

double Accelerometer::gravity_along(unsigned axis) const {
  const auto tilt = [&](std::size_t way) { return tilts_[way].read() ? 0.0 : 1.0; };
  const std::array<double, 3> down{tilt(0) - tilt(2), tilt(1) - tilt(3), 1.0};
  return down[axis] / std::hypot(down[0], down[1], down[2]);
}

// A new sample is always ready. It is a signed number at the top of two registers, high byte first.
std::uint8_t Accelerometer::read(std::uint8_t number) const {
  const PanelDescription::Accelerometer& chip = description_;
  const bool is_active = (registers_[chip.control] & 1) != 0;
  if (number == chip.identity) return chip.identity_value;
  if (number == chip.status) return is_active ? chip.ready_value : 0;
  const unsigned place = number - chip.first_sample;
  if (place >= 6) return registers_[number];
  const unsigned full_scale = chip.least_full_scale << std::min(registers_[chip.range] & 3U, 2U);
  const long counts =
      is_active ? std::lround(gravity_along(place / 2) * (1 << (chip.bits - 1)) / full_scale) : 0;
  return counts << (16 - chip.bits) >> (place % 2 == 0 ? 8 : 0);
}

}  // namespace sim
