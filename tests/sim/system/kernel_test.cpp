// A tile under the SystemC kernel, beside modules that know nothing of it. The kernel elaborates once a
// process, so there is one simulation and one test case.
#include <catch2/catch.hpp>

#include "sim/system/system.hpp"
#include "tests/support/code_builder.hpp"

// SystemC's library refers to it, but Catch2 has `main`.
int sc_main(int, char**) { return 1; }

namespace {

using namespace sc_core;
using namespace sim;
using isa::Op;

constexpr Address ram_base{0x10000};
constexpr Word port_1a = 0x10200, reference_clock = 0x6, switch_on = 0x8, run_start = 0xf, equal = 0x11;
constexpr unsigned spins = 60'000;
const sc_time cycle(2.5, SC_NS);

// Spins, starts a second thread, waits for a pin to go high, and then stops for good.
isa::Xe program() {
  tests::CodeBuilder code(ram_base);
  const auto slave = code.new_label();
  code.emit(Op::ldc, {0}, spins, 4);
  const auto spin = code.mark();
  code.emit(Op::subi, {0, 0}, 1);
  code.emit(Op::bt, {0}, spin, 2);
  code.emit(Op::getr, {1}, raw(ResourceType::synchroniser));
  code.emit(Op::getst, {2, 1});
  code.emit(Op::ldap, {11}, slave);
  code.emit(Op::tinitpc, {2, 11});
  code.emit(Op::msync, {1});

  code.emit(Op::ldc, {0}, reference_clock);
  code.emit(Op::setci, {0}, switch_on);
  code.emit(Op::setci, {0}, run_start);
  code.emit(Op::ldc, {0}, port_1a >> 8, 4);
  code.emit(Op::shli, {0, 0}, 8);
  code.emit(Op::setci, {0}, switch_on);
  code.emit(Op::ldc, {1}, 1);
  code.emit(Op::setd, {0, 1});
  code.emit(Op::setci, {0}, equal);
  code.emit(Op::in, {1, 0});
  code.emit(Op::waiteu);
  code.bind(slave);
  code.emit(Op::ssync);
  return {.sectors = {{.type = isa::SectorType::binary, .address = raw(ram_base), .data = code.finish()},
                      {.type = isa::SectorType::go_to, .address = raw(ram_base)}}};
}

struct Bystander : Supervisor {
  void loaded(unsigned, Tile&, Engine&, std::shared_ptr<const isa::ElfFile>, bool) override {}
  Verdict notice(unsigned, const Notice&) override { return Verdict::carry_on; }
  void warn(const std::string& text) override { FAIL(text); }
};

// Notes when the tile starts a thread, and raises the pin a millisecond later.
struct Neighbour : sc_module {
  SC_HAS_PROCESS(Neighbour);

  Neighbour(const sc_module_name& name, TileModule& tile) : sc_module(name), tile(tile) {
    SC_METHOD(look);
    sensitive << tile.notice_event();
    dont_initialize();
    SC_METHOD(raise);
    sensitive << later;
    dont_initialize();
  }

  void look() {
    if (tile.notices().front().kind != Notice::Kind::thread_started) return;
    starts.push_back(sc_time_stamp());
    later.notify(1, SC_MS);
  }
  void raise() { pin = true; }

  TileModule& tile;
  sc_out<bool> pin;
  sc_event later;
  std::vector<sc_time> starts;
};

}  // namespace

TEST_CASE("a tile keeps the kernel's time, and meets it only when it must") {
  Bystander supervisor;
  Simulation simulation(program(), "test", isa::default_board(), EngineKind::fast, supervisor);
  Neighbour neighbour("neighbour", simulation.system().tile(0));
  neighbour.pin(simulation.system().pin("XS1_PORT_1A"));

  // A bench may start the kernel itself, and then the board keeps in step.
  sc_start(500 * cycle);
  CHECK(simulation.tile(0).now <= Cycle{500});
  const auto deltas = sc_delta_count();

  CHECK(simulation.run_until(Cycle{1001}) == Simulation::Outcome::reached);
  CHECK(sc_time_stamp() == 1001 * cycle);
  CHECK(simulation.tile(0).now == Cycle{1001});
  CHECK(simulation.tile(0).threads[0].instructions == 249);  // at cycles 5, 9, ... 997

  // The first instruction is at cycle 5, and the msync comes after 1 + 2 * spins + 4 others. None of them
  // needs a fetch no-op.
  const std::uint64_t msync = 5 + 4 * (1 + 2 * spins + 4);
  CHECK(simulation.run_until(never) == Simulation::Outcome::deadlock);
  CHECK(neighbour.starts == std::vector{static_cast<double>(msync) * cycle});

  // Waiting for the pin was no deadlock while the neighbour had something left to do.
  const std::uint64_t raised = msync + 400'000;
  CHECK(simulation.tile(0).threads[0].wait.reason == WaitReason::event);
  CHECK(raw(simulation.now()) > raised);
  CHECK(raw(simulation.now()) < raised + 20);
  CHECK(sc_time_stamp() == static_cast<double>(raw(simulation.now())) * cycle);
  CHECK(sc_delta_count() - deltas < 20);
}
