// The first program to try:
//
//     xcc -O2 hello.c -o hello.xe
//     xsim hello.xe
#include <stdio.h>
#include <xcore/hwtimer.h>
#include <xs1.h>

int main(void) {
  const uint32_t start = get_reference_time();
  printf("Hello from thread %u of an XS1 tile.\n", get_logical_core_id());
  const uint32_t ticks = get_reference_time() - start;
  printf("Saying so took %.2f microseconds.\n", (double)ticks / XS1_TIMER_MHZ);
  return 0;
}
