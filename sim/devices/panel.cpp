#include "sim/devices/panel.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <utility>

#include "isa/error.hpp"
#include "sim/devices/button_script.hpp"

namespace sim {
namespace {

constexpr unsigned green = 2;
constexpr std::string_view colours = ".RGYB";  // in the order of `lamp`

bool has(unsigned set, std::size_t member) { return (set >> member & 1) != 0; }
unsigned all_of(const PanelDescription::Row& row) { return (1U << row.labels.size()) - 1; }

// As `lamp` takes it.
unsigned colour_of(const PanelDescription::Row& leds, unsigned lit, std::size_t n) {
  if (!has(lit, n)) return 0;
  return leds.colours.empty() ? green : colours.find(leds.colours[n]);
}

// The labels of those in the set, and a dot for each other.
std::string labels_text(const PanelDescription::Row& row, unsigned set) {
  std::string text = row.labels;
  for (std::size_t n = 0; n < text.size(); ++n) text[n] = has(set, n) ? text[n] : '.';
  return text;
}

}  // namespace

Panel::Panel(System& system, const PanelDescription& description, const std::string& script, bool is_attended)
    : system_(system), description_(description), leds_(description.leds.size()) {
  const PanelDescription::Row& row = description.buttons;
  letters_ = row.labels;
  if (description.accelerometer) {
    accelerometer_.emplace(system, *description.accelerometer);
    letters_ += Accelerometer::tilts;
  }
  for (std::size_t bit = row.labels.size(); bit < row.width && description.pulls_up_whole_port; ++bit) {
    Wire& unused = system.pin(row.port, bit);
    unused.drive(unused.add_driver("a resistor"), Drive::pull_up);
  }
  std::vector<Wire::Driver> scripted;
  for (const char label : letters_) {
    const std::size_t n = buttons_.size();
    Wire& wire =
        n < row.labels.size() ? system.pin(row.port, n) : accelerometer_->tilt(n - row.labels.size());
    const std::string name = fmt::format("button {}", label);
    wire.drive(wire.add_driver("a resistor"), Drive::pull_up);
    buttons_.push_back({&wire, wire.add_driver(name)});
    scripted.push_back(wire.add_driver(name));
    wire.add_driver("an onlooker", [this, n](Drive drive) { buttons_[n].is_down = drive == Drive::low; });
  }
  const BoardPort port = system.wiring().find_port(row.port);
  Wiring::Source source{port.tile, port.layout->scatter(all_of(row))};
  if (!is_attended) source.lack = "a button, and no press is left; see --buttons and --play";
  system.wiring().add_source(std::move(source));
  if (script.empty()) return;

  std::vector<Playback::Change> changes;
  for (const auto [time, button, pressed] : read_button_script(script, letters_, system.timebase())) {
    changes.push_back({time, buttons_[button].wire, scripted[button], pressed ? Drive::low : Drive::none});
  }
  script_.emplace("buttons", std::move(changes));
}

void Panel::follow(const std::string& name, const OnValue& on_value) {
  const BoardPort port = system_.wiring().find_port(name);
  const auto probe = [this, port, on_value, value = Word{}](Time time, const PinState& pins) mutable {
    const Word now = port.layout->gather(pins.levels());
    if (now == std::exchange(value, now)) return;
    before_change(time);
    on_value(time, now);
  };
  system_.tile(port.tile).pins().probe(port.layout->all_pins, probe);
}

void Panel::watch(const std::string& log_path) {
  if (!log_path.empty()) log_.emplace(log_path);
  for (std::size_t n = 0; n < leds_.size(); ++n) {
    follow(description_.leds[n].port,
           [this, &row = description_.leds[n], &leds = leds_[n]](Time time, Word value) {
             const unsigned lit = value & all_of(row);
             if (lit != std::exchange(leds.lit, lit)) log(time, row.name, labels_text(row, lit));
             leds.glimpsed |= lit;
           });
  }
  follow(description_.buttons.port, [this, &row = description_.buttons](Time time, Word value) {
    const unsigned pressed = ~value & all_of(row);
    if (pressed != std::exchange(pressed_, pressed)) log(time, row.name, labels_text(row, pressed));
  });
  for (std::size_t way = 0; accelerometer_ && way < Accelerometer::tilts.size(); ++way) {
    accelerometer_->tilt(way).add_driver("the log", [this, way](Drive drive) {
      if (has(tilted_, way) == (drive == Drive::low)) return;
      tilted_ ^= 1U << way;
      log(kernel_time(), "tilt", labels_text({.labels = std::string(Accelerometer::tilts)}, tilted_));
    });
  }
}

void Panel::log(Time time, std::string_view what, const std::string& state) {
  const std::int64_t nanoseconds = time / std::chrono::nanoseconds(1);
  if (log_)
    log_->write(fmt::format("{}.{:09} {} {}\n", nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000,
                            what, state));
}

void Panel::press_key(char key) {
  const auto letter = static_cast<unsigned char>(key);
  const std::size_t count = description_.buttons.labels.size();
  const std::size_t number =
      std::isdigit(letter) ? letter - '1' : letters_.find(static_cast<char>(std::toupper(letter)));
  if (number >= (std::isdigit(letter) ? count : buttons_.size())) return;
  Button& button = buttons_[number];
  button.wire->drive(button.key, Drive::low);
  button.held_until = number < count                 ? kernel_time() + usual_press
                      : button.held_until == forever ? Time{}
                                                     : forever;
}

void Panel::release_buttons() {
  for (const Button& button : buttons_) {
    if (button.held_until <= kernel_time()) button.wire->drive(button.key, Drive::none);
  }
}

void Panel::hold_button(char letter, bool pressed) {
  const std::size_t number = letters_.find(letter);
  if (number == std::string::npos) isa::fail("the buttons of this board are {}", letters_);
  Button& button = buttons_[number];
  button.wire->drive(button.key, pressed ? Drive::low : Drive::none);
  button.held_until = pressed ? forever : Time{};
}

BoardFace Panel::face() const {
  BoardFace face{.title = description_.title, .buttons = letters_};
  for (std::size_t row = 0; row < leds_.size(); ++row) {
    const PanelDescription::Row& leds = description_.leds[row];
    std::string& text = face.led_rows.emplace_back();
    for (std::size_t n = 0; n < leds.labels.size(); ++n) text += colours[colour_of(leds, leds_[row].lit, n)];
  }
  for (std::size_t n = 0; n < buttons_.size(); ++n) {
    if (buttons_[n].is_down) face.pressed += letters_[n];
  }
  return face;
}

std::vector<std::string> Panel::draw() {
  std::vector<std::string> lines{fmt::format("{} at {:.1f} s", description_.title,
                                             std::chrono::duration<double>(kernel_time()).count())};
  for (std::size_t row = 0; row < leds_.size(); ++row) {
    const unsigned glimpsed = std::exchange(leds_[row].glimpsed, leds_[row].lit);
    std::string& line = lines.emplace_back();
    const PanelDescription::Row& leds = description_.leds[row];
    for (std::size_t n = 0; n < leds.labels.size(); ++n)
      line += fmt::format(" {}  ", lamp(colour_of(leds, glimpsed, n)));
  }
  std::string& line = lines.emplace_back();
  const std::size_t count = description_.buttons.labels.size();
  for (std::size_t n = 0; n < buttons_.size(); ++n)
    line += fmt::format("{}[{}]\x1b[m ", has(pressed_ | tilted_ << count, n) ? "\x1b[7m" : "", letters_[n]);
  line += fmt::format(" keys a to {}{}; Ctrl-C ends", static_cast<char>('a' + count - 1),
                      accelerometer_ ? ", and x, y, u and v to tilt" : "");
  return lines;
}

const char* lamp(unsigned colour) {
  constexpr std::array<const char*, 5> lamps{"\x1b[2m.\x1b[m", "\x1b[1;31mR\x1b[m", "\x1b[1;32mG\x1b[m",
                                             "\x1b[1;33mY\x1b[m", "\x1b[1;34mB\x1b[m"};
  return lamps[colour];
}

}  // namespace sim
