// The fast engine against the reference engine, on one tile. Both run the same random program and are cut at
// the same random cycles; they must post the same notices, be in the same state whenever they are
// compared, and give the same profile. board_test.cpp does the same for several tiles.
#include <map>
#include <random>
#include <span>

#include "isa/board/board.hpp"
#include "sim/core/cache_misses.hpp"
#include "sim/engine/engine.hpp"
#include "tests/sim/engine/comparing.hpp"
#include "tests/sim/engine/polling_program.hpp"
#include "tests/sim/engine/random_program.hpp"
#include "tests/sim/engine/stream_program.hpp"
#include "tests/support/code_builder.hpp"

namespace {

using namespace sim;
using tests::require_same_state;
using tests::seed_count;

constexpr Cycle run_length{120'000};

class Machine {
 public:
  Machine(Tile start, EngineKind kind) : tile(std::move(start)), engine(make_engine(kind, tile)) {}

  Tile tile;
  tests::Profile profile;
  std::unique_ptr<Engine> engine;
  std::vector<Notice> notices;
  std::vector<PinChange> pin_changes;

  // Answers notices as a stack checker would, by moving the bounds to just round the thread's sp.
  void run(Cycle until) {
    while (tile.now < until) {
      const Cycle promised = tile.now + 1000 < until ? engine->next_action() : tile.now;
      engine->run(until);
      for (const PinChange& change : tile.ports.take_output()) {
        if (change.cycle < promised + Ports::output_latency)
          FAIL("a pin changed before the engine's next action");
        pin_changes.push_back(change);
      }
      for (const Notice& notice : std::exchange(tile.notices, {})) {
        if (notice.cycle < promised) FAIL("a notice came before the engine's next action");
        notices.push_back(notice);
        if (notice.kind == Notice::Kind::lpddr) serve_lpddr();
        Thread& t = tile.threads[notice.thread];
        if (notice.kind == Notice::Kind::sp_out_of_bounds) {
          t.stack.lowest_sp = t.stack.guard = Address{t.r[Context::sp]};
          t.stack.highest_sp = t.stack.lowest_sp + 40;
        }
      }
    }
  }

 private:
  void serve_lpddr() {
    Cache& cache = tile.memory.cache();
    if (Cache::Fill& fill = cache.lpddr_fill; fill.line) {
      fill.line->bytes = lpddr_[fill.line->address].bytes;
      finish_fill(tile, fill, tile.now + 40);
    }
    for (const Cache::Line& line : std::exchange(cache.write_backs, {})) lpddr_[line.address] = line;
  }

  std::map<Address, Cache::Line> lpddr_;
};

using Generator = Tile (*)(const isa::Chip&, unsigned seed, unsigned threads);

void compare_engines(const isa::Chip& chip, unsigned seed, unsigned threads,
                     Generator program = tests::random_program) {
  INFO("seed " << seed << ", " << threads << " threads");
  Tile start = program(chip, seed * max_threads + threads, threads);
  start.memory.set_tags_returns(seed % 5 != 4);
  if (seed % 4 == 1) start.ports.watch(~isa::PinSet{0});
  std::array machines{std::make_unique<Machine>(start, EngineKind::reference),
                      std::make_unique<Machine>(start, EngineKind::interpreter),
                      std::make_unique<Machine>(start, EngineKind::fast)};
  Machine& reference = *machines[0];
  if ((seed / 2 + threads) % 2 == 0) {
    for (const auto& machine : machines) machine->engine->count(machine->profile);
  }

  std::mt19937 random(seed);
  for (Cycle cut{0}; cut < run_length;) {
    cut += 1 + random() % (2U << random() % 16);
    const bool compares = cut >= run_length || random() % 2 == 0;
    const bool bounds = seed % 3 == 0 && compares && random() % 4 == 0;
    const bool drives = random() % 8 == 0;
    const PinDrive drive{~isa::PinSet{0}, isa::PinSet{random()} << 32 | random()};
    const Cycle driven_at = cut + random() % (1U << random() % 14);
    // Some thread is likely to come again to where one is now.
    const bool breaks = seed % 4 == 2 && compares && random() % 4 == 0;
    const Address breakpoint = reference.tile.threads[random() % threads].pc;
    for (const auto& machine : machines) {
      machine->run(cut);
      if (drives) {
        machine->tile.ports.set_outside(drive, driven_at);
        machine->tile.after_input();
      }
      if (compares) machine->engine->synchronise();
      if (breaks) machine->tile.set_awaited({breakpoint});
      if (bounds) machine->tile.threads[raw(cut) % threads].stack.highest_sp = Address{0};
      if (compares) require_same_state(machine->tile, reference.tile);
    }
  }
  const auto counts = reference.profile.finish(reference.tile);
  for (const auto& machine : std::span(machines).subspan(1)) {
    tests::require_same_counts(machine->profile.finish(machine->tile), counts);
    REQUIRE((machine->notices == reference.notices));
    REQUIRE((machine->pin_changes == reference.pin_changes));
  }
}

}  // namespace

TEST_CASE("the fast engine cannot be told from the reference engine") {
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    for (unsigned threads = 1; threads <= max_threads; ++threads) compare_engines({}, seed, threads);
  }
}

