#include "sim/bench/bench.hpp"

#include <algorithm>
#include <csignal>
#include <numeric>

#include "isa/error.hpp"

namespace sim {
namespace {

Options for_bench(Options options) {
  DeviceOptions& devices = options.devices;
  if (options.debug || options.dap || devices.play || devices.real_time)
    isa::fail("a test bench sets the pace of its run, so it cannot use --debug, --play or --real-time");
  devices.has_bench = true;
  return options;
}

// The board's cycles are those of its first tile.
std::uint64_t steps_per_cycle(const isa::Board& board) {
  std::uint64_t step_mhz = 1;
  for (const isa::BoardTile& tile : board.tiles) step_mhz = std::lcm(step_mhz, tile.chip.core_mhz);
  return step_mhz / board.tiles.front().chip.core_mhz;
}

}  // namespace

Bench::Bench(const Options& options)
    : session_(for_bench(options)),
      system_(session_.run().simulation().system()),
      high_(options.weak_external_drive ? Drive::weak_high : Drive::high),
      low_(options.weak_external_drive ? Drive::weak_low : Drive::low),
      tiles_(board().tiles.size()),
      steps_per_cycle_(steps_per_cycle(board())) {
  // Wires cannot be added once the kernel has started, and the bench may ask for any pin.
  Wiring& wiring = system_.wiring();
  for (unsigned tile = 0; tile < tiles_.size(); ++tile) {
    for (unsigned pin = 0; pin < isa::pin_count; ++pin)
      tiles_[tile].drivers[pin] = wiring.wire({tile, pin}).add_driver("the test bench");
    wiring.add_source({tile, ~isa::PinSet{}});
  }
}

void Bench::catch_up() {
  Run& run = session_.run();
  if (run.stop() || run.now() >= now_) return;
  while (run.now() < now_ && !run.stop()) run.advance(now_);

  if (run.stop()) {
    idle_until_ = Cycle{0};
    return report_stop();
  }
  const Time next_event = sc_core::sc_pending_activity()
                              ? kernel_time() + to_time(sc_core::sc_time_to_pending_activity())
                              : end_of_time;
  idle_until_ = std::min(system_.timebase().cycle_at(next_event), run.options().cycle_limit - 1);
}

void Bench::report_stop() {
  session_.devices().finish();
  session_.report_stop();
}

bool Bench::finish() {
  catch_up();
  if (!stop()) {
    session_.run().interrupt(SIGTERM);  // which is no fault here, so there is nothing to report
    session_.devices().finish();
  }
  return session_.write_outputs();
}

// What the board had planned may no longer hold.
void Bench::prepare_to_change() {
  catch_up();
  idle_until_ = Cycle{0};
}

// On XMOS's simulator a bench sees the answer to its clock edge five steps after it drove the edge, and
// checkers depend on that. Our pins take seven. Ports announce their changes early, so the bench is shown two
// cycles ahead.
PinState Bench::pins(unsigned tile) const {
  return system_.tile(tile).pins().state_at(system_.timebase().time_of(now_ + 1));
}

void Bench::drive(unsigned tile, isa::PinSet pins, isa::PinSet levels) {
  PinDrive& drive = tiles_[tile].drive;
  const isa::PinSet changed = pins & (~drive.driven | (drive.high ^ levels));
  if (changed == 0) return;
  prepare_to_change();
  drive = {drive.driven | changed, (drive.high & ~changed) | (levels & changed)};
  for_each_bit(changed, [&](unsigned pin) {
    Wire& wire = system_.wiring().wire({tile, pin});
    wire.drive(tiles_[tile].drivers[pin], (levels >> pin & 1) != 0 ? high_ : low_);
  });
}

bool Bench::read_memory(unsigned tile, Address address, std::span<std::uint8_t> bytes) {
  catch_up();
  const Memory& memory = system_.tile(tile).tile().memory;
  std::ranges::copy(memory.read(address, bytes.size()), bytes.begin());
  return memory.contains(address, bytes.size());
}

bool Bench::write_memory(unsigned tile, Address address, std::span<const std::uint8_t> bytes) {
  prepare_to_change();
  return system_.tile(tile).tile().memory.write(address, bytes);
}

std::optional<Word> Bench::read_register(unsigned tile, unsigned number) {
  if (number >= SwitchRegisters::count) return std::nullopt;
  const isa::BoardTile& place = board().tiles[tile];
  return system_.switch_of(place.node).state().tile_registers[place.number][number];
}

bool Bench::write_register(unsigned tile, unsigned number, Word value) {
  if (number >= SwitchRegisters::count) return false;
  prepare_to_change();
  const isa::BoardTile& place = board().tiles[tile];
  system_.switch_of(place.node).write_tile_register(place.number, number, value, kernel_time());
  return true;
}

}  // namespace sim
