#include "sim/engine/counts/sums.hpp"

#include <utility>

namespace sim {

Sums::Sum& Sums::find(Key key) {
  Entry& entry = *all_.try_emplace(key).first;
  if (!std::exchange(entry.second.is_used, true)) used_.push_back(&entry);
  recent_[Hash{}(key) % recent_.size()] = &entry;
  return entry.second.sum;
}

void Sums::save() {
  for (Entry* entry : used_) {
    entry->second.saved = entry->second.sum;
    entry->second.is_used = false;
    recent_[Hash{}(entry->first) % recent_.size()] = nullptr;
  }
  used_.clear();
}

void Sums::restore() {
  for (Entry* entry : used_) entry->second.sum = entry->second.saved;
}

}  // namespace sim
