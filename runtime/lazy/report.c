// The statistics as text. It has a file to itself so that only programs that print them link printf.
#include <lazy.h>
#include <stdio.h>

void lazy_print_statistics(void) {
  const struct lazy_statistics* last = &lazy_statistics;
  printf("hardware threads %u, ", last->hardware_threads);
  if (last->seeds != LAZY_NOT_COUNTED) printf("seeds %u, ", last->seeds);
  printf("steals %u, promotions %u, yields %u, plain forks %u, extensions %u, peak stacklets %u\n",
         last->steals, last->promotions, last->yields, last->plain_forks, last->extensions,
         last->peak_stacklets);
}
