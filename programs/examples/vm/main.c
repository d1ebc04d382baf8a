// Disassembles two functions, and runs several under a profiler.
#include <stdio.h>

#include "library.h"

static void show(const char* what, tc_function* function, const tc_value* arguments) {
  tc_counts counts = TC_COUNTS;
  tc_thread thread = {.profiler = &counts.profiler};
  const tc_value result = tc_call(&thread, function, arguments);
  if (result == TC_ABORT) {
    printf("%s: %s", what, thread.error);
  } else {
    printf("%s = %d", what, tc_to_int(result));
  }
  printf(" (enters %u, replaces %u, exits %u, depth %u)\n", counts.enters, counts.replaces, counts.exits,
         counts.peak_depth);
  tc_release(result);
}

int main(void) {
  vm_disassemble(&even);
  vm_disassemble(&add_all);

  const tc_value empty = tc_from_int(0);
  show("fib 10", &fib.function, (tc_value[]){tc_from_int(10)});
  show("even 10000", &even.function, (tc_value[]){tc_from_int(10000)});
  show("plunge 20", &plunge.function, (tc_value[]){tc_from_int(20), empty});

  tc_thread thread = {0};
  const tc_value list = tc_call(&thread, &count.function, (tc_value[]){tc_from_int(100), empty});
  if (list == TC_ABORT) return 1;
  show("add_all 2 [1..100]", &add_all.function, (tc_value[]){tc_from_int(2), list});
  tc_release(list);
  return 0;
}
