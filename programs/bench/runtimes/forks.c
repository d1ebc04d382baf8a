// The cost of a lazy fork, in simulated cycles: fib(25) against the serial program. Built with
// -fno-optimize-sibling-calls, which stops clang from turning the serial program's second call into a loop.
#include <lazy.h>
#include <stdio.h>

#include "cycles.h"

enum { N = 25, RESULT = 75025 };

static int serial(int n) { return n < 2 ? n : serial(n - 1) + serial(n - 2); }

static int lazy(int n) {
  if (n < 2) return n;
  int a, b;
  LFORK2(a, lazy, n - 1, b, lazy, n - 2);
  return a + b;
}

// The least that an eager fork must do: give one child a stacklet. It has no seed, queue or join.
static int eager(int n) { return n < 2 ? n : eager(n - 1) + lazy_call(0, eager, n - 2); }

static unsigned serial_cycles;

static void measure(const char* what, int threads, int (*fib)(int)) {
  const unsigned start = cycles();
  const int result = threads ? lazy_run(threads, fib, N) : fib(N);
  const unsigned taken = cycles() - start;
  if (result != RESULT) __builtin_trap();
  if (!threads) serial_cycles = taken;
  const unsigned thousandths = 1000ull * taken / serial_cycles;
  printf("  %-42s %10u %3u.%03u x serial, steals %u, peak stacklets %u\n", what, taken, thousandths / 1000,
         thousandths % 1000, lazy_statistics.steals, lazy_statistics.peak_stacklets);
}

int main(void) {
  measure("serial", 0, serial);
  measure("lazy, 1 thread", 1, lazy);
  measure("lazy, 2 threads", 2, lazy);
  measure("lazy, 4 threads", 4, lazy);
  measure("lazy, 8 threads", 8, lazy);

  lazy_settings.count_seeds = 1;
  measure("lazy, 1 thread, counting seeds", 1, lazy);
  lazy_settings.yield_interval = 1000;
  measure("lazy, 1 thread, a yield in 1000 seeds", 1, lazy);

  lazy_settings.count_seeds = lazy_settings.yield_interval = 0;
  measure("a stacklet at every fork, 1 thread", 1, eager);
  return 0;
}