TEST_CASE("nor can it on a chip with another pipeline depth or buffer size") {
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    const isa::Chip chip{.pipeline_depth = 1 + seed % 9, .buffer_words = 2 + seed % 7};
    compare_engines(chip, seed, 1 + seed % max_threads);
  }
}

TEST_CASE("nor on XS2, with dual issue and priorities") {
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    for (unsigned threads = 1; threads <= max_threads; ++threads)
      compare_engines(chip_of(isa::Family::xs2), seed, threads);
  }
}

TEST_CASE("nor on XS3, with floats, vectors and LPDDR") {
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    for (const unsigned threads : {1U, 2U, 5U, 3 + seed % 6})
      compare_engines(chip_of(isa::Family::xs3), seed, threads);
  }
}

TEST_CASE("nor when threads poll timers, ports and channel ends") {
  const isa::Chip chip = GENERATE(isa::Chip{}, isa::Chip{.core_mhz = 475}, chip_of(isa::Family::xs2));
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    for (const unsigned threads : {1U, 2U, 3 + seed % 6})
      compare_engines(chip, seed, threads, tests::polling_program);
  }
}

TEST_CASE("a tile that is put back to a copy repeats its run, though its code has changed since") {
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    INFO("seed " << seed);
    const Tile start = tests::random_program({}, seed, 1 + seed % max_threads);
    Machine reference(start, EngineKind::reference), fast(start, EngineKind::fast);
    for (Cycle cut{3'000}; cut < Cycle{30'000}; cut += 3'000) {
      const Tile snapshot = fast.tile;
      if (seed % 2 == 0) fast.tile.memory.write(start.memory.base(), isa::Bytes(0x1000, 0x11));
      fast.run(cut + 2'000);
      fast.engine->restore(snapshot);
      for (Machine* machine : {&reference, &fast}) machine->run(cut);
      fast.engine->synchronise();
      require_same_state(fast.tile, reference.tile);
    }
    REQUIRE(raw(fast.tile.now) == 27'000);
  }
}

TEST_CASE("the programs for XS2 reach both issue modes and high priority") {
  unsigned dual = 0, high = 0;
  for (unsigned seed = 0; seed < 64; ++seed) {
    Machine machine(tests::random_program(chip_of(isa::Family::xs2), seed, max_threads), EngineKind::fast);
    machine.run(Cycle{20'000});
    for (const Thread& t : machine.tile.threads) {
      dual += t.dual_issue;
      high += (t.sr & status::hipri) != 0;
    }
  }
  CHECK(dual > 128);
  CHECK(dual < 480);
  CHECK(high > 16);
}

TEST_CASE("a steady state ends in the cycle in which something disturbs it") {
  using enum tests::Surprise;
  const auto surprise =
      GENERATE(store_to_code, store_to_guard, sp_out_of_bounds, other_channel_end, timeout, third_thread);
  const Tile start = tests::stream_program(surprise, GENERATE(300, 301, 777));
  Machine reference(start, EngineKind::reference), fast(start, EngineKind::fast);
  for (Machine* machine : {&reference, &fast}) {
    machine->engine->count(machine->profile);
    machine->run(run_length);
    machine->engine->synchronise();
  }
  require_same_state(fast.tile, reference.tile);
  tests::require_same_counts(fast.profile.finish(fast.tile), reference.profile.finish(reference.tile));
  REQUIRE((fast.notices == reference.notices));
}

TEST_CASE("a double word is read or written whole, though another thread uses only half of it") {
  using enum isa::Op;
  constexpr unsigned words = 0, count = 1, seen = 2, sum = 3, other = 4, scratch = 11;
  const isa::Chip chip = chip_of(isa::Family::xs2);
  const Word gap = GENERATE(20, 41, 97);
  tests::CodeBuilder code(chip.ram_base, chip.generation);
  const auto delay = [&](Word turns) {
    code.emit(ldc, {scratch}, turns);
    const auto again = code.mark();
    code.emit(subi, {scratch, scratch}, 1);
    code.emit(bt, {scratch}, again);
  };
  const auto rival = code.new_label();
  code.emit(getr, {other}, raw(ResourceType::thread));
  code.emit(tsetr, {other, words, words});
  code.emit(ldap, {scratch}, rival);
  code.emit(tinitpc, {other, scratch});
  code.emit(tstart, {other});

  const auto loop = code.mark();
  delay(8);
  code.emit(addi, {count, count}, 1);
  code.emit(stdi, {count, count, words}, 0);
  code.emit(lddi, {seen, other, words}, 1);
  code.emit(add, {sum, sum, seen});
  code.emit(shri, {other, count}, 8);  // in round 256, sp is no longer aligned
  code.emit(ldawb, {other, words, other});
  code.emit(setsp, {other});
  code.emit(lddsp, {seen, other}, 2);
  code.emit(bu, {}, loop);

  code.bind(rival);
  delay(gap);
  code.emit(ldwi, {seen, words}, 1);
  code.emit(stwi, {seen, words}, 3);
  code.emit(bu, {}, rival);

  Tile start(chip);
  start.memory.write(chip.ram_base, code.finish());
  start.start(chip.ram_base);
  start.threads[0].r[words] = raw(chip.ram_base) + 0x8000;
  Machine reference(start, EngineKind::reference), fast(start, EngineKind::fast);
  for (Cycle cut{0}; reference.notices.size() < 2 && cut < run_length; cut += 199) {  // the start, the trap
    for (Machine* machine : {&reference, &fast}) {
      machine->run(cut);
      machine->engine->synchronise();
    }
    require_same_state(fast.tile, reference.tile);
  }
  REQUIRE(reference.tile.threads[0].r[count] == 256);
  REQUIRE((fast.notices == reference.notices));
}

TEST_CASE("a store past the end of RAM traps, whatever the host keeps after it") {
  using enum isa::Op;
  const isa::Chip chip;
  tests::CodeBuilder code(chip.ram_base, chip.generation);
  const auto loop = code.mark();
  code.emit(stwsp, {0}, GENERATE(1, 255, 256, 5000));
  code.emit(ldawsp, {Context::sp}, 1);
  code.emit(bu, {}, loop);

  Tile start(chip);
  start.memory.set_tags_returns(true);
  start.memory.write(chip.ram_base, code.finish());
  start.start(chip.ram_base);
  start.threads[0].r[Context::sp] = raw(chip.ram_base) + 0x100;

  // A tile that is assigned to a larger one keeps its storage, and so has known bytes after its own.
  Tile roomy(isa::Chip{.ram_size = 4 * chip.ram_size});
  std::fill_n(roomy.memory.data(), roomy.memory.size(), 0x80);
  roomy = start;
  Machine reference(start, EngineKind::reference), fast(std::move(roomy), EngineKind::fast);
  for (Machine* machine : {&reference, &fast}) machine->engine->run(Cycle{1'000'000});
  REQUIRE(reference.tile.notices.at(0).kind == Notice::Kind::trap);
  fast.engine->synchronise();
  require_same_state(fast.tile, reference.tile);
}

TEST_CASE("a copy of a synchronised tile is a snapshot from which the run repeats") {
  Machine original(tests::random_program({}, 7, 5), EngineKind::fast);
  original.run(Cycle{30'000});
  original.engine->synchronise();
  Machine copy(original.tile, EngineKind::fast);
  for (Machine* machine : {&original, &copy}) {
    machine->run(Cycle{60'000});
    machine->engine->synchronise();
  }
  require_same_state(copy.tile, original.tile);
}
