// The first items and the last items of a sequence that may be too long to keep.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sim::page {

template <typename Item>
class Ends {
 public:
  explicit Ends(std::size_t at_each_end) : at_each_end_(at_each_end), oldest_(at_each_end) {}

  void add(const Item& item) {
    if (items_.size() < 2 * at_each_end_) return items_.push_back(item);
    items_[oldest_] = item;
    if (++oldest_ == items_.size()) oldest_ = at_each_end_;
    ++left_out_;
  }

  // In order. The gap, if any were left out, is in the middle.
  std::vector<Item> items() const {
    std::vector<Item> ordered = items_;
    if (left_out_ != 0) std::rotate(&ordered[at_each_end_], &ordered[oldest_], &ordered.back() + 1);
    return ordered;
  }
  std::uint64_t left_out() const { return left_out_; }

 private:
  std::size_t at_each_end_;
  std::size_t oldest_;  // of the last ones, which are kept in a ring
  std::vector<Item> items_;
  std::uint64_t left_out_ = 0;
};

}  // namespace sim::page
