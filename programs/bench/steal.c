// Eight hardware threads that steal lazy threads from each other through shared memory: fib(24), over and
// over, so that the end of each round has them all stealing.
#include <lazy.h>

#ifndef ROUNDS
#define ROUNDS 60
#endif

static int fib(int n) {
  if (n < 2) return n;
  int a, b;
  LFORK2(a, fib, n - 1, b, fib, n - 2);
  return a + b;
}

static int repeat(int rounds) {
  int right = 0;
  for (int round = 0; round < rounds; round++) right += fib(24) == 46368;
  return right;
}

int main(void) { return lazy_run(8, repeat, ROUNDS) != ROUNDS || lazy_statistics.steals == 0; }
