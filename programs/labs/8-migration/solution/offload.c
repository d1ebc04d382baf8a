#include <migrate.h>
#include <xcore/hwtimer.h>

#include "lab.h"

// No timer is held while the thread is away.
unsigned timed_checksum(const unsigned* words, int count, unsigned* ticks) {
  const unsigned start = get_reference_time();
  const unsigned sum = any_checksum(words, count);
  *ticks = get_reference_time() - start;
  return sum;
}

// A shorter block saves less than the journey costs.
unsigned any_checksum(const unsigned* words, int count) {
  if (count < 400) return checksum(words, count);
  migrate(ISA_RV32);
  const unsigned sum = checksum(words, count);
  migrate(ISA_XS1);
  return sum;
}

// The thread is back before it returns into any older frame, so those need never be rewritten.
unsigned sample(const unsigned* words, int count, int depth) {
  if (depth > 0) return sample(words, count, depth - 1) * 3 ^ depth;
  migrate_set_mode(MIGRATE_ON_DEMAND);
  unsigned total = 0;
  for (int i = 0; i < 20; i++) {
    const unsigned reading = read_sensor();
    migrate(ISA_RV32);
    total += checksum(words + reading, count);
    migrate(ISA_XS1);
  }
  return total;
}
