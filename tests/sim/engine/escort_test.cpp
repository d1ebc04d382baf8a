// Escorted runs against the reference engine. An observer must learn the same of each private instruction
// from the escort as from its slot, in the same order, whichever slots it asks to see in full.
#include <random>

#include "isa/board/board.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/escorted_run.hpp"
#include "tests/sim/engine/comparing.hpp"
#include "tests/sim/engine/polling_program.hpp"
#include "tests/sim/engine/random_program.hpp"

namespace {

using namespace sim;

struct Sighting {
  unsigned thread;
  Cycle cycle;
  Address pc;
  isa::Op op;
  Registers before;
  Address address;

  bool operator==(const Sighting&) const = default;
};

struct OwnTile {
  Tile tile;
};

// Of a bundle it notes the second lane, which comes with the registers as they were before both.
class Diary : public OwnTile, public SlotObserver, public EscortedRun<Diary> {
 public:
  Diary(Tile start, EngineKind kind)
      : OwnTile{std::move(start)}, EscortedRun(tile), engine_(make_engine(kind, tile)) {
    engine_->observe(this);
  }

  std::vector<Sighting> sightings;
  std::vector<Notice> notices;
  std::uint64_t escorted = 0;

  void run_to(Cycle until) { tests::run_to(until, *engine_, tile, notices); }

  bool needs_slot(unsigned) { return random_() % 50 == 0; }
  static bool needs_slot(unsigned, Address pc) { return raw(pc) % 202 == 0; }
  bool needs_slot(unsigned, isa::Op) { return random_() % 300 == 0; }
  std::array<int, 16>& shadows_of(unsigned) { return shadows_; }

  // Now and then it finds a fault, and leaves the instruction for `on_slot` to note.
  bool check(const Executed& executed, Outcome) {
    if (executed.kind == isa::Class::arithmetic) return true;
    if (random_() % 200 == 0) {
      at_fault_ = {executed.pc, executed.access};
      return false;
    }
    note(executed);
    ++escorted;
    return true;
  }

 private:
  Escort* escort() override { return this; }

  void note(const Executed& e) {
    sightings.push_back({e.thread, e.cycle, e.pc, e.op, {}, e.access.address});
    std::copy_n(e.before, Registers{}.r.size(), sightings.back().before.r.begin());
  }

  bool on_slot(const Tile&, const Slot& slot) override {
    Executed executed = executed_in(slot, nullptr);
    if (const auto fault = std::exchange(at_fault_, std::nullopt))
      std::tie(executed.pc, executed.access) = *fault;
    if (slot.kind == Slot::Kind::instruction && executed.kind != isa::Class::arithmetic) note(executed);
    return true;
  }

  std::unique_ptr<Engine> engine_;
  std::mt19937 random_;
  std::array<int, 16> shadows_{};
  std::optional<std::pair<Address, Slot::Access>> at_fault_;
};

}  // namespace

TEST_CASE("an escort sees just what an observer of slots would") {
  const isa::Chip chip = GENERATE(isa::Chip{}, chip_of(isa::Family::xs2), chip_of(isa::Family::xs3));
  std::uint64_t escorted = 0;
  for (unsigned seed = 0; seed < 2 * tests::seed_count(); ++seed) {
    INFO("seed " << seed);
    const unsigned threads = seed % 2 == 0 ? 1 : 1 + seed / 2 % max_threads;
    Tile start = (seed % 7 == 6 ? tests::polling_program : tests::random_program)(chip, seed, threads);
    start.memory.set_tags_returns(true);
    Diary reference(start, EngineKind::reference), fast(start, EngineKind::fast);
    for (Cycle cut{0}; cut < Cycle{50'000};) {
      cut += 9973;
      const Address breakpoint = reference.tile.threads[0].pc;
      for (Diary* diary : {&reference, &fast}) {
        diary->run_to(cut);
        if (seed % 4 >= 2) diary->tile.set_awaited({breakpoint});
      }
      tests::require_same_state(fast.tile, reference.tile);
    }
    REQUIRE((fast.sightings == reference.sightings));
    REQUIRE((fast.notices == reference.notices));
    escorted += fast.escorted;
  }
  CHECK(escorted > 50'000);
}
