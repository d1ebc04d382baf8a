// A tile's RAM. Every access takes one memory stage, so there is no timing here, only bounds and alignment.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/core/rom.hpp"
#include "sim/resources/types.hpp"

namespace sim {

static_assert(std::endian::native == std::endian::little, "guest words are copied as host words");

class Memory {
 public:
  struct Range {
    Address begin, end;
    bool operator==(const Range&) const = default;
  };

  Memory(Address base, Word size, bool has_rom) : base_(base), size_(size), has_rom_(has_rom), bytes_(size) {}

  Address base() const { return base_; }
  Address end() const { return base_ + size_; }
  Word size() const { return size_; }

  bool contains(Address address, Word length = 1) const {
    return std::uint64_t{address - base_} + length <= size_;
  }

  // An instruction may access a value that lies in RAM and is aligned to its size.
  template <typename T>
  bool admits(Address address) const {
    return address - base_ < size_ && raw(address) % sizeof(T) == 0;
  }

  // The accesses of the tile's own instructions. They fail, changing nothing, where the chip would trap.
  template <typename T>
  bool load(Address address, T& value) const {
    if (!admits<T>(address)) return false;
    std::memcpy(&value, &bytes_[address - base_], sizeof(T));
    return true;
  }
  template <typename T>
  bool store(Address address, T value) {
    if (!admits<T>(address)) return false;
    std::memcpy(&bytes_[address - base_], &value, sizeof(T));
    return true;
  }

  // Instructions may also come from the ROM.
  bool fetch(Address address, std::uint16_t& halfword) const {
    return load(address, halfword) || (has_rom_ && fetch_from_rom(address, halfword));
  }
  bool can_execute(Address address) const {
    std::uint16_t unused = 0;
    return admits<std::uint16_t>(address) || fetch(address, unused);
  }

  // Access from outside: loaders, host calls, observers and other cores. Reads of a range that leaves RAM
  // give nothing, and writes to one fail.
  std::optional<Word> word(Address address) const {
    Word value = 0;
    return load(address, value) ? std::optional(value) : std::nullopt;
  }
  std::span<const std::uint8_t> read(Address address, Word length) const {
    if (!contains(address, length)) return {};
    return std::span(bytes_).subspan(address - base_, length);
  }
  bool write(Address address, std::span<const std::uint8_t> data) {
    if (data.size() > size_ || !contains(address, data.size())) return false;
    std::copy(data.begin(), data.end(), bytes_.begin() + (address - base_));
    touch(address, data.size());
    return true;
  }
  bool write_word(Address address, Word value) {
    return write(address, std::span(reinterpret_cast<const std::uint8_t*>(&value), sizeof value));
  }

  // Notes that the meaning of these bytes as code may have changed, as every `write` does.
  void touch(Address address, Word length = 2) {
    if (!contains(address, length)) return;
    const Range range{address, address + length};
    if (touched_.size() < max_touched) {
      touched_.push_back(range);
    } else {
      touched_.back() = {std::min(touched_.back().begin, range.begin),
                         std::max(touched_.back().end, range.end)};
    }
  }

  // What has been touched since the last call, so that an engine can drop what it has decoded there.
  bool was_touched() const { return !touched_.empty(); }
  std::vector<Range> take_touched() { return std::exchange(touched_, {}); }

  std::uint8_t* data() { return bytes_.data(); }
  const isa::Bytes& bytes() const { return bytes_; }

 private:
  static constexpr std::size_t max_touched = 16;

  Address base_;
  Word size_;
  bool has_rom_;
  isa::Bytes bytes_;
  std::vector<Range> touched_;
};

}  // namespace sim
