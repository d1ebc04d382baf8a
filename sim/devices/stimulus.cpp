#include "sim/devices/stimulus.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "isa/error.hpp"
#include "isa/files.hpp"
#include "isa/text.hpp"

namespace sim {
namespace {

constexpr std::size_t max_changes = 8'000'000;

class StimulusReader {
 public:
  StimulusReader(const std::string& path, Wiring& wiring) : text_(isa::read_text(path)), wiring_(wiring) {}

  std::vector<Playback::Change> read() {
    for (std::string_view word = next(); word != "$enddefinitions"; word = next()) read_declaration(word);
    if (pins_.empty())
      isa::fail(
          "no variable has the name of a port or a pin, such as XS1_PORT_1A, tile[1]_XS1_PORT_4A or X0D12");
    if (femtoseconds_ == 0) isa::fail("there is no $timescale");
    for (std::string_view word = next(); !word.empty(); word = next()) read_change(word);
    return std::move(changes_);
  }

  std::size_t line() const { return 1 + std::count(text_.data(), text_.data() + position_, '\n'); }

 private:
  struct DrivenPin {
    Wire* wire;
    Wire::Driver driver;
    Drive drive = Drive::none;
  };
  using Variable = std::vector<DrivenPin*>;  // from the lowest bit

  // Empty at the end of the file.
  std::string_view next() {
    const std::size_t begin = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    position_ = std::min(text_.find_first_of(" \t\r\n", begin), text_.size());
    return std::string_view(text_).substr(begin, position_ - begin);
  }

  std::vector<std::string_view> words_to_end() {
    std::vector<std::string_view> words;
    for (std::string_view word = next(); word != "$end"; word = next()) {
      if (word.empty()) isa::fail("the file ends where $end should be");
      words.push_back(word);
    }
    return words;
  }

  static std::string shown(std::string_view word) { return isa::printable(word.substr(0, 40)); }

  static std::uint64_t number(std::string_view word) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc{} || end != word.end()) isa::fail("'{}' is not a whole number", shown(word));
    return value;
  }

  void read_declaration(std::string_view keyword) {
    if (keyword.empty()) isa::fail("this is not a VCD file: it has no $enddefinitions");
    if (keyword[0] != '$') isa::fail("this is not a VCD file: '{}' is not a declaration", shown(keyword));
    const std::vector<std::string_view> words = words_to_end();
    if (keyword == "$timescale") read_timescale(words);
    if (keyword == "$scope") scopes_.emplace_back(words.empty() ? "" : words.back());
    if (keyword == "$upscope" && !scopes_.empty()) scopes_.pop_back();
    if (keyword == "$var") read_variable(words);
  }

  void read_timescale(const std::vector<std::string_view>& words) {
    std::string text;
    for (const std::string_view word : words) text += word;
    double count = 0;
    const std::string_view unit = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
    const std::map<std::string_view, double> units{{"s", 1e15}, {"ms", 1e12}, {"us", 1e9},
                                                   {"ns", 1e6}, {"ps", 1e3},  {"fs", 1}};
    if (!units.contains(unit) || !(count * units.at(unit) >= 1 && count <= 1000)) {
      isa::fail("'{}' is not a timescale, as 1 ns is", shown(text));
    }
    femtoseconds_ = std::llround(count * units.at(unit));
  }

  // The words are the type, the width, the code, the name and perhaps a range of bits.
  void read_variable(const std::vector<std::string_view>& words) {
    if (words.size() < 4) isa::fail("a $var needs a type, a width, a code and a name");
    std::vector<Variable>& variables = variables_[words[2]];
    std::string name(words[3]), bits(words.size() > 4 ? words[4] : "");
    if (name.ends_with(']') && name.find('[') != std::string::npos) {
      bits = name.substr(name.rfind('['));
      name.erase(name.rfind('['));
    }
    if (words[0] == "parameter") return;
    if (is_pin(name)) return variables.push_back({&take(wiring_.find_pin(name))});
    const auto port = port_called(name);
    if (!port) return;

    const std::uint64_t width = number(words[1]);
    std::uint64_t first = width - 1, last = 0;
    if (bits.size() > 2) {
      const std::string_view range = std::string_view(bits).substr(1, bits.size() - 2);
      first = number(range.substr(0, range.find(':')));
      last = number(range.substr(range.find(':') + 1));
    }
    if (std::max(first, last) >= port->width() ||
        std::max(first, last) - std::min(first, last) + 1 != width ||
        (bits.empty() && width != port->width())) {
      isa::fail("{}{} has a width of {}, and the port of {}", name, bits, width, port->width());
    }
    Variable& variable = variables.emplace_back();
    for (unsigned bit = 0; bit < width; ++bit)
      variable.push_back(&take(port->pin(first < last ? last - bit : last + bit)));
  }

