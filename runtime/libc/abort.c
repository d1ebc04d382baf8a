// abort traps, so that the simulator shows a backtrace.
#include <signal.h>
#include <stdlib.h>

#pragma weak raise  // a program that does not link it has no handlers

void abort(void) {
  if (raise) raise(SIGABRT);
  __builtin_trap();
}
