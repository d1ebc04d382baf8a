// The rules that every board obeys, whichever kind of file it came from.
#include "isa/board/board.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "isa/board/pins.hpp"
#include "isa/error.hpp"
#include "isa/text.hpp"

namespace isa {
namespace {

constexpr unsigned max_mhz = 2000;
constexpr unsigned max_links = 16;  // of one switch
constexpr unsigned max_link_delay = 2047;
constexpr unsigned max_buffer_tokens = 16;

bool is_identifier(std::string_view name) {
  const auto is_word = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  return !name.empty() && !std::isdigit(static_cast<unsigned char>(name[0])) &&
         std::ranges::all_of(name, is_word);
}

// An identifier, perhaps with a subscript.
bool is_tile_name(std::string_view name) {
  const std::size_t bracket = name.find('[');
  if (bracket == std::string_view::npos) return is_identifier(name);
  const std::string_view index = name.substr(bracket + 1, name.size() - bracket - 2);
  return is_identifier(name.substr(0, bracket)) && name.back() == ']' && !index.empty() &&
         index.size() <= 3 && index.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string modern_name(std::string_view name) {
  constexpr std::string_view old = "stdcore[";
  return name.starts_with(old) ? "tile[" + std::string(name.substr(old.size())) : std::string(name);
}

class Checker {
 public:
  Checker(const Board& board, const std::string& source) : board_(board), source_(source) {}

  void check() {
    within("the board", "tiles", board_.tiles.size(), 1, max_tiles);
    within("the board", "nodes", board_.nodes.size(), 1, max_tiles);
    for (const BoardNode& node : board_.nodes) check(node);
    for (const BoardTile& tile : board_.tiles) check(tile);
    for (const BoardLink& link : board_.links) check(link);
  }

 private:
  void within(std::string_view owner, std::string_view what, std::uint64_t value, Word least,
              Word most) const {
    if (value >= least && value <= most) return;
    fail("{}: {} has {} {}, and the limits are {} and {}", source_, owner, value, what, least, most);
  }

  void check(const BoardNode& node) const {
    within("a switch", "MHz", node.switch_mhz, 1, max_mhz);
    within("a switch", "links", node.links, 0, max_links);
    within("a link from a tile", "tokens of buffer", node.tokens_from_tile, 4, max_buffer_tokens);
    within("a link to a tile", "tokens of buffer", node.tokens_to_tile, 4, max_buffer_tokens);
  }

  void check(const BoardTile& tile) {
    if (!is_tile_name(tile.name))
      fail("{}: '{}' is not a name for a tile, as tile[0] is", source_, tile.name);
    if (!tile_names_.insert(modern_name(tile.name)).second)
      fail("{}: two tiles are called {}", source_, tile.name);
    if (!ids_.insert(tile.id).second) fail("{}: two tiles have the network id {:#x}", source_, tile.id);
    check(tile.name, tile.chip);
    for (const NamedPort& port : tile.ports) {
      if (!is_identifier(port.name))
        fail("{}: '{}' is not a name for a port, as PORT_LED is", source_, port.name);
      if (!find_port(port.id)) fail("{}: {} is not a port of {}", source_, port.name, tile.name);
      // XMOS's own files may list a port twice.
      const NamedPort& first = *std::ranges::find(tile.ports, port.name, &NamedPort::name);
      if (&first != &port && first.id == port.id) continue;
      if (!port_names_.insert(port.name).second) fail("{}: two ports are called {}", source_, port.name);
    }
  }

  void check(const std::string& name, const Chip& chip) {
    const Chip most;
    within(name, "MHz", chip.core_mhz, 2, max_mhz);
    within(name, "MHz of reference clock", chip.reference_mhz, 1, chip.core_mhz / 2);
    within(name, "threads", chip.threads, 1, most.threads);
    within(name, "synchronisers", chip.synchronisers, 0, most.synchronisers);
    within(name, "locks", chip.locks, 0, most.locks);
    within(name, "timers", chip.timers, 0, most.timers);
    within(name, "channel ends", chip.channel_ends, 0, most.channel_ends);
    within(name, "clock blocks", chip.clock_blocks, 1, most.clock_blocks);
    within(name, "bytes of RAM", chip.ram_size, 1024, max_ram_size);
    within(name, "bytes of LPDDR", chip.lpddr_size, 0, chip.cache ? lpddr_range.size : 0);
    ram_ += chip.ram_size;
    within("the board", "bytes of RAM", ram_, 0, max_ram_size);
    if ((raw(chip.ram_base) | chip.ram_size) % 1024 != 0 || chip.ram_end() < chip.ram_base) {
      fail("{}: the RAM of {} must be whole KiB within 32-bit addresses", source_, name);
    }
  }

  void check(const BoardLink& link) {
    if (link.wires != 2 && link.wires != 5) fail("{}: a link has 2 or 5 wires, not {}", source_, link.wires);
    within("a link", "cycles of delay", std::max(link.symbol_delay, link.token_delay), 0, max_link_delay);
    within("a link", "tokens of buffer", link.buffer_tokens, 1, max_buffer_tokens);
    if (link.ends[0].node == link.ends[1].node)
      fail("{}: a link joins node {} to itself", source_, link.ends[0].node);
    for (const BoardLink::End& end : link.ends) {
      if (end.link >= board_.nodes[end.node].links)
        fail("{}: node {} has no link {}", source_, end.node, end.link);
      if (!link_ends_.emplace(end.node, end.link).second) {
        fail("{}: link {} of node {} is used twice", source_, end.link, end.node);
      }
    }
  }

  const Board& board_;
  const std::string& source_;
  std::set<std::string> tile_names_, port_names_;
  std::set<NetworkId> ids_;
  std::set<std::pair<unsigned, unsigned>> link_ends_;
  std::uint64_t ram_ = 0;
};

}  // namespace

std::optional<unsigned> Board::find_tile(std::string_view tile_name) const {
  for (unsigned index = 0; index < tiles.size(); ++index) {
    if (modern_name(tiles[index].name) == modern_name(tile_name)) return index;
  }
  return std::nullopt;
}

std::optional<unsigned> Board::find_tile(unsigned node, unsigned number) const {
  for (unsigned index = 0; index < tiles.size(); ++index) {
    if (tiles[index].node == node && tiles[index].number == number) return index;
  }
  return std::nullopt;
}

Chip chip_of(Family family) {
  if (family == Family::xs1_g) return {.first_rom_word = 0xd920f000};
  if (family == Family::xs3) return chip_of(Generation::xs3);
  return chip_of(family == Family::xs2 ? Generation::xs2 : Generation::xs1);
}

NetworkId tile_id(const BoardNode& node, unsigned number) { return node.id + number; }

void check_board(const Board& board, const std::string& source) { Checker(board, source).check(); }

Board default_board() { return {.name = "XS1-L", .nodes = {BoardNode{}}, .tiles = {BoardTile{}}}; }

std::string find_target(const std::string& target, const std::vector<std::string>& folders) {
  namespace fs = std::filesystem;
  std::set<std::string> known;
  for (const std::string& folder : folders) {
    std::error_code missing;
    const fs::path path = fs::path(folder) / (target + ".xn");
    if (fs::is_regular_file(path, missing)) return path;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
      if (lower_case(entry.path().extension().string()) != ".xn") continue;
      if (entry.path().stem() == target) return entry.path();
      known.insert(entry.path().stem());
    }
  }
  std::string list;
  for (const std::string& name : known) list += (list.empty() ? "" : ", ") + name;
  fail("unknown target '{}': there is no {}.xn; the targets are {}", target, target, list);
}

}  // namespace isa
