#include "sim/devices/device_options.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <iomanip>
#include <map>
#include <sstream>

#include "isa/error.hpp"

namespace sim {
namespace {

unsigned to_number(std::string_view owner, const std::string& text, unsigned least, unsigned most) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < least || number > most) {
    isa::fail("{}: '{}' is not a whole number from {} to {}", owner, text, least, most);
  }
  return number;
}

// The words of an argument string. One that has spaces is put in quotes.
class Words {
 public:
  Words(std::string owner, const std::string& text) : owner_(std::move(owner)), text_(text) {}

  std::optional<std::string> next() {
    std::string word;
    const char quote = (text_ >> std::ws).peek() == '\'' ? '\'' : '"';
    return text_ >> std::quoted(word, quote, '\0') ? std::optional(word) : std::nullopt;
  }

  std::string expect(std::string_view what) {
    const auto word = next();
    if (!word) isa::fail("{}: the arguments end where {} should be", owner_, what);
    return *word;
  }

  unsigned number(std::string_view what, unsigned least, unsigned most) {
    return to_number(owner_, expect(what), least, most);
  }

 private:
  std::string owner_;
  std::istringstream text_;
};

void add_loopback(std::vector<LoopbackEnd>& ends, const std::string& arguments) {
  Words words("LoopbackPort", arguments);
  while (const auto word = words.next()) {
    if (*word == "-port") {
      ends.push_back({words.expect("a tile"), words.expect("a port"), words.number("a width", 1, 32),
                      words.number("an offset", 0, 31)});
    } else if (*word == "-pin") {
      words.expect("a package");
      ends.push_back({"", words.expect("a pin")});
    } else if (*word == "-xe") {
      words.expect("a file");
    } else {
      isa::fail("LoopbackPort: '{}' is neither -port TILE PORT WIDTH OFFSET nor -pin PACKAGE PIN", *word);
    }
  }
  if (ends.empty() || ends.size() % 2 != 0) isa::fail("LoopbackPort: -port and -pin must come in pairs");
}

}  // namespace

WaveformOptions parse_waveform_options(const std::string& arguments) {
  using Signals = WaveformOptions::Signals;
  const std::map<std::string, bool Signals::*> flags{
      {"-ports", &Signals::ports},         {"-ports-detailed", &Signals::port_details},
      {"-timers", &Signals::timers},       {"-clock-blocks", &Signals::clock_blocks},
      {"-cycles", &Signals::cycles},       {"-cores", &Signals::threads},
      {"-threads", &Signals::threads},     {"-instructions", &Signals::instructions},
      {"-functions", &Signals::functions},
  };

  WaveformOptions options{.tiles = {{}}};
  Words words("--vcd-tracing", arguments);
  while (const auto word = words.next()) {
    if (const auto flag = flags.find(*word); flag != flags.end()) {
      options.tiles.back().signals.*flag->second = true;
    } else if (*word == "-o") {
      options.path = words.expect("a file");
    } else if (*word == "-tile" || *word == "-core") {
      options.tiles.push_back({words.expect("a tile")});
    } else if (*word == "-pads") {
      options.pads = true;
    } else if (*word == "-xe") {
      words.expect("a file");
    } else if (*word != "-usb" && *word != "-start-disabled") {
      std::string known = "-o FILE, -tile NAME, -pads";
      for (const auto& flag : flags) known += ", " + flag.first;
      isa::fail("--vcd-tracing: '{}' is not one of {}", *word, known);
    }
  }

  const auto is_silent = [](const WaveformOptions::TileSignals& tile) { return tile.signals == Signals{}; };
  if (!options.pads && std::ranges::all_of(options.tiles, is_silent)) {
    for (auto& tile : options.tiles) tile.signals.ports = !tile.tile.empty() || options.tiles.size() == 1;
  }
  return options;
}

void add_plugin(DeviceOptions& options, const std::string& plugin, const std::string& arguments) {
  const std::string name = std::filesystem::path(plugin).stem();
  if (name == "LoopbackPort") {
    add_loopback(options.loopback, arguments);
  } else if (name == "VcdPlugin") {
    options.waveform = parse_waveform_options(arguments);
  } else {
    isa::fail(
        "{}: LoopbackPort.dll and VcdPlugin.dll are built in, and no other plug-in can be loaded; write the "
        "device as a SystemC module",
        plugin);
  }
}

UartOptions parse_uart_options(const std::string& text) {
  std::istringstream fields(text);
  UartOptions options;
  std::string baud, frame = "8N1";
  std::getline(fields, options.port, ',');
  if (std::getline(fields, baud, ',')) options.baud = to_number("the baud rate", baud, 1, 50'000'000);
  if (!fields.eof()) std::getline(fields, frame);

  const std::size_t parity =
      frame.size() == 3 ? std::string_view("NEOneo").find(frame[1]) : std::string::npos;
  if (parity == std::string::npos) isa::fail("'{}' is not a UART's frame, as 8N1 and 7E2 are", frame);
  options.data_bits = to_number("the data bits", frame.substr(0, 1), 5, 8);
  options.parity = static_cast<UartOptions::Parity>(parity % 3);
  options.stop_bits = to_number("the stop bits", frame.substr(2), 1, 2);
  return options;
}

}  // namespace sim
