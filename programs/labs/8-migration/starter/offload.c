#include <migrate.h>
#include <xcore/hwtimer.h>

#include "lab.h"

// Part 1: this means to do its work on RV32, and says how long that took.
unsigned timed_checksum(const unsigned* words, int count, unsigned* ticks) {
  const hwtimer_t timer = hwtimer_alloc();
  const unsigned start = hwtimer_get_time(timer);
  migrate(ISA_RV32);
  const unsigned sum = checksum(words, count);
  migrate(ISA_XS1);
  *ticks = hwtimer_get_time(timer) - start;
  hwtimer_free(timer);
  return sum;
}

// Part 2: this is given blocks of all lengths.
unsigned any_checksum(const unsigned* words, int count) {
  migrate(ISA_RV32);
  const unsigned sum = checksum(words, count);
  migrate(ISA_XS1);
  return sum;
}

// Part 3: at the bottom of a deep recursion, this goes to and fro.
unsigned sample(const unsigned* words, int count, int depth) {
  if (depth > 0) return sample(words, count, depth - 1) * 3 ^ depth;
  unsigned total = 0;
  for (int i = 0; i < 20; i++) {
    const unsigned reading = read_sensor();
    migrate(ISA_RV32);
    total += checksum(words + reading, count);
    migrate(ISA_XS1);
  }
  return total;
}
