#!/usr/bin/env bash
# Pointers that leave their array for a while, as those of real programs do, still give the host's results.
source "$(dirname "$0")/common.sh"

cat >strays.c <<'END'
#include <stdio.h>
#define APART __attribute__((noinline))
#define FILLED(a, n) int a[n]; for (int i = 0; i < n; ++i) a[i] = i * seven
static volatile int seven = 7, far = 500;

APART int up(const int* p, int n, int step) {
  int sum = 0;
  for (const int* const end = p + n; p < end; p += step) sum += *p;
  return sum;
}
APART int down(const int* a, int n, int step) {
  int sum = 0;
  for (const int* p = a + n - 1; p >= a; p -= step) sum += *p;
  return sum;
}
APART int between(const int* a, int first, int last) {
  int sum = 0;
  for (int i = first; i <= last; ++i) sum += a[i];
  return sum;
}
APART int by_turns(const int* a, const int* b) {
  int sum = 0;
  for (int i = 0; i < 6; ++i) {
    const int* const other = a + far;
    sum += *a;
    a = i == 0 ? b : b - far;
    b = other;
  }
  return sum;
}
APART const int* beyond(const int* p) { return p + far; }
APART int recursing(const int* p, const int* end) { return p < end ? *p + recursing(p + 9, end) : 0; }

APART int strides(void) { FILLED(a, 10); return up(a, 10, seven) + 1000 * down(a, 10, seven); }
APART int two_arrays(void) { FILLED(a, 2); FILLED(b, 3); b[0] = 5; return by_turns(a, b); }
APART int fixed_origin(void) { FILLED(a, 10); return between(a - 50, 50, 52 + seven); }
APART int any_origin(void) { FILLED(a, 10); return between(a - far, far, far + 9); }
APART int returned(void) { FILLED(a, 4); return beyond(a + 1)[-far]; }
APART int recursion(void) { FILLED(a, 20); return recursing(a, a + 20); }

int main(void) {
  printf("%d %d %d %d %d %d\n", strides(), two_arrays(), fixed_origin(), any_origin(), returned(), recursion());
}
END
gcc -w strays.c -o host
for level in -O0 -O2; do
  for mode in on-demand eager; do
    xcc -w $level -fmigration-points -fmigrate-stress -fmigrate=$mode strays.c
    same "$(xsim --max-cycles 20000000 a.xe)" "$(./host)"
  done
done

# An array that is only walked stays in its frame.
xobjdump --migration a.xe | sed -n '/^strides /,/^$/p' >sites
has sites "local a "
