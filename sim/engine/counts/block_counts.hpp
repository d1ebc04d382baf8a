// How often each slot of compiled code was issued.
//
// To count every instruction would take longer than the instruction itself. So the slots of a block have
// consecutive numbers, and the counter of each holds only the difference from the slot before. Compiled code
// adds one as it enters a block. If it has to stop part way, it takes one away at that place:
//
//     slot       add   ldw   fetch no-op   bt
//     counter    +10    -3        0         0
//     issued      10     7        7         7
//
// Nearly all the slots of a run take the same number of cycles, the run's *period*. So each thread has
// counters for each period, and they give the cycles too. One more table, of the same form, holds the cycles
// by which slots differed from their period. All sums wrap round, so they may be negative on the way.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "sim/engine/counts/counted_slot.hpp"

namespace sim {

class BlockCounts {
 public:
  struct Counted {
    Address pc{};
    unsigned size = 0;  // of the instruction or the bundle; 0 for a fetch no-op before it
    // Of a call or a jump that always goes to its offset.
    Transfer transfer = Transfer::neither;
    Address target{};

    auto operator<=>(const Counted&) const = default;
  };

  // Numbers the slots of a block, and returns the number of the first, which is never 0.
  Word add_block(const std::vector<Counted>& slots);

  // By number. They are good until the next `add_block`, `save` or `restore`.
  std::uint64_t* counters(unsigned thread, unsigned period) {
    Table& table = tables_[thread][period];
    if (table.version != version_) prepare(table);
    return table.cells.data();
  }
  std::uint64_t* extra_cycles(unsigned thread) { return counters(thread, no_period); }

  // `restore` goes back to the last `save`.
  void save();
  void restore();

  // Calls `visit(slot, times, cycles)`, perhaps several times for one slot.
  void for_each(unsigned thread, auto visit) const {
    for (unsigned period = no_period; period <= max_period; ++period) {
      const std::vector<std::uint64_t>& cells = tables_[thread][period].cells;
      for (const auto& [slots, first] : blocks_) {
        std::uint64_t sum = 0;
        for (Word n = 0; n < slots.size() && first < cells.size(); ++n) {
          sum += cells[first + n];
          if (sum != 0) period == no_period ? visit(slots[n], 0, sum) : visit(slots[n], sum, sum * period);
        }
      }
    }
  }

 private:
  static constexpr unsigned no_period = 0, max_period = std::max(Pipeline::max_depth, max_threads);

  struct Table {
    std::vector<std::uint64_t> cells, saved;
    std::uint64_t version = 0;
    bool is_used = false;  // since the last `save`
  };

  void prepare(Table& table);

  std::map<std::vector<Counted>, Word> blocks_;
  Word next_number_ = 1;
  std::array<std::array<Table, max_period + 1>, max_threads> tables_;
  std::vector<Table*> used_;
  std::uint64_t version_ = 1;  // a table with another must be prepared before it is used
};

}  // namespace sim
