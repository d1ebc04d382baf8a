// The 64-bit integer operations for which the compiler emits calls. Dividing by zero traps, as it does for
// words.
#include "wide.h"

uint64_t __ashldi3(uint64_t value, unsigned count) { return shift_left_64(value, count); }
uint64_t __lshrdi3(uint64_t value, unsigned count) { return shift_right_64(value, count); }

int64_t __ashrdi3(int64_t value, unsigned count) {
  const uint64_t sign = value < 0 ? UINT64_MAX : 0;
  return shift_right_64(value ^ sign, count) ^ sign;
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
  if (high(divisor) == 0) {
    if (high(dividend) == 0) return low(dividend) / low(divisor);
    const uint32_t upper = high(dividend) / low(divisor);
    return join(upper, divide_64_by_32(dividend - join(upper * low(divisor), 0), low(divisor)));
  }

  // Dividing by just the divisor's top 32 bits gives the quotient or one more.
  const unsigned zeros = __builtin_clz(high(divisor));
  uint32_t quotient = divide_64_by_32(dividend >> 1, high(shift_left_64(divisor, zeros))) >> (31 - zeros);
  if (quotient) --quotient;
  return quotient + (dividend - quotient * divisor >= divisor);
}

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) {
  return dividend - __udivdi3(dividend, divisor) * divisor;
}

static uint64_t magnitude(int64_t value) { return value < 0 ? -(uint64_t)value : (uint64_t)value; }

int64_t __divdi3(int64_t dividend, int64_t divisor) {
  const uint64_t quotient = __udivdi3(magnitude(dividend), magnitude(divisor));
  return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
}

int64_t __moddi3(int64_t dividend, int64_t divisor) {
  const uint64_t remainder = __umoddi3(magnitude(dividend), magnitude(divisor));
  return dividend < 0 ? -remainder : remainder;
}

// For __builtin_mul_overflow.
int64_t __mulodi4(int64_t a, int64_t b, int* overflow) {
  const uint64_t largest = (uint64_t)INT64_MAX + ((a < 0) != (b < 0));
  *overflow = b != 0 && magnitude(a) > __udivdi3(largest, magnitude(b));
  return (uint64_t)a * (uint64_t)b;
}

#ifdef __xcore__
// C has no 128-bit type on this target, but a check for overflow can need one. A vector is passed the same
// way.
typedef uint32_t Wide128 __attribute__((vector_size(16)));

Wide128 __multi3(Wide128 a, Wide128 b) {
  Wide128 product = {0};
  for (int i = 0; i < 4; ++i) {
    uint64_t carry = 0;
    for (int j = 0; i + j < 4; ++j, carry >>= 32) {
      carry += (uint64_t)a[i] * b[j] + product[i + j];
      product[i + j] = carry;
    }
  }
  return product;
}
#endif
