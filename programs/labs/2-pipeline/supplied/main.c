// `predict DEPTH` measures how often a thread issues, and compares that with issue_interval().
// `jobs PERCENT` checks that sum_of_jobs() is right, and has that percentage of the speed of a plain loop.
#include <print.h>
#include <stdlib.h>
#include <string.h>
#include <xcore/hwtimer.h>
#include <xcore/parallel.h>

#include "lab.h"

enum { CYCLES_PER_TICK = 4, ROUNDS = 2000, JOBS = 100 };

// Two instructions a round, and never a fetch no-op.
DECLARE_JOB(spin, (unsigned));
void spin(unsigned rounds) {
  if (rounds) __asm__ __volatile__(".Lspin%=: sub %0, %0, 1; bt %0, .Lspin%=" : "+r"(rounds));
}

static unsigned measured_interval(unsigned threads) {
#define SPIN(n) PJOB(spin, (threads > n ? ROUNDS : 0))
  const unsigned start = get_reference_time();
  PAR_JOBS(SPIN(0), SPIN(1), SPIN(2), SPIN(3), SPIN(4), SPIN(5), SPIN(6), SPIN(7));
  return (get_reference_time() - start) * CYCLES_PER_TICK / (2 * ROUNDS);
}

static void say(const char* text, unsigned number) {
  printstr(text);
  printuint(number);
}

static int predict(unsigned depth) {
  int wrong = 0;
  for (unsigned threads = 1; threads <= 8; threads++) {
    const unsigned predicted = issue_interval(threads, depth), measured = measured_interval(threads);
    say("threads ", threads);
    say(": predicted ", predicted);
    say(", measured ", measured);
    printstrln(predicted == measured ? "" : "  <-");
    wrong |= predicted != measured;
  }
  return wrong;
}

static unsigned char times_done[JOBS];

unsigned job(unsigned i) {
  if (i < JOBS) times_done[i]++;
  spin(20 * i);
  return i * i;
}

static int jobs(unsigned percent) {
  const unsigned start = get_reference_time();
  for (unsigned i = 0; i < JOBS; i++) job(i);
  const unsigned middle = get_reference_time();
  const unsigned sum = sum_of_jobs(JOBS);
  const unsigned speed = 100 * (middle - start) / (get_reference_time() - middle);

  int right = sum == (JOBS - 1) * JOBS * (2 * JOBS - 1) / 6;
  for (unsigned i = 0; i < JOBS; i++) right &= times_done[i] == 2;
  printstrln(right ? "the sum is right" : "the sum is wrong, or a job was not done exactly once");
  say("speed, in percent of a plain loop's: ", speed);
  say("; wanted: ", percent);
  printstrln("");
  return !right || speed < percent;
}

int main(int argc, char** argv) {
  if (argc == 3 && !strcmp(argv[1], "predict")) return predict(atoi(argv[2]));
  if (argc == 3 && !strcmp(argv[1], "jobs")) return jobs(atoi(argv[2]));
  printstrln("usage: xsim --args pipeline.xe predict DEPTH | jobs PERCENT");
  return 2;
}
