#include "sim/engine/counts/block_counts.hpp"

#include <utility>

namespace sim {

// A block has one spare number at its end, where a difference that lasts to its last slot is taken away.
Word BlockCounts::add_block(const std::vector<Counted>& slots) {
  const auto [block, is_new] = blocks_.try_emplace(slots, next_number_);
  if (is_new) {
    next_number_ += slots.size() + 1;
    ++version_;
  }
  return block->second;
}

// A table is copied only when it is about to change.
void BlockCounts::prepare(Table& table) {
  if (!std::exchange(table.is_used, true)) {
    table.saved = table.cells;
    used_.push_back(&table);
  }
  table.cells.resize(next_number_);
  table.version = version_;
}

void BlockCounts::save() {
  for (Table* table : used_) table->is_used = false;
  used_.clear();
  ++version_;
}

void BlockCounts::restore() {
  for (Table* table : used_) table->cells.swap(table->saved);
  save();
}

}  // namespace sim
