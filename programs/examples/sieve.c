// Threads and channels: a pipeline that finds primes. Each stage keeps the first number that reaches it and
// passes on those that it does not divide. Five stages know 2, 3, 5, 7 and 11, so below 13 * 13 whatever
// comes out of the last is prime.
//
//     xcc -O2 -report sieve.c -o sieve.xe
//     xsim --stats sieve.xe
#include <stdio.h>
#include <xcore/channel.h>
#include <xcore/parallel.h>

enum { stages = 5, limit = 13 * 13, end_of_numbers = 0 };

DECLARE_JOB(generate, (chanend_t));
DECLARE_JOB(sift, (chanend_t, chanend_t));
DECLARE_JOB(show, (chanend_t));

void generate(chanend_t right) {
  for (uint32_t n = 2; n < limit; ++n) chan_out_word(right, n);
  chan_out_word(right, end_of_numbers);
}

void sift(chanend_t left, chanend_t right) {
  const uint32_t prime = chan_in_word(left);
  printf("%u ", (unsigned)prime);
  for (uint32_t n; (n = chan_in_word(left)) != end_of_numbers;) {
    if (n % prime != 0) chan_out_word(right, n);
  }
  chan_out_word(right, end_of_numbers);
}

void show(chanend_t left) {
  for (uint32_t n; (n = chan_in_word(left)) != end_of_numbers;) printf("%u ", (unsigned)n);
  printf("\n");
}

int main(void) {
  channel_t c[stages + 1];
  for (int i = 0; i <= stages; ++i) c[i] = chan_alloc();
  PAR_JOBS(PJOB(generate, (c[0].end_a)), PJOB(sift, (c[0].end_b, c[1].end_a)),
           PJOB(sift, (c[1].end_b, c[2].end_a)), PJOB(sift, (c[2].end_b, c[3].end_a)),
           PJOB(sift, (c[3].end_b, c[4].end_a)), PJOB(sift, (c[4].end_b, c[5].end_a)),
           PJOB(show, (c[5].end_b)));
  for (int i = 0; i <= stages; ++i) chan_free(c[i]);
  return 0;
}
