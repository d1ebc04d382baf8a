#!/usr/bin/env bash
# Interrupt callbacks with their kernel stacks, events set up by hand, and threads started by hand.
source "$(dirname "$0")/../support/common.sh"

cat >interrupts.c <<'EOF'
#include <stdio.h>
#include <xcore/hwtimer.h>
#include <xcore/interrupt.h>
#include <xcore/interrupt_wrappers.h>
#include <xcore/triggerable.h>

typedef struct { hwtimer_t timer; volatile int ticks; } Clock;
typedef struct { int a, b, c; } Three;

DEFINE_INTERRUPT_CALLBACK(clocks, on_tick, data) {
  Clock* clock = data;
  volatile int deep[DEPTH];
  for (int i = 0; i < DEPTH; ++i) deep[i] = -1;
  clock->ticks -= deep[DEPTH - 1];
  hwtimer_change_trigger_time(clock->timer, hwtimer_get_time(clock->timer) + 1500);
}

DEFINE_INTERRUPT_CALLBACK(others, unused, data) {
  volatile int deeper[1000];
  deeper[0] = (int)data;
}

DEFINE_INTERRUPT_PERMITTED(clocks, Three, inner, Clock* clock, long long big, int c, int d, int e) {
  for (const int until = clock->ticks + 3; clock->ticks < until;) continue;
  return (Three){big >> 32, c, d + e};
}

DECLARE_JOB(INTERRUPT_PERMITTED(work), (int));
DEFINE_INTERRUPT_PERMITTED(clocks, void, work, int seed) {
  Clock clock = {hwtimer_alloc(), 0};
  triggerable_setup_interrupt_callback(clock.timer, &clock, INTERRUPT_CALLBACK(on_tick));
  hwtimer_set_trigger_time(clock.timer, hwtimer_get_time(clock.timer) + 100);
  triggerable_enable_trigger(clock.timer);
  interrupt_unmask_all();
  const Three three = INTERRUPT_PERMITTED(inner)(&clock, 7ll << 32, 8, 4, 5);
  unsigned sum = 0;
  for (volatile unsigned i = 1; i <= 3000; ++i) sum += i * seed;
  interrupt_mask_all();
  const int ticks = clock.ticks;
  delay_ticks(5000);
  printf("%d %d %d %u %d %d\n", three.a, three.b, three.c, sum, ticks > 6, ticks == clock.ticks);
  hwtimer_free(clock.timer);
}

int main(void) { PAR_JOBS(PJOB(INTERRUPT_PERMITTED(work), (2)), PJOB(INTERRUPT_PERMITTED(work), (2))); }
EOF
words() { xobjdump -t "$1" | awk '$NF == "__xcore_interrupt_permitted_ugs_inner.nstackwords" { print $1 }'; }
for flags in '-O0' '-O2 -march=xs2a' '-O2 -march=xs3a'; do
  # shellcheck disable=SC2086 # several flags
  xcc $flags -Wall -Wextra -Werror -DDEPTH=40 interrupts.c -o a.xe
  same "$(xsim --check-abi a.xe)" $'7 8 9 9003000 1 1\n7 8 9 9003000 1 1'
done
xcc -O2 -march=xs3a -DDEPTH=60 interrupts.c -o b.xe
same $(($(words b.xe) - $(words a.xe))) 20
(($(words a.xe) < 100)) || die 'the kernel stack has room for another group'

cat >threads.c <<'EOF'
#include <stdio.h>
#include <xcore/hwtimer.h>
#include <xcore/thread.h>
#include <xcore/triggerable.h>

static unsigned stacks[3][64];
static volatile int results[3];
static void square(void* number) { results[(int)number - 2] = (int)number * (int)number; }

int main(void) {
  const hwtimer_t soon = hwtimer_alloc(), late = hwtimer_alloc();
  const unsigned now = hwtimer_get_time(soon);
  hwtimer_set_trigger_time(late, now + 40000);
  hwtimer_set_trigger_time(soon, now + 20000);
  TRIGGERABLE_SETUP_EVENT_VECTOR(late, on_late);
  TRIGGERABLE_SETUP_EVENT_VECTOR(soon, on_soon);
  triggerable_enable_trigger(late);
  triggerable_set_trigger_enabled(soon, 1);
  TRIGGERABLE_TAKE_EVENT(on_late, on_soon);
  printf("none ");
  for (;;) {
    TRIGGERABLE_WAIT_EVENT(on_late, on_soon);
  on_soon:
    printf("soon ");
    triggerable_disable_trigger(soon);
  }
on_late:
  triggerable_disable_all();

  local_thread_mode_set_bits(thread_mode_fast);
  printf("%x ", local_thread_mode_get_bits());
  local_thread_mode_clear_bits(thread_mode_fast);
  run_async(square, (void*)2, stack_base(stacks[0], 64));
  const threadgroup_t group = thread_group_alloc();
  thread_group_add(group, square, (void*)3, stack_base(stacks[1], 64));
  thread_group_start(group);
  xthread_wait_and_free(xthread_alloc_and_start(square, (void*)4, stack_base(stacks[2], 64)));
  thread_group_wait_and_free(group);
  printf("%x %d %d %d\n", local_thread_mode_get_bits(), results[0], results[1], results[2]);
}
EOF
for chip in xs1b xs3a; do
  xcc -O2 -march=$chip -Wall -Wextra -Werror threads.c -o a.xe
  same "$(xsim a.xe)" 'none soon 80 0 4 9 16'
done

# An RTOS makes its own wrapper, and its handlers find what that left in its frame just above the kernel stack.
cat >kernel.c <<'EOF'
#include <xcore/interrupt_wrappers.h>
#include <stdio.h>
#define TEXT(...) _TEXT(__VA_ARGS__)
#define _TEXT(...) #__VA_ARGS__
__asm__(TEXT(.issue_mode single; .align _XCORE_CODE_ALIGNMENT;
  _XCORE_INTERRUPT_PERMITTED(kernel): entsp _XCORE_STACK_ALIGN(5); stw r4, sp[1]; stw r5, sp[2]; stw r0, sp[3];
  ldc r4, 20; ldap r11, kernel; mov r5, r11; bu __xcore_interrupt_permitted_common;
  .set _XCORE_INTERRUPT_PERMITTED(kernel).nstackwords, 26 + kernel.nstackwords));
_XCORE_DECLARE_INTERRUPT_PERMITTED(int, kernel, int argument) {
  int* top;
  __asm__ volatile("get r11, ksp; mov %0, r11" : "=r"(top) : : "r11");
  return top[3] + argument + (&argument <= top - 20);
}
int main(void) { printf("%d\n", _XCORE_INTERRUPT_PERMITTED(kernel)(20)); }
EOF
xcc -march=xs3a kernel.c -o kernel.xe
same "$(xsim --check-abi kernel.xe)" 41
