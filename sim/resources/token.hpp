// Channels carry tokens: eight bits and a flag that tells control from data.
#pragma once

#include <array>

#include "sim/resources/types.hpp"

namespace sim {

struct Token {
  static constexpr std::uint8_t end = 1;    // closes the route and is delivered
  static constexpr std::uint8_t pause = 2;  // closes the route and is dropped
  static constexpr std::uint8_t acknowledge = 3, refuse = 4;
  static constexpr std::uint8_t first_hardware = 224;  // no program may send these

  std::uint8_t value = 0;
  bool control = false;

  bool closes_route() const { return control && (value == end || value == pause); }
  bool operator==(const Token&) const = default;
};

// A hardware buffer, first in first out.
template <typename T, unsigned capacity>
class Fifo {
 public:
  bool empty() const { return size_ == 0; }
  unsigned size() const { return size_; }
  unsigned room() const { return capacity - size_; }

  const T& operator[](unsigned index) const { return items_[(first_ + index) % capacity]; }
  const T& front() const { return items_[first_]; }
  const T& back() const { return (*this)[size_ - 1]; }

  void push(const T& item) { items_[(first_ + size_++) % capacity] = item; }
  T pop() {
    const T item = front();
    first_ = (first_ + 1) % capacity;
    --size_;
    return item;
  }

  bool operator==(const Fifo& other) const {
    bool same = size_ == other.size_;
    for (unsigned i = 0; same && i < size_; ++i) same = (*this)[i] == other[i];
    return same;
  }

 private:
  std::array<T, capacity> items_{};
  unsigned first_ = 0, size_ = 0;
};

}  // namespace sim