  // As X1D12 is.
  static bool is_pin(std::string name) {
    const std::size_t length = name.size();
    std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    return name == "XD" && length >= 5;
  }

  // A tile's name may come before the port's, or be that of the scope. The details of a port, such as
  // XS1_PORT_1A_inuse, are not ports.
  std::optional<BoardPort> port_called(std::string name) const {
    if (const std::size_t tile_end = name.find("]_"); tile_end != std::string::npos) {
      name[tile_end + 1] = ':';
    } else if (!scopes_.empty() && scopes_.back().ends_with(']') && name.find(':') == std::string::npos) {
      name = scopes_.back() + ":" + name;
    }
    const std::string_view own = std::string_view(name).substr(name.find(':') + 1);
    const bool is_standard =
        isa::lower_case(own).starts_with("xs1_port") && std::ranges::count(own, '_') <= 2;
    if (!is_standard && !own.starts_with("PORT_") && !wiring_.names_port(own)) return std::nullopt;
    return wiring_.find_port(name);
  }

  DrivenPin& take(Pin pin) {
    if (pins_.contains(pin)) return pins_[pin];
    wiring_.add_source(
        {pin.tile, isa::PinSet{1} << pin.number, "a pin, and the stimulus has no change left"});
    return pins_[pin] = {&wiring_.wire(pin), wiring_.wire(pin).add_driver("the stimulus")};
  }

  void read_change(std::string_view word) {
    const char kind = static_cast<char>(std::tolower(static_cast<unsigned char>(word[0])));
    if (kind == '#') {
      read_time(number(word.substr(1)));
    } else if (word == "$comment") {
      words_to_end();
    } else if (kind == 'b' || kind == 'r' || kind == 's') {
      assign(next(), kind == 'b' ? word.substr(1) : word);
    } else if (kind != '$') {
      assign(word.substr(1), word.substr(0, 1));
    }
  }

  void read_time(std::uint64_t count) {
    const auto picoseconds = static_cast<__uint128_t>(count) * femtoseconds_ / 1000;
    if (picoseconds >= static_cast<std::uint64_t>(end_of_time.count()))
      isa::fail("#{} is past 100 days", count);
    if (Time(picoseconds) < time_) isa::fail("#{} is earlier than the time before it", count);
    time_ = Time(picoseconds);
  }

  // A short value is extended with zeros, unless it begins with x or z. VHDL adds its own levels, of which H
  // pulls the pin up and the others leave it alone.
  void assign(std::string_view code, std::string_view value) {
    const auto found = variables_.find(code);
    if (found == variables_.end()) isa::fail("no variable has the code '{}'", shown(code));
    for (const Variable& variable : found->second) {
      if (value.empty() || value.size() > variable.size() ||
          value.find_first_not_of("01xzXZUWHL-") != std::string::npos) {
        isa::fail("'{}' is not a value of {} bits", shown(value), variable.size());
      }
      for (std::size_t bit = 0; bit < variable.size(); ++bit) {
        const char digit = bit < value.size() ? value[value.size() - 1 - bit]
                           : value[0] == '1'  ? '0'
                                              : value[0];
        const Drive weak = digit == 'H' ? Drive::pull_up : Drive::none;
        drive(*variable[bit], digit == '0' || digit == '1' ? drive_to(digit == '1') : weak);
      }
    }
  }

  void drive(DrivenPin& pin, Drive drive) {
    if (drive == std::exchange(pin.drive, drive)) return;
    if (changes_.size() == max_changes) isa::fail("there are more than {} changes of a pin", max_changes);
    changes_.push_back({time_, pin.wire, pin.driver, drive});
  }

  const std::string text_;
  Wiring& wiring_;
  std::size_t position_ = 0;

  std::uint64_t femtoseconds_ = 0;
  std::vector<std::string> scopes_;
  std::map<std::string_view, std::vector<Variable>> variables_;  // by code, which several may share
  std::map<Pin, DrivenPin> pins_;

  Time time_{};
  std::vector<Playback::Change> changes_;
};

}  // namespace

std::vector<Playback::Change> read_stimulus(const std::string& path, Wiring& wiring) {
  StimulusReader reader(path, wiring);
  try {
    return reader.read();
  } catch (const isa::Error& error) {
    isa::fail("{}:{}: {}", path, reader.line(), error.what());
  }
}

}  // namespace sim
