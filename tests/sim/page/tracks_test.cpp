#include "sim/page/tracks.hpp"

#include <catch2/catch.hpp>
#include <random>

#include "sim/page/ends.hpp"

using namespace sim;
using namespace sim::page;

namespace {

struct Level {
  double mean = 0;

  void blend(const Level& next, std::uint64_t cycles, std::uint64_t next_cycles) {
    mean += (next.mean - mean) * static_cast<double>(next_cycles) / static_cast<double>(cycles + next_cycles);
  }
  bool operator==(const Level&) const = default;
};

}  // namespace

TEST_CASE("a busy track is summarised without loss of its total, and a quiet one beside it stays exact") {
  Tracks<Level> tracks({});
  const unsigned busy = tracks.add(), quiet = tracks.add();
  std::mt19937 random(1);
  std::vector<Cycle> quiet_changes;
  Cycle now{0};
  double area = 0;
  for (int i = 0; i < 300'000; ++i) {
    const unsigned cycles = 1 + random() % 9;
    tracks.set(busy, now, {1.0 + i % 2});
    area += cycles * (1.0 + i % 2);
    if (i % 5000 < 3) tracks.set(quiet, quiet_changes.emplace_back(now), {1.0 * i});
    now += cycles;
  }
  tracks.set(busy, now, {0});

  const auto& pieces = tracks[busy];
  CHECK(pieces.size() + tracks[quiet].size() <= Tracks<Level>::most_pieces);
  CHECK(pieces.size() > Tracks<Level>::most_pieces / 4);
  double kept_area = 0;
  for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
    kept_area += pieces[i].value.mean * static_cast<double>(pieces[i + 1].begin - pieces[i].begin);
  }
  CHECK(kept_area == Approx(area));
  CHECK(std::ranges::equal(tracks[quiet], quiet_changes, {}, &Tracks<Level>::Piece::begin));

  for (std::size_t age = 1; age <= 1000; ++age)
    REQUIRE(pieces[pieces.size() - 1 - age].value.mean == 1 + age % 2);
}

TEST_CASE("as many tracks as there may be share the space") {
  Tracks<Level> tracks({});
  while (!tracks.is_full()) tracks.add();
  for (unsigned i = 0; i < 200'000; ++i) tracks.set(i % Tracks<Level>::most_tracks, Cycle{i}, {1.0 * i});
  std::size_t pieces = 0;
  for (unsigned track = 0; track < Tracks<Level>::most_tracks; ++track) pieces += tracks[track].size();
  CHECK(pieces <= Tracks<Level>::most_pieces);
}

TEST_CASE("a stretch begins with the value that held before it") {
  Tracks<Level> tracks({Cycle{25}, Cycle{40}});
  const unsigned track = tracks.add();
  for (unsigned cycle = 0; cycle < 60; cycle += 10) tracks.set(track, Cycle{cycle}, {1.0 * cycle});
  REQUIRE(tracks[track].size() == 2);
  CHECK(tracks[track][0].begin == Cycle{25});
  CHECK(tracks[track][0].value.mean == 20);
  CHECK(tracks[track][1].begin == Cycle{30});
}

TEST_CASE("the two ends of a long sequence are kept in order") {
  Ends<int> ends(3);
  for (int i = 0; i < 6; ++i) ends.add(i);
  CHECK(ends.items() == std::vector{0, 1, 2, 3, 4, 5});
  for (int i = 6; i < 13; ++i) ends.add(i);
  CHECK(ends.items() == std::vector{0, 1, 2, 10, 11, 12});
  CHECK(ends.left_out() == 7);
}
