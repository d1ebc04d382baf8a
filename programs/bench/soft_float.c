// Double-precision arithmetic in software: integrates sin x from 0 to pi by Simpson's rule, which gives 2.
#include <math.h>

int main(void) {
  const int steps = 80000;
  const double width = M_PI / steps;
  double sum = 0;
  for (int i = 1; i < steps; i++) sum += (i % 2 ? 4 : 2) * sin(i * width);
  return fabs(sum * width / 3 - 2) > 1e-9;
}
