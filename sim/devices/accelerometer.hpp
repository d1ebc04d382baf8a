// An accelerometer on an I2C bus, from its description. The board lies flat, and feels 1 g along Z, until it
// is tilted by 45 degrees towards X, Y or both. U and V are the tilts away from X and Y.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/devices/i2c_target.hpp"
#include "sim/devices/panel_description.hpp"

namespace sim {

class Accelerometer {
 public:
  static constexpr std::string_view tilts = "XYUV";

  Accelerometer(System& system, const PanelDescription::Accelerometer& description);

  // It is low while the board is tilted that way, as a button's wire is while it is pressed.
  Wire& tilt(std::size_t way) { return tilts_[way]; }

 private:
  std::uint8_t read(std::uint8_t number) const;
  double gravity_along(unsigned axis) const;

  const PanelDescription::Accelerometer& description_;
  std::array<std::uint8_t, 256> registers_{};
  std::array<Wire, 4> tilts_;
  I2cTarget target_;
};

}  // namespace sim
