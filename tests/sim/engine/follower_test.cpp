// Sprints against the reference engine. A follower must learn the same of each noted instruction from its
// mark as it would from its slot, in the same order, whichever marks it declines. A profile that is taken
// meanwhile must be the same too.
#include "sim/core/follower.hpp"

#include <random>

#include "isa/board/board.hpp"
#include "isa/xcore/table.hpp"
#include "sim/engine/engine.hpp"
#include "tests/sim/engine/comparing.hpp"
#include "tests/sim/engine/polling_program.hpp"
#include "tests/sim/engine/random_program.hpp"

namespace {

using namespace sim;

struct Sighting {
  unsigned thread;
  Cycle cycle;
  Word note;
  Address pc, next_pc, sp;
  std::array<Word, 7> preserved;
  std::uint64_t fetch_no_ops;  // of the thread so far

  bool operator==(const Sighting&) const = default;
};

class Diary : public SlotObserver, Follower {
 public:
  Diary(Tile start, EngineKind kind, bool counts) : tile(std::move(start)), engine_(make_engine(kind, tile)) {
    engine_->observe(this);
    if (counts) engine_->count(profile_);
  }

  Tile tile;
  std::vector<Sighting> sightings;
  std::vector<Notice> notices;
  std::array<std::uint64_t, max_threads> slots{}, fetch_no_ops{};
  std::uint64_t marks_taken = 0;

  void run(Cycle until) { tests::run_to(until, *engine_, tile, notices); }
  std::vector<SlotCounts::Totals> finish_profile() {
    engine_->synchronise();
    return profile_.finish(tile);
  }

 private:
  Follower* follower() override { return this; }
  bool wants_registers() const override { return true; }

  // Every jump, call and return, and some of everything else.
  Word note_for(const Slot& slot) override {
    return isa::row(slot.instruction.op).flow > isa::Flow::branch || raw(slot.pc) % 14 == 0
               ? raw(slot.instruction.op) + 1
               : 0;
  }

  bool on_slot(const Tile&, const Slot& slot) override {
    const Thread& t = tile.threads[slot.thread];
    ++slots[slot.thread];
    fetch_no_ops[slot.thread] += slot.kind == Slot::Kind::fetch_no_op;
    if (const Word note = note_for(slot); note != 0 && slot.kind == Slot::Kind::instruction) {
      sightings.push_back({slot.thread,
                           slot.cycle,
                           note,
                           slot.pc,
                           t.pc,
                           Address{t.r[Context::sp]},
                           {},
                           fetch_no_ops[slot.thread]});
      std::copy_n(&t.r[Mark::first_preserved], 7, sightings.back().preserved.begin());
    }
    return true;
  }

  Limits begin_sprint(const Tile&, bool) override { return {.slots = 1 + random_() % 5000}; }

  std::size_t follow(const Stride& stride, std::span<const Mark> marks) override {
    for (const Mark& mark : marks) {
      if (random_() % 200 == 0) return &mark - marks.data();
      sightings.push_back({stride.thread, stride.cycle_of(mark), mark.note, mark.pc, mark.next_pc, mark.sp,
                           mark.preserved, fetch_no_ops[stride.thread] + mark.fetch_no_ops});
      ++marks_taken;
    }
    return marks.size();
  }

  void end_sprint(const Stride& stride, unsigned no_ops) override {
    slots[stride.thread] += stride.slots;
    fetch_no_ops[stride.thread] += no_ops;
  }

  tests::Profile profile_;
  std::unique_ptr<Engine> engine_;
  std::mt19937 random_;
};

}  // namespace

TEST_CASE("a follower learns from marks just what it would from slots") {
  const isa::Chip chip = GENERATE(isa::Chip{}, chip_of(isa::Family::xs2));
  const EngineKind kind = GENERATE(EngineKind::fast, EngineKind::interpreter);
  std::uint64_t marks = 0;
  for (unsigned seed = 0; seed < 2 * tests::seed_count(); ++seed) {
    INFO("seed " << seed);
    const unsigned threads = seed % 2 == 0 ? 1 : 1 + seed / 2 % max_threads;
    Tile start = (seed % 7 == 6 ? tests::polling_program : tests::random_program)(chip, seed, threads);
    start.memory.set_tags_returns(true);
    const bool counts = seed % 3 == 0;
    Diary reference(start, EngineKind::reference, counts), fast(start, kind, counts);
    for (Cycle cut{0}; cut < Cycle{100'000};) {
      cut += 9973;
      const Address breakpoint = reference.tile.threads[0].pc;
      for (Diary* diary : {&reference, &fast}) {
        diary->run(cut);
        if (seed % 4 == 2) diary->tile.set_awaited({breakpoint});
      }
      tests::require_same_state(fast.tile, reference.tile);
    }
    REQUIRE((fast.sightings == reference.sightings));
    REQUIRE((fast.notices == reference.notices));
    REQUIRE(fast.slots == reference.slots);
    REQUIRE(fast.fetch_no_ops == reference.fetch_no_ops);
    tests::require_same_counts(fast.finish_profile(), reference.finish_profile());
    marks += fast.marks_taken;
  }
  CHECK(marks > 10'000);
}
