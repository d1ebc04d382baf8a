// What the differential tests have in common.
#pragma once

#include <catch2/catch.hpp>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "sim/core/tile.hpp"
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
