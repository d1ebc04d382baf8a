// A table of counts by pairs of numbers, such as the two ends of a jump. It can go back to how it was at an
// earlier moment, at a cost that depends only on how many entries have been used since.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "sim/resources/types.hpp"

namespace sim {

class Sums {
 public:
  struct Key {
    Word address, detail;

    bool operator==(const Key&) const = default;
  };
  struct Sum {
    std::uint64_t times = 0, cycles = 0;
  };

  Sums() = default;
  Sums(const Sums&) = delete;
  Sums& operator=(const Sums&) = delete;

  Sum& operator[](Key key) {
    Entry* const entry = recent_[Hash{}(key) % recent_.size()];
    return entry != nullptr && entry->first == key ? entry->second.sum : find(key);
  }

  // `restore` goes back to the last `save`.
  void save();
  void restore();

  void for_each(auto visit) const {
    for (const auto& [key, value] : all_) visit(key, value.sum);
  }

 private:
  // Neighbouring instructions get neighbouring places, so those of one loop do not displace each other.
  struct Hash {
    std::size_t operator()(Key key) const noexcept { return (key.address + key.detail) / 2; }
  };
  struct Value {
    Sum sum, saved;
    bool is_used = false;  // since the last `save`
  };
  using Entry = std::pair<const Key, Value>;

  Sum& find(Key key);

  std::unordered_map<Key, Value, Hash> all_;
  std::vector<Entry*> used_;
  std::array<Entry*, 2048> recent_{};  // some of those, which are found in one step
};

}  // namespace sim
