#!/usr/bin/env bash
# Floating-point and 64-bit arithmetic give the host's bits, on seeded operands that favour the edges.
source "$(dirname "$0")/../support/common.sh"

cat >arithmetic.c <<'EOF'
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t state = 88172645463325252u;
static uint64_t next(void) { state ^= state << 13; state ^= state >> 7; return state ^= state << 17; }
static unsigned below(unsigned n) { return (uint32_t)next() % n; }

static uint64_t pattern(void) {
  const uint64_t x = next(), y = next();
  const unsigned left = below(64), right = below(64);
  const uint64_t shapes[] = {x, x >> right, x << left, UINT64_MAX >> right << left, x & y, x | y, 0};
  return shapes[below(7)];
}

static uint64_t float_bits(int fraction, int exponent_bits) {
  const unsigned top = (1u << exponent_bits) - 1, near = top / 2 - 10 + below(80), any = below(top);
  const unsigned exponents[] = {near, near, near, any, any, 0, 1, top - 1, top, top / 2 - 127};
  const uint64_t sign = below(2), exponent = exponents[below(10)];
  return (sign << exponent_bits | exponent) << fraction | (pattern() & ((1ull << fraction) - 1));
}

static uint32_t hashes[80];
static const char* names[80];
static void mix(int n, const char* name, const volatile void* value, unsigned size) {
  names[n] = name;
  while (size--) hashes[n] = (hashes[n] ^ ((const volatile uint8_t*)value)[size]) * 16777619 + 1;
}
#define SHOW(e) { volatile __typeof__(e) v = e; mix(__COUNTER__, #e, &v, sizeof v); }

// Which of two NaNs a sum gives depends on the order in which the compiler puts them.
#define FLOATING(T, a, b) \
  if (a == a || b == b) { SHOW(a + b) SHOW(a * b) } \
  SHOW(a - b) SHOW(a / b) SHOW(a < b) SHOW(a <= b) SHOW(a == b) SHOW(a != b) SHOW(a >= b) SHOW(a > b) \
  SHOW((T)n) SHOW((T)(int64_t)n) SHOW((T)(int32_t)n) SHOW((T)(uint32_t)n) SHOW((int32_t)a) SHOW((int64_t)a) \
  if (a > -1 && a < 0x1p32) SHOW((uint32_t)a) \
  if (a > -1 && a < 0x1p64) SHOW((uint64_t)a)

int main(void) {
  for (int i = 0; i < 3000; ++i) {
    double d, e;
    float f, g;
    uint64_t bits;
    bits = float_bits(52, 11), memcpy(&d, &bits, 8);
    bits = i % 8 ? float_bits(52, 11) : bits ^ 1ull << 63 ^ below(8), memcpy(&e, &bits, 8);
    bits = float_bits(23, 8), memcpy(&f, &bits, 4);
    bits = i % 8 ? float_bits(23, 8) : bits ^ 1u << 31 ^ below(8), memcpy(&g, &bits, 4);
    const uint64_t n = pattern(), m = pattern();
    const int64_t sn = n, sm = m;
    int64_t product;

    FLOATING(double, d, e)
    FLOATING(float, f, g)
    SHOW((float)d) SHOW((double)f)
    SHOW(n << m % 64) SHOW(n >> m % 64) SHOW(sn >> m % 64) SHOW(n * m)
    SHOW(__builtin_mul_overflow(sn, sm, &product)) SHOW(__builtin_mul_overflow(n, sm, &product)) SHOW(product)
    if (m) { SHOW(n / m) SHOW(n % m) }
    if (sm && sm != -1) { SHOW(sn / sm) SHOW(sn % sm) }
  }
  for (int n = 0; names[n]; ++n) printf("%08x %s\n", (unsigned)hashes[n], names[n]);
}
EOF
gcc -w arithmetic.c -o host
./host >expected
has expected 'sn % sm'
xcc -w arithmetic.c -o arithmetic.xe
xsim --max-cycles 2000000000 arithmetic.xe >actual
diff expected actual
