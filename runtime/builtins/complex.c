// Complex multiplication and division. The schoolbook formulas give NaN for some products and quotients that
// Annex G of the C standard says are infinite or zero, so those are worked out again from the operands'
// directions.

static _Complex double pair(double real, double imaginary) { return __builtin_complex(real, imaginary); }
static int is_infinite(double real, double imaginary) {
  return __builtin_isinf(real) || __builtin_isinf(imaginary);
}
static int is_finite(double real, double imaginary) {
  return __builtin_isfinite(real) && __builtin_isfinite(imaginary);
}
static int is_lost(_Complex double z) { return __builtin_isnan(__real__ z) && __builtin_isnan(__imag__ z); }

// An infinite value becomes one of about unit size in the same direction. A NaN part becomes zero.
static void tame(double* real, double* imaginary) {
  const int infinite = is_infinite(*real, *imaginary);
  if (infinite || __builtin_isnan(*real)) *real = __builtin_copysign(!!__builtin_isinf(*real), *real);
  if (infinite || __builtin_isnan(*imaginary)) {
    *imaginary = __builtin_copysign(!!__builtin_isinf(*imaginary), *imaginary);
  }
}

static _Complex double scaled_product(double scale, double a, double b, double c, double d) {
  tame(&a, &b);
  tame(&c, &d);
  return pair(scale * (a * c - b * d), scale * (a * d + b * c));
}

// (a + bi) * (c + di)
_Complex double __muldc3(double a, double b, double c, double d) {
  const _Complex double z = pair(a * c - b * d, a * d + b * c);
  if (!is_lost(z)) return z;
  const int overflowed = is_infinite(a * c, b * d) || is_infinite(a * d, b * c);
  if (overflowed || is_infinite(a, b) || is_infinite(c, d))
    return scaled_product(__builtin_inf(), a, b, c, d);
  return z;
}

// Smith's method, which divides by the larger part first so that nothing overflows on the way. |c| >= |d|.
// Scaling all four parts alike changes no quotient, and keeps the bits that would be lost at either end of
// the range.
static _Complex double smith(double a, double b, double c, double d) {
  const double least = __DBL_MIN__, boost = 1 / __DBL_EPSILON__, roomy = __DBL_MAX__ / 2 / boost;
  const double size_a = __builtin_fabs(a), size_b = __builtin_fabs(b), size_c = __builtin_fabs(c);
  const int has_room = size_a < roomy && size_b < roomy && size_c < roomy;
  const int is_faint = size_a < least || size_b < least || size_c < 1 / boost;
  const double scale = size_c >= __DBL_MAX__ / 2 ? 0.5 : is_faint && has_room ? boost : 1;
  a *= scale, b *= scale, c *= scale, d *= scale;

  const double ratio = d / c, size = d * ratio + c;
  if (__builtin_fabs(ratio) > least || d == 0) return pair((b * ratio + a) / size, (b - a * ratio) / size);
  return pair((d * (b / c) + a) / size, (b - d * (a / c)) / size);
}

// (a + bi) / (c + di)
_Complex double __divdc3(double a, double b, double c, double d) {
  const _Complex double z = __builtin_fabs(c) < __builtin_fabs(d) ? smith(b, -a, d, -c) : smith(a, b, c, d);
  if (!is_lost(z)) return z;
  const double infinity = __builtin_inf();
  if (c == 0 && d == 0) return pair(__builtin_copysign(infinity, c) * a, __builtin_copysign(infinity, c) * b);
  if (is_infinite(a, b) && is_finite(c, d)) return scaled_product(infinity, a, b, c, -d);
  if (is_finite(a, b) && is_infinite(c, d)) return scaled_product(0, a, b, c, -d);
  return z;
}

_Complex float __mulsc3(float a, float b, float c, float d) {
  const float real = a * c - b * d, imaginary = a * d + b * c;
  return is_lost(pair(real, imaginary)) ? __muldc3(a, b, c, d) : pair(real, imaginary);
}

_Complex float __divsc3(float a, float b, float c, float d) { return __divdc3(a, b, c, d); }
