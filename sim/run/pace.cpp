#include "sim/run/pace.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>

namespace sim {
namespace {

volatile std::sig_atomic_t caught = 0;

}  // namespace

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { caught = signal; };
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

int caught_signal() { return caught; }
void forget_signal() { caught = 0; }

void Pace::advance(Run& run, Cycle until) {
  using namespace std::chrono_literals;
  // Idle time costs nothing, so it says nothing about the next slice, which may be the busiest of the run.
  const std::uint64_t longest = (std::uint64_t{1} << 24) / run.tile_count();
  const auto start = std::chrono::steady_clock::now();
  run.advance(run.now() + std::min(slice_, until - run.now()));
  const auto taken = std::chrono::steady_clock::now() - start;
  if (taken < 20ms) slice_ = std::min(2 * slice_, longest);
  if (taken > 80ms) slice_ = std::max<std::uint64_t>(slice_ / 4, 1 << 10);
}

}  // namespace sim
