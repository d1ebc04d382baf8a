// The cost of a call in the virtual machine and of a tail call, in simulated cycles.
#include <malloc.h>
#include <stdio.h>

#include "cycles.h"
#include "library.h"

static tc_function ping, pong;

static tc_value run_ping_pong(tc_thread* thread, tc_function* self, const tc_value* arguments) {
  const int n = tc_to_int(arguments[0]);
  if (n == 0) return tc_from_int(self == &ping);
  return tc_tail_call(thread, self == &ping ? &pong : &ping, (tc_value[]){tc_from_int(n - 1)});
}
static tc_function ping = TC_FUNCTION("ping", 1, run_ping_pong), pong = TC_FUNCTION("pong", 1, run_ping_pong);

static void measure(const char* what, tc_function* function, int argument, int expected, unsigned calls) {
  tc_thread thread = {0};
  const unsigned start = cycles();
  const tc_value result = tc_call(&thread, function, (tc_value[]){tc_from_int(argument)});
  const unsigned taken = cycles() - start;
  if (result != tc_from_int(expected)) __builtin_trap();
  printf("  %-42s %10u %6u a call\n", what, taken, taken / calls);
}

int main(void) {
  measure("interpreted fib(20)", &fib.function, 20, 6765, 21891);
  measure("100000 tail calls, interpreted and compiled", &even.function, 100000, 1, 100000);
  measure("100000 tail calls, both compiled", &ping, 100000, 1, 100000);
  return 0;
}
