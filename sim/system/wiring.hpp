// The wires of a board. A pin gets one when something asks for it, which must be before the first run.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "sim/system/tile_module.hpp"

namespace sim {

struct Pin {
  unsigned tile = 0;    // an index into the board's tiles
  unsigned number = 0;  // see isa/board/pins.hpp

  auto operator<=>(const Pin&) const = default;
};

struct BoardPort {
  unsigned tile = 0;
  const isa::PortLayout* layout = nullptr;

  unsigned width() const { return layout->width; }
  Pin pin(unsigned bit) const { return {tile, layout->pins[bit]}; }
};

class Wiring : public sc_core::sc_module {
 public:
  Wiring(const sc_core::sc_module_name& name, const isa::Board& board,
         std::span<const std::unique_ptr<TileModule>> tiles, WarningSink warn);

  // These throw an `isa::Error` that says what there is. A port's name is one from the board's description,
  // such as PORT_LED, or one such as tile[1]:XS1_PORT_4A, in which the first tile may be left out.
  unsigned find_tile(std::string_view name) const;
  BoardPort find_port(std::string_view name) const;
  Pin find_pin(std::string_view name) const;     // X1D12
  bool names_port(std::string_view name) const;  // whether the board's description does

  Wire& wire(Pin pin);
  Wire& wire(std::string_view port, unsigned bit = 0);

  // Puts pins that have no wire yet on one wire.
  Wire& join(std::span<const Pin> pins);
  // The same, for a caller that does not need the wire. Within one tile that is much quicker to simulate.
  void loop_back(std::span<const Pin> pins);

  // Says what feeds these pins, so that a thread which waits for them is not deadlocked. If the source can
  // run out, `lack` is what to say when it has: "the program waits for" comes before it.
  struct Source {
    unsigned tile;
    isa::PinSet pins;
    std::optional<std::string> lack;
  };
  void add_source(Source source) { sources_.push_back(std::move(source)); }
  std::span<const Source> sources() const { return sources_; }

 private:
  SC_HAS_PROCESS(Wiring);

  std::string describe(Pin pin) const;
  void report_contention();

  const isa::Board& board_;
  std::span<const std::unique_ptr<TileModule>> tiles_;
  WarningSink warn_;
  std::deque<Wire> wires_;
  std::vector<Source> sources_;

  std::vector<Wire*> suspects_;
  std::set<const Wire*> reported_;
  sc_core::sc_event drivers_settled_;
};

}  // namespace sim
