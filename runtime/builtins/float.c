// The helpers for `float`.
#include <stdint.h>

typedef float Float;
typedef uint32_t Bits;
enum { fraction_bits = 23 };
#define NAME(prefix, suffix) prefix##sf##suffix

#include "ieee754.h"

static inline int leading_zeros(Bits value) { return __builtin_clz(value); }
static inline Bits shift_left(Bits value, unsigned count) { return value << count; }
static inline Bits shift_right(Bits value, unsigned count) { return value >> count; }

static inline Bits multiply_high(Bits a, Bits b) {
  const uint64_t product = (uint64_t)a * b;
  return high(product) | (low(product) != 0);
}

static inline Bits divide_fraction(Bits a, Bits b) {
  const Bits quotient = divide_64_by_32(join(a, 0), b);
  return quotient | (quotient * b != 0);
}

float __truncdfsf2(double x) {
  const uint64_t bits = (union {
                          double value;
                          uint64_t bits;
                        }){x}
                            .bits;
  const Bits sign = high(bits) & sign_bit;
  const int exponent = bits >> 52 & 0x7ff;
  const uint64_t fraction = bits << 12 >> 12;
  if (exponent == 0) return float_of(sign);
  if (exponent == 0x7ff) return float_of(sign | infinity | (fraction ? quiet_bit | fraction >> 29 : 0));
  return from_integer(fraction | UINT64_C(1) << 52, exponent - 1023 - 52, sign != 0);
}
