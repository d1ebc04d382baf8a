#include "sim/profile/tally.hpp"

#include "sim/system/tile_module.hpp"

namespace sim::profile {

std::uint64_t FunctionUse::all_calls() const {
  std::uint64_t sum = 0;
  for (const auto& [caller, count] : calls) sum += count;
  return sum;
}

Tally::Tally(const TileView& view, TileModule& module)
    : view_(view),
      module_(module),
      counts_([this](Address from, Address to) { return to == function_at(to) && to != function_at(from); }) {
  module.count(counts_);
}

void Tally::end_thread(unsigned thread, Cycle cycle) {
  module_.tile();  // which brings the counts up to date
  counts_.end_thread(thread, view_.thread(thread).pc, cycle);
}

void Tally::finish() {
  for (unsigned thread = 0; thread < view_.thread_count(); ++thread) {
    end_thread(thread, module_.tile().now);
    totals_.push_back(counts_.totals(thread));
  }
}

std::map<Address, std::uint64_t> Tally::runs() const {
  std::map<Address, std::uint64_t> runs{{Address{}, 0}};  // at first, the change at each address
  for (const SlotCounts::Totals& totals : totals_) {
    for (const auto& [instruction, times] : totals.runs) {
      const auto [pc, size] = instruction;
      runs[pc] += times;
      runs[pc + size] -= times;
    }
  }
  std::uint64_t sum = 0;
  for (auto& [pc, change] : runs) change = sum += change;
  return runs;
}

std::map<Address, FunctionUse> Tally::functions(unsigned thread) const {
  std::map<Address, FunctionUse> all;
  for (const auto& [pc, cycles] : totals_[thread].cycles) all[function_at(pc)].cycles += cycles;
  for (const auto& [call, times] : totals_[thread].calls)
    all[function_at(call.second)].calls[call.first] += times;
  return all;
}

}  // namespace sim::profile
