// IEEE 754 arithmetic in integers, written once for both widths. It rounds to nearest, ties to even, and has
// subnormals. Where the standard leaves a choice (which NaN comes out, what an integer that does not fit
// becomes) it chooses as x86-64 does, so that a guest's results can be compared with a host's bit for bit.
//
// The including file defines `Float`, `Bits`, `fraction_bits`, NAME(prefix, suffix) to spell a helper's name,
// and the five operations on `Bits` that are declared below.
//
// A finite value in the making is significand * 2^(exponent - bias - point). The bits of the significand
// below the format's own are for rounding, and the lowest is sticky: it is set if anything under it was.
#pragma once

#include "wide.h"

enum {
  width = 8 * sizeof(Bits),
  point = width - 2,
  spare_bits = point - fraction_bits,
  max_exponent = (1 << (width - 1 - fraction_bits)) - 1,
  bias = max_exponent / 2,
};

static const Bits sign_bit = (Bits)1 << (width - 1);
static const Bits hidden_bit = (Bits)1 << fraction_bits;
static const Bits quiet_bit = hidden_bit / 2;
static const Bits infinity = (Bits)max_exponent << fraction_bits;
static const Bits invalid = sign_bit | infinity | quiet_bit;

static inline int leading_zeros(Bits value);
static inline Bits shift_left(Bits value, unsigned count);
static inline Bits shift_right(Bits value, unsigned count);
static inline Bits multiply_high(Bits a, Bits b);    // a * b / 2^width, sticky
static inline Bits divide_fraction(Bits a, Bits b);  // a * 2^width / b, sticky; a < b, whose top bit is set

typedef union {
  Float value;
  Bits bits;
} Pun;

static inline Bits bits_of(Float value) { return (Pun){.value = value}.bits; }
static inline Float float_of(Bits bits) { return (Pun){.bits = bits}.value; }
static inline Bits magnitude(Bits bits) { return bits & ~sign_bit; }
static inline int is_nan(Bits bits) { return magnitude(bits) > infinity; }
static inline int exponent_of(Bits bits) { return magnitude(bits) >> fraction_bits; }
static inline Float first_nan(Bits a, Bits b) { return float_of((is_nan(a) ? a : b) | quiet_bit); }

static Bits shift_right_sticky(Bits value, unsigned count) {
  if (count >= width) return value != 0;
  const Bits kept = shift_right(value, count);
  return kept | (shift_left(kept, count) != value);
}

typedef struct {
  Bits significand;  // with its leading one at `point`
  int exponent;
} Unpacked;

// The value is finite and not zero.
static inline Unpacked unpack(Bits bits) {
  const Bits fraction = bits & (hidden_bit - 1);
  if (exponent_of(bits) != 0) return (Unpacked){(fraction | hidden_bit) << spare_bits, exponent_of(bits)};
  const int shift = leading_zeros(fraction) - 1;
  return (Unpacked){shift_left(fraction, shift), 1 + spare_bits - shift};
}

// The significand is not zero, and may have its leading one anywhere.
static Float round_and_pack(Bits significand, int exponent, int negative) {
  const Bits sign = negative ? sign_bit : 0;
  const int shift = leading_zeros(significand) - 1;
  if (shift < 0) significand = significand >> 1 | (significand & 1);
  if (shift > 0) significand = shift_left(significand, shift);
  exponent -= shift;

  if (exponent >= max_exponent) return float_of(sign | infinity);
  if (exponent < 1) {
    significand = shift_right_sticky(significand, 1 - exponent);
    exponent = 1;
  }
  const unsigned half = 1u << (spare_bits - 1);
  const unsigned odd = significand >> spare_bits & 1;
  significand = (significand + (half - 1 + odd)) >> spare_bits;

  // The hidden bit adds one to the exponent, and a carry out of the rounding another.
  return float_of(sign | (((Bits)(exponent - 1) << fraction_bits) + significand));
}

Float NAME(__add, 3)(Float x, Float y) {
  Bits a = bits_of(x), b = bits_of(y);
  if (is_nan(a) || is_nan(b)) return first_nan(a, b);
  if (magnitude(a) < magnitude(b)) a = bits_of(y), b = bits_of(x);
  const int subtracting = (a ^ b) >> (width - 1);

  if (subtracting && magnitude(a) == magnitude(b)) return float_of(magnitude(a) == infinity ? invalid : 0);
  if (magnitude(a) == infinity || magnitude(b) == 0) return float_of(a);

  const Unpacked large = unpack(a), small = unpack(b);
  const Bits aligned = shift_right_sticky(small.significand, large.exponent - small.exponent);
  const Bits sum = subtracting ? large.significand - aligned : large.significand + aligned;
  return round_and_pack(sum, large.exponent, a >> (width - 1));
}

Float NAME(__sub, 3)(Float x, Float y) {
  return NAME(__add, 3)(x, is_nan(bits_of(y)) ? y : float_of(bits_of(y) ^ sign_bit));
}

