// A tile's RAM, ROM and cache, as loaders, host calls and observers see them. Instructions reach them through
// an `AddressMap` (address_map.hpp).
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "isa/chip.hpp"
#include "sim/core/cache.hpp"
#include "sim/core/rom.hpp"
#include "sim/resources/types.hpp"

namespace sim {

static_assert(std::endian::native == std::endian::little, "guest words are copied as host words");

// Whether an instruction may access a T at this offset in a RAM of `size` bytes. It must lie inside and be
// aligned: to its own size, or to a word if it is larger than a double word.
template <typename T>
constexpr bool fits_in_ram(Word offset, Word size) {
  if constexpr (sizeof(T) > 8) return offset <= size - sizeof(T) && offset % 4 == 0;
  return offset < size && offset % sizeof(T) == 0;
}

// Where the meaning of RAM as code may have been changed from outside, so that an engine can drop what it has
// decoded there.
class TouchedRanges {
 public:
  struct Range {
    Address begin, end;
  };

  void add(Range range) {
    if (ranges_.size() < max_ranges) return ranges_.push_back(range);
    ranges_.back() = {std::min(ranges_.back().begin, range.begin), std::max(ranges_.back().end, range.end)};
  }
  bool empty() const { return ranges_.empty(); }
  std::vector<Range> take() { return std::exchange(ranges_, {}); }

  // It is a message to the engine, and no part of the machine's state.
  bool operator==(const TouchedRanges&) const { return true; }

 private:
  static constexpr std::size_t max_ranges = 16;

  std::vector<Range> ranges_;
};

// What a word of RAM is to the check of return addresses (sim/stacks/return_guard.hpp). The chip has no such
// thing: a tag changes nothing that a program can see.
enum WordTag : std::uint8_t {
  untagged,
  saved_return,        // a return address was saved here, and has not been loaded back
  overwritten_return,  // and something else has been stored over it
};

class Memory {
 public:
  // After the tag of the last word come this many more, which stay `untagged`. So compiled code may read the
  // tag at a short offset from a pointer before it knows that the word exists.
  static constexpr Word tag_margin = 256;

  explicit Memory(const isa::Chip& chip)
      : base_(chip.ram_base),
        size_(chip.ram_size),
        rom_(chip),
        bytes_(size_ + size_ / 4 + tag_margin),
        cache_(chip) {}

  // These are of RAM.
  Address base() const { return base_; }
  Address end() const { return base_ + size_; }
  Word size() const { return size_; }
  std::uint8_t* data() { return bytes_.data(); }
  std::span<const std::uint8_t> bytes() const { return {bytes_.data(), size_}; }

  // One `WordTag` for each word. They follow RAM, where compiled code can find them.
  std::uint8_t* tags() { return bytes_.data() + size_; }
  bool tags_returns() const { return tags_returns_; }
  // Drops all tags. It must be set before an engine runs.
  void set_tags_returns(bool wanted) {
    tags_returns_ = wanted;
    std::fill_n(tags(), size_ / 4, untagged);
  }

  const Rom& rom() const { return rom_; }
  Cache& cache() { return cache_; }
  const Cache& cache() const { return cache_; }

  bool contains(Address address, Word length = 1) const {
    return std::uint64_t{address - base_} + length <= size_;
  }

  template <typename T>
  bool admits(Address address) const {
    return fits_in_ram<T>(address - base_, size_);
  }

  // Instructions come from RAM, the ROM or the cache. Code that is not yet in the cache can be branched to.
  bool fetch(Address address, std::uint16_t& halfword) const {
    if (admits<std::uint16_t>(address)) return load(address, halfword);
    return rom_.fetch(address, halfword) || cache_.fetch(address, halfword);
  }
  bool can_execute(Address address) const {
    std::uint16_t unused = 0;
    return fetch(address, unused) || (raw(address) % 2 == 0 && cache_.covers(address));
  }

  // `read` gives nothing for a range that leaves RAM. The others also reach what is behind the cache.
  template <typename T>
  bool load(Address address, T& value) const {
    if (!admits<T>(address))
      return cache_.peek(address, {reinterpret_cast<std::uint8_t*>(&value), sizeof(T)});
    std::memcpy(&value, &bytes_[address - base_], sizeof(T));
    return true;
  }
  std::optional<Word> word(Address address) const {
    Word value = 0;
    return load(address, value) ? std::optional(value) : std::nullopt;
  }
  std::span<const std::uint8_t> read(Address address, Word length) const {
    if (!contains(address, length)) return {};
    return std::span(bytes_).subspan(address - base_, length);
  }
  bool write(Address address, std::span<const std::uint8_t> data) {
    if (data.size() > size_ || !contains(address, data.size())) return cache_.poke(address, data);
    std::copy(data.begin(), data.end(), bytes_.begin() + (address - base_));
    touch(address, data.size());
    return true;
  }
  bool write_word(Address address, Word value) {
    return write(address, std::span(reinterpret_cast<const std::uint8_t*>(&value), sizeof value));
  }

  // Notes that the meaning of these bytes as code may have changed, as every `write` does.
  void touch(Address address, Word length = 2) {
    if (contains(address, length)) touched_.add({address, address + length});
  }
  bool was_touched() const { return !touched_.empty(); }
  std::vector<TouchedRanges::Range> take_touched() { return touched_.take(); }

  bool operator==(const Memory&) const = default;

 private:
  Address base_;
  Word size_;
  Rom rom_;
  isa::Bytes bytes_;
  bool tags_returns_ = false;
  TouchedRanges touched_;
  Cache cache_;
};

}  // namespace sim
