// The operations on words that take more than a C++ operator. A shift or width of 32 or more is well defined
// on the chip, and not in C++.
#pragma once

#include "sim/resources/types.hpp"

namespace sim {

constexpr SignedWord as_signed(Word x) { return static_cast<SignedWord>(x); }
constexpr std::uint64_t pair(Word high, Word low) { return std::uint64_t{high} << 32 | low; }

constexpr Word shift_left(Word x, Word n) { return n < 32 ? x << n : 0; }
constexpr Word shift_right(Word x, Word n) { return n < 32 ? x >> n : 0; }
constexpr Word shift_right_signed(Word x, Word n) { return as_signed(x) >> (n < 32 ? n : 31); }

constexpr Word make_mask(Word bits) { return shift_left(1, bits) - 1; }

// A width of 0 leaves the value as it is.
constexpr Word zero_extend(Word x, Word bits) { return bits == 0 ? x : x & make_mask(bits); }
constexpr Word sign_extend(Word x, Word bits) {
  return bits == 0 || bits >= 32 ? x : shift_right_signed(x << (32 - bits), 32 - bits);
}

constexpr Word reverse_bytes(Word x) { return __builtin_bswap32(x); }
constexpr Word reverse_bits(Word x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return reverse_bytes((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

// Shifts the low `bits` of `data` into the top of the checksum, least significant first.
constexpr Word crc(Word checksum, Word data, Word polynomial, unsigned bits) {
  for (unsigned i = 0; i < bits; ++i, data >>= 1) {
    checksum = (checksum >> 1 | data << 31) ^ (checksum & 1 ? polynomial : 0);
  }
  return checksum;
}

}  // namespace sim
