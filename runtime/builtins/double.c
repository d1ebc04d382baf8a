// The helpers for `double`, which is also `long double`.
#include <stdint.h>

typedef double Float;
typedef uint64_t Bits;
enum { fraction_bits = 52 };
#define NAME(prefix, suffix) prefix##df##suffix

#include "ieee754.h"

static inline int leading_zeros(Bits value) { return __builtin_clzll(value); }
static inline Bits shift_left(Bits value, unsigned count) { return shift_left_64(value, count); }
static inline Bits shift_right(Bits value, unsigned count) { return shift_right_64(value, count); }

static inline Bits multiply_high(Bits a, Bits b) {
  const uint64_t bottom = (uint64_t)low(a) * low(b);
  const uint64_t cross = (uint64_t)high(a) * low(b) + high(bottom);
  const uint64_t middle = (uint64_t)low(a) * high(b) + low(cross);
  const uint64_t top = (uint64_t)high(a) * high(b) + high(cross) + high(middle);
  return top | ((low(middle) | low(bottom)) != 0);
}

// One step of long division in base 2^32. The divisor's top word suggests a digit that is at most two too
// large.
static uint32_t next_digit(uint64_t* remainder, uint64_t divisor) {
  uint32_t digit = high(*remainder) < high(divisor) ? divide_64_by_32(*remainder, high(divisor)) : UINT32_MAX;
  uint64_t rest = *remainder - (uint64_t)digit * high(divisor);
  for (; high(rest) == 0 && (uint64_t)digit * low(divisor) > rest << 32; rest += high(divisor)) --digit;
  *remainder = (*remainder << 32) - digit * divisor;
  return digit;
}

static inline Bits divide_fraction(Bits a, Bits b) {
  const uint32_t first = next_digit(&a, b);
  const uint32_t second = next_digit(&a, b);
  return join(first, second | (a != 0));
}

double __extendsfdf2(float x) {
  const uint32_t bits = (union {
                          float value;
                          uint32_t bits;
                        }){x}
                            .bits;
  const Bits sign = join(bits, 0) & sign_bit;
  const int exponent = bits >> 23 & 0xff;
  const Bits fraction = bits << 9 >> 9;
  if (exponent == 0xff) return float_of(sign | infinity | (fraction ? quiet_bit | fraction << 29 : 0));
  if (exponent != 0) return float_of(sign | (Bits)(exponent - 127 + bias) << fraction_bits | fraction << 29);
  return fraction ? from_integer(fraction, 1 - 127 - 23, sign != 0) : float_of(sign);
}
