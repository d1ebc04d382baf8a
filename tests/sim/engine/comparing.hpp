// What the differential tests have in common.
#pragma once

#include <catch2/catch.hpp>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "sim/core/tile.hpp"
#include "sim/engine/counts/slot_counts.hpp"
#include "sim/engine/engine.hpp"

namespace tests {

// XSIM_SEEDS asks for a longer sweep.
inline unsigned seed_count() {
  const char* wanted = std::getenv("XSIM_SEEDS");
  return wanted != nullptr ? std::stoul(wanted) : 24;
}

// The first line is the test, and covers every field of the tile. The rest only say where to look.
inline void require_same_state(const sim::Tile& got, const sim::Tile& want) {
  if (got == want) return;
  INFO("at cycle " << raw(want.now));
  CHECK(raw(got.now) == raw(want.now));
  for (unsigned n = 0; n < sim::max_threads; ++n) {
    INFO("thread " << n);
    CHECK(raw(got.threads[n].pc) == raw(want.threads[n].pc));
    CHECK(got.threads[n].r == want.threads[n].r);
    CHECK((got.threads[n] == want.threads[n]));
  }
  CHECK((got.memory == want.memory));
  CHECK((got.pipeline == want.pipeline));
  CHECK((got.channels == want.channels));
  CHECK((got.ports == want.ports));
  FAIL("the tiles differ");
}

// Counts for a profile, in which one jump in three is taken for a tail call.
struct Profile : sim::SlotCounts {
  Profile() : SlotCounts([](sim::Address, sim::Address to) { return raw(to) % 3 == 0; }) {}

  // By thread. The tile must be synchronised, and is not run again.
  std::vector<Totals> finish(const sim::Tile& tile) {
    std::vector<Totals> all;
    for (const sim::Thread& t : tile.threads) {
      end_thread(t.number, t.pc, tile.now);
      all.push_back(totals(t.number));
    }
    return all;
  }
};

inline void require_same_counts(const std::vector<Profile::Totals>& got,
                                const std::vector<Profile::Totals>& want) {
  if (got == want) return;
  for (unsigned n = 0; n < sim::max_threads; ++n) {
    INFO("thread " << n);
    CHECK((got[n].runs == want[n].runs));
    CHECK((got[n].cycles == want[n].cycles));
    CHECK((got[n].calls == want[n].calls));
  }
  FAIL("the profiles differ");
}

// Runs the engine to `until`, keeping its notices and dropping its pin changes.
inline void run_to(sim::Cycle until, sim::Engine& engine, sim::Tile& tile,
                   std::vector<sim::Notice>& notices) {
  while (tile.now < until) {
    engine.run(until);
    tile.ports.take_output();
    for (const sim::Notice& notice : std::exchange(tile.notices, {})) notices.push_back(notice);
  }
}

}  // namespace tests
