// The engines against each other on whole boards, with the real switches, links and wires between the tiles.
// Each runs the same random program and is stopped at the same random cycles. They must give the same tiles
// at each stop, and the same notices, pin changes, traffic and profiles in between.
#include <deque>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>

#include "sim/system/simulation.hpp"
#include "sim/system/system.hpp"
#include "tests/sim/engine/board_program.hpp"
#include "tests/sim/engine/comparing.hpp"
#include "tests/sim/engine/dice.hpp"
#include "tests/support/fresh_kernel.hpp"

// SystemC's library refers to it, but Catch2 has `main`.
int sc_main(int, char**) { return 1; }

namespace {

using namespace sim;

constexpr Cycle run_length{40'000};

// A row of chips, each joined to the next by the same number of links.
struct Row {
  isa::Family family;
  unsigned nodes, tiles_per_node, links = 0, wires = 5;
  bool mixed_clocks = false, rv32_cores = false;
};

isa::Board board_of(const Row& row) {
  isa::Board board;
  for (unsigned node = 0; node < row.nodes; ++node) {
    board.nodes.push_back(
        {.family = row.family, .id = static_cast<isa::NetworkId>(node * ids_per_node(row.family))});
    for (unsigned number = 0; number < row.tiles_per_node; ++number) {
      isa::Chip chip = chip_of(row.family);
      chip.ram_size = 0x10000;  // which keeps the snapshots small
      if (row.mixed_clocks && node % 2 == 1) chip.core_mhz += 100;
      board.tiles.push_back({.name = "tile[" + std::to_string(board.tiles.size()) + "]",
                             .node = node,
                             .number = number,
                             .id = tile_id(board.nodes[node], number),
                             .chip = chip,
                             .rv32_core = row.rv32_cores});
    }
    for (unsigned link = 0; node != 0 && link < row.links; ++link)
      board.links.push_back({.ends = {{{node - 1, 4 + link}, {node, link}}}, .wires = row.wires});
  }
  check_board(board, "the test's board");
  return board;
}

const std::vector<Row> rows{
    {isa::Family::xs1_l, 1, 1},
    {isa::Family::xs1_g, 1, 4},
    {isa::Family::xs1_l, 3, 1, 4},
    {.family = isa::Family::xs1_l,
     .nodes = 2,
     .tiles_per_node = 1,
     .links = 2,
     .wires = 2,
     .mixed_clocks = true},
    {.family = isa::Family::xs1_l, .nodes = 2, .tiles_per_node = 1, .links = 4, .rv32_cores = true},
    {isa::Family::xs2, 1, 2},
    {isa::Family::xs2, 2, 2, 4},
    {isa::Family::xs3, 1, 2},
};

// All that could be seen of one run.
struct History : Supervisor, SlotObserver {
  std::vector<Tile> tiles;  // at each stop in turn
  std::vector<std::pair<Simulation::Outcome, Cycle>> stops;
  std::vector<std::pair<unsigned, Notice>> notices;
  std::vector<std::tuple<unsigned, Cycle, isa::PinSet>> pin_changes;
  std::vector<std::uint64_t> tokens;  // over each link
  std::vector<std::string> warnings;
  std::vector<std::vector<SlotCounts::Totals>> profiles;  // by tile
  std::function<void(unsigned tile)> on_load = [](unsigned) {};

  void loaded(unsigned tile, Tile&, Engine&, std::shared_ptr<const isa::ElfFile>, bool) override {
    on_load(tile);
  }
  Verdict notice(unsigned tile, const Notice& notice) override {
    notices.emplace_back(tile, notice);
    return Verdict::carry_on;
  }
  void warn(const std::string& text) override { warnings.push_back(text); }
  bool on_slot(const Tile&, const Slot&) override { return true; }
};

// Watching pins, observing slots and counting them each change the way that an engine takes, so only some
// runs do them.
History run(const isa::Board& board, const tests::BoardProgram& program, unsigned seed, EngineKind engine,
            bool loops_back = true) {
  const tests::FreshKernel kernel;
  History history;
  tests::Dice dice(seed);
  Simulation simulation(program.xe, "random", board, engine, history);
  Wiring& wiring = simulation.system().wiring();
  for (const auto& pins : program.wires) {
    if (loops_back) {
      wiring.loop_back(pins);
    } else {
      wiring.join(pins);
    }
  }
  const bool watches_pins = dice.one_in(2), observes = dice.one_in(4);
  for (unsigned tile = 0; watches_pins && tile < board.tiles.size(); ++tile) {
    simulation.watch_pins(tile, [&history, tile](Cycle cycle, isa::PinSet levels) {
      history.pin_changes.emplace_back(tile, cycle, levels);
    });
  }
  std::deque<tests::Profile> profiles(seed % 3 != 1 ? board.tiles.size() : 0);
  if (!profiles.empty())
    history.on_load = [&](unsigned tile) { simulation.system().tile(tile).count(profiles[tile]); };

  for (Cycle stop{0}; stop < run_length;) {
    stop += 1 + dice.below(dice.one_in(3) ? 100 : 20'000);
    const unsigned observed = dice.below(board.tiles.size());
    if (observes) simulation.observe(observed, history);
    const Simulation::Outcome outcome = simulation.run_until(stop);
    if (observes) simulation.stop_observing(observed, history);
    history.stops.emplace_back(outcome, simulation.now());
    for (unsigned tile = 0; tile < board.tiles.size(); ++tile) history.tiles.push_back(simulation.tile(tile));
  }
  for (const auto& link : simulation.traffic())
    history.tokens.push_back(link.data_tokens + link.control_tokens);
  for (unsigned tile = 0; tile < profiles.size(); ++tile)
    history.profiles.push_back(profiles[tile].finish(simulation.tile(tile)));
  return history;
}

}  // namespace

TEST_CASE("the engines cannot be told apart on a board with links, wired ports and RV32 cores") {
  unsigned threads = 0, stalled = 0;
  std::uint64_t tokens = 0, pin_changes = 0, rv32_instructions = 0;
  // In the program of the first seed, a steady state renews the timestamp of a port that it does not name.
  std::vector<unsigned> seeds{205};
  for (unsigned seed = 0; seed < tests::seed_count() * rows.size(); ++seed) seeds.push_back(seed);
  for (const unsigned seed : seeds) {
    INFO("seed " << seed);
    const isa::Board board = board_of(rows[seed % rows.size()]);
    const tests::BoardProgram program = tests::board_program(board, seed);
    const History want = run(board, program, seed, EngineKind::reference);
    const History got = run(board, program, seed, seed % 4 == 0 ? EngineKind::interpreter : EngineKind::fast);
    REQUIRE((got.stops == want.stops));
    for (std::size_t n = 0; n < want.tiles.size(); ++n) {
      INFO("tile " << n % board.tiles.size());
      tests::require_same_state(got.tiles[n], want.tiles[n]);
    }
    REQUIRE((got.notices == want.notices));
    REQUIRE((got.pin_changes == want.pin_changes));
    REQUIRE(got.tokens == want.tokens);
    for (std::size_t tile = 0; tile < want.profiles.size(); ++tile)
      tests::require_same_counts(got.profiles[tile], want.profiles[tile]);
    REQUIRE(got.warnings == want.warnings);

    // Engines agree all too easily on a program that has crashed or hung.
    for (const auto& [tile, notice] : want.notices) REQUIRE(notice.kind != Notice::Kind::trap);
    for (const Tile& tile : std::span(want.tiles).last(board.tiles.size())) {
      for (const Thread& t : tile.threads) {
        threads += t.in_use;
        stalled += t.in_use && t.wait && t.wait.since + 10'000 < tile.now;
      }
      rv32_instructions += tile.rv32.instructions;
    }
    for (const std::uint64_t count : want.tokens) tokens += count;
    pin_changes += want.pin_changes.size();
  }
  CAPTURE(threads, stalled, tokens, pin_changes, rv32_instructions);
  CHECK(stalled < threads / 10);
  CHECK(std::min({tokens, pin_changes, rv32_instructions}) > 1000 * tests::seed_count());
}

// The ports hold a loop's level in another place than a wire's, so only what programs can see is compared.
TEST_CASE("a loop that the ports carry themselves cannot be told from a wire") {
  unsigned loops = 0;
  for (unsigned seed = 0; seed < 2 * tests::seed_count(); ++seed) {
    INFO("seed " << seed);
    const isa::Board board = board_of(rows[seed % 2]);
    const tests::BoardProgram program = tests::board_program(board, seed);
    const History want = run(board, program, seed, EngineKind::fast, false);
    const History got = run(board, program, seed, EngineKind::fast);
    REQUIRE(got.tiles.size() == want.tiles.size());
    for (std::size_t n = 0; n < want.tiles.size(); ++n) {
      REQUIRE((got.tiles[n].threads == want.tiles[n].threads));
      REQUIRE((got.tiles[n].memory == want.tiles[n].memory));
    }
    REQUIRE((got.pin_changes == want.pin_changes));
    REQUIRE(got.warnings == want.warnings);
    loops += got.tiles.back().ports.looped() != 0;
  }
  CHECK(loops > tests::seed_count() / 2);
}
