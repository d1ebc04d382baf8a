// A timer moves a thread that never calls `migrate` itself. One job counts primes, and the other sends it to
// the other core every two milliseconds.
//
//     xcc -target=XS1-RV32 -O2 -fmigration-points time_slices.c -o slices.xe
//     xsim slices.xe
#include <migrate.h>
#include <stdio.h>
#include <xcore/hwtimer.h>
#include <xcore/parallel.h>
#include <xs1.h>

enum { limit = 10000, slice = 2000 * XS1_TIMER_MHZ, nobody = -1 };

static volatile int counter = nobody;  // its hardware thread
static volatile int is_done;

DECLARE_JOB(count_primes, (void));
DECLARE_JOB(take_turns, (void));

static int is_prime(int n) {
  for (int divisor = 2; divisor * divisor <= n; ++divisor)
    if (n % divisor == 0) return 0;
  return 1;
}

void count_primes(void) {
  counter = __builtin_getid();
  int found[2] = {0, 0};
  for (int n = 2; n < limit; ++n) found[current_isa()] += is_prime(n);
  is_done = 1;
  printf("%d primes: %d on XS1 and %d on RV32\n", found[0] + found[1], found[ISA_XS1], found[ISA_RV32]);
}

void take_turns(void) {
  while (counter == nobody) continue;
  const hwtimer_t timer = hwtimer_alloc();
  for (int isa = ISA_RV32; !is_done; isa = !isa) {
    hwtimer_delay(timer, slice);
    migrate_request(counter, isa);
  }
  hwtimer_free(timer);
}

int main(void) {
  PAR_JOBS(PJOB(count_primes, ()), PJOB(take_turns, ()));
  return 0;
}
