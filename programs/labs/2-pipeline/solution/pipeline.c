#include <xcore/parallel.h>

#include "lab.h"

// A thread waits for its last instruction to leave the pipeline, and for every other thread to have a turn.
unsigned issue_interval(unsigned threads, unsigned depth) { return threads > depth ? threads : depth; }

enum { THREADS = 8 };

// Dealing the jobs out like cards gives every thread much the same work.
DECLARE_JOB(do_jobs, (unsigned, unsigned, unsigned*));
void do_jobs(unsigned first, unsigned count, unsigned* sum) {
  *sum = 0;
  for (unsigned i = first; i < count; i += THREADS) *sum += job(i);
}

unsigned sum_of_jobs(unsigned count) {
  unsigned sums[THREADS], total = 0;
#define SHARE(n) PJOB(do_jobs, (n, count, &sums[n]))
  PAR_JOBS(SHARE(0), SHARE(1), SHARE(2), SHARE(3), SHARE(4), SHARE(5), SHARE(6), SHARE(7));
  for (unsigned n = 0; n < THREADS; n++) total += sums[n];
  return total;
}
