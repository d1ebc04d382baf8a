// How often each slot of the code was issued during sprints (follower.hpp), for a profile.
//
// To leave a mark at every jump would take longer than the jump itself. So compiled code only adds one to a
// counter as it enters a block. If it has to stop part way, it adds one to another counter, at that place:
//
//     slot             add   ldw   fetch no-op   bt
//     entered here      10     0        0         0
//     stopped before     0     3        0         0
//     issued            10     7        7         7
//
// In a sprint every slot of a thread takes the same number of cycles, its *period*. So there are counters for
// each thread and period, and they give the cycles too.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "isa/xcore/instruction.hpp"
#include "sim/resources/types.hpp"

namespace sim {

class SlotCounts {
 public:
  struct Counted {
    Address pc{};
    unsigned size = 0;  // of the instruction or the bundle; 0 for a fetch no-op before it
    isa::Op op{};
    Address target{};  // if it is a call or a jump that always goes to its offset

    auto operator<=>(const Counted&) const = default;  // NOLINT(modernize-use-nullptr): it has no pointer
  };

  // Numbers the slots of a block, and returns the number of the first, which is never 0.
  Word add_block(const std::vector<Counted>& slots) {
    const auto [block, is_new] = blocks_.try_emplace(slots, next_number_);
    if (is_new) {
      next_number_ += slots.size();
      select(thread_);  // its table must grow
    }
    return block->second;
  }

  // The counters of a slot.
  static Word entered_at(Word number) { return 2 * number; }
  static Word stopped_before(Word number) { return 2 * number + 1; }

  // These choose the counters that are in use. They may move whenever a block is added.
  void set_period(unsigned period) { tables_ = &by_period_[period]; }
  void select(unsigned thread) {
    Table& table = (*tables_)[thread_ = thread];
    if (table.size() < entered_at(next_number_)) table.resize(entered_at(next_number_));
    counters_ = table.data();
  }
  std::uint64_t* const& counters() const { return counters_; }

  // Calls `visit(thread, period, slot, times)` for each slot that was issued.
  void for_each(auto visit) const {
    for (const auto& [period, tables] : by_period_) {
      for (unsigned thread = 0; thread < max_threads; ++thread) {
        const Table& table = tables[thread];
        for (const auto& [slots, first] : blocks_) {
          std::uint64_t times = 0;
          for (Word n = 0; n < slots.size() && entered_at(first) < table.size(); ++n) {
            times += table[entered_at(first + n)] - table[stopped_before(first + n)];
            if (times != 0) visit(thread, period, slots[n], times);
          }
        }
      }
    }
  }

 private:
  using Table = std::vector<std::uint64_t>;

  std::map<std::vector<Counted>, Word> blocks_;
  Word next_number_ = 1;
  std::map<unsigned, std::array<Table, max_threads>> by_period_;
  std::array<Table, max_threads>* tables_ = nullptr;
  unsigned thread_ = 0;
  std::uint64_t* counters_ = nullptr;
};

}  // namespace sim
