#include <xcore/parallel.h>

#include "lab.h"

// Part 1: the cycles from one instruction of a thread to its next, when `threads` threads can run and the
// pipeline has `depth` stages.
unsigned issue_interval(unsigned threads, unsigned depth) { return threads; }

DECLARE_JOB(do_jobs, (unsigned, unsigned, unsigned*));
void do_jobs(unsigned begin, unsigned end, unsigned* sum) {
  *sum = 0;
  for (unsigned i = begin; i < end; i++) *sum += job(i);
}

// Parts 2 and 3: job(0) + ... + job(count - 1), as fast as the chip can.
unsigned sum_of_jobs(unsigned count) {
  unsigned lower, upper;
  PAR_JOBS(PJOB(do_jobs, (0, count / 2, &lower)), PJOB(do_jobs, (count / 2, count, &upper)));
  return lower + upper;
}
