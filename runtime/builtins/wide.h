// Arithmetic on 64 bits out of 32-bit steps. The helpers are what the compiler calls for a 64-bit shift or
// division, so they cannot use those operators themselves.
#pragma once

#include <stdint.h>

static inline uint32_t high(uint64_t value) { return value >> 32; }
static inline uint32_t low(uint64_t value) { return (uint32_t)value; }
static inline uint64_t join(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

// The count is below 64.
static inline uint64_t shift_left_64(uint64_t value, unsigned count) {
  if (count >= 32) return join(low(value) << (count - 32), 0);
  return join(high(value) << count | low(value) >> 1 >> (31 - count), low(value) << count);
}

static inline uint64_t shift_right_64(uint64_t value, unsigned count) {
  if (count >= 32) return high(value) >> (count - 32);
  return join(high(value) >> count, low(value) >> count | high(value) << 1 << (31 - count));
}

// The quotient must fit in a word, which it does if the dividend's high word is less than the divisor.
static inline uint32_t divide_64_by_32(uint64_t dividend, uint32_t divisor) {
#ifdef __xcore__
  uint32_t quotient, remainder;
  __asm__("ldivu %0, %1, %2, %3, %4"
          : "=r"(quotient), "=r"(remainder)
          : "r"(high(dividend)), "r"(low(dividend)), "r"(divisor));
  return quotient;
#else
  // Quotient bits enter at the bottom as the dividend's leave at the top.
  for (int bit = 0; bit < 32; ++bit) {
    const int carry = dividend >> 63;
    dividend <<= 1;
    if (carry || high(dividend) >= divisor) dividend = dividend - join(divisor, 0) + 1;
  }
  return low(dividend);
#endif
}