Float NAME(__mul, 3)(Float x, Float y) {
  const Bits a = bits_of(x), b = bits_of(y), sign = (a ^ b) & sign_bit;
  const int has_zero = magnitude(a) == 0 || magnitude(b) == 0;
  if (exponent_of(a) == max_exponent || exponent_of(b) == max_exponent) {
    if (is_nan(a) || is_nan(b)) return first_nan(a, b);
    return float_of(has_zero ? invalid : sign | infinity);
  }
  if (has_zero) return float_of(sign);

  const Unpacked left = unpack(a), right = unpack(b);
  const Bits product = multiply_high(left.significand << 1, right.significand << 1);
  return round_and_pack(product, left.exponent + right.exponent - bias, sign != 0);
}

Float NAME(__div, 3)(Float x, Float y) {
  const Bits a = bits_of(x), b = bits_of(y), sign = (a ^ b) & sign_bit;
  if (is_nan(a) || is_nan(b)) return first_nan(a, b);
  if (magnitude(a) == infinity || magnitude(b) == 0) {
    return float_of(magnitude(a) == magnitude(b) ? invalid : sign | infinity);
  }
  if (magnitude(a) == 0 || magnitude(b) == infinity) return float_of(sign);

  const Unpacked left = unpack(a), right = unpack(b);
  const Bits quotient = divide_fraction(left.significand, right.significand << 1);
  return round_and_pack(quotient, left.exponent - right.exponent + bias - 1, sign != 0);
}

// Gives -1, 0 or 1. Each helper picks for a NaN the answer that makes its own comparison false.
static int compare(Float x, Float y, int if_unordered) {
  const Bits a = bits_of(x), b = bits_of(y);
  if (is_nan(a) || is_nan(b)) return if_unordered;
  if (a == b || magnitude(a | b) == 0) return 0;
  const int less = (a | b) & sign_bit ? a > b : a < b;
  return less ? -1 : 1;
}

int NAME(__eq, 2)(Float x, Float y) { return compare(x, y, 1); }
int NAME(__ne, 2)(Float x, Float y) { return compare(x, y, 1); }
int NAME(__lt, 2)(Float x, Float y) { return compare(x, y, 1); }
int NAME(__le, 2)(Float x, Float y) { return compare(x, y, 1); }
int NAME(__gt, 2)(Float x, Float y) { return compare(x, y, -1); }
int NAME(__ge, 2)(Float x, Float y) { return compare(x, y, -1); }
int NAME(__unord, 2)(Float x, Float y) { return is_nan(bits_of(x)) || is_nan(bits_of(y)); }

// magnitude * 2^scale
static Float from_integer(uint64_t magnitude, int scale, int negative) {
  if (magnitude == 0) return float_of(0);
  if (width == 32 && high(magnitude)) {
    const int zeros = __builtin_clz(high(magnitude));
    magnitude = shift_left_64(magnitude, zeros);
    magnitude = high(magnitude) | (low(magnitude) != 0);
    scale += 32 - zeros;
  }
  return round_and_pack(magnitude, bias + point + scale, negative);
}

Float NAME(__floatundi, )(uint64_t n) { return from_integer(n, 0, 0); }
Float NAME(__floatunsi, )(uint32_t n) { return from_integer(n, 0, 0); }
Float NAME(__floatdi, )(int64_t n) { return from_integer(n < 0 ? -(uint64_t)n : (uint64_t)n, 0, n < 0); }
Float NAME(__floatsi, )(int32_t n) { return from_integer(n < 0 ? -(uint32_t)n : (uint32_t)n, 0, n < 0); }

// Rounds towards zero. A magnitude of 2^bits or more gives `otherwise`.
static uint64_t to_integer(Float x, int bits, uint64_t otherwise) {
  const Bits a = bits_of(x);
  const int power = exponent_of(a) - bias;
  if (power < 0) return 0;
  if (power >= bits) return otherwise;
  const uint64_t at_top = (uint64_t)(a << (spare_bits + 1) | sign_bit) << (64 - width);
  const uint64_t whole = shift_right_64(at_top, 63 - power);
  return a & sign_bit ? -whole : whole;
}

int32_t NAME(__fix, si)(Float x) { return to_integer(x, 31, INT32_MIN); }
int64_t NAME(__fix, di)(Float x) { return to_integer(x, 63, INT64_MIN); }
uint32_t NAME(__fixuns, si)(Float x) { return to_integer(x, 63, 0); }
uint64_t NAME(__fixuns, di)(Float x) { return to_integer(x, 64, 0); }

Float NAME(__powi, 2)(Float base, int power) {
  Float result = 1;
  for (unsigned n = power < 0 ? -(unsigned)power : (unsigned)power; n; n >>= 1, base *= base) {
    if (n & 1) result *= base;
  }
  return power < 0 ? 1 / result : result;
}
