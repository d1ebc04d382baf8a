// Events: one thread waits for whichever comes first, a worker's report or a timeout. The worker slows down
// until it misses its deadline.
//
//     xcc -O2 watchdog.c -o watchdog.xe
//     xsim watchdog.xe
#include <stdio.h>
#include <xcore/channel.h>
#include <xcore/hwtimer.h>
#include <xcore/parallel.h>
#include <xcore/select.h>
#include <xs1.h>

enum { steps = 4, patience = 500 * XS1_TIMER_MHZ };

DECLARE_JOB(work, (chanend_t));
DECLARE_JOB(watch, (chanend_t));

void work(chanend_t reports) {
  for (unsigned step = 1; step <= steps; ++step) {
    delay_microseconds(150 * step);
    chan_out_word(reports, step);
  }
}

void watch(chanend_t reports) {
  const hwtimer_t timer = hwtimer_alloc();
  hwtimer_set_trigger_time(timer, get_reference_time() + patience);
  int late = 0;
  unsigned step;

  SELECT_RES(CASE_THEN(reports, on_report), CASE_GUARD_THEN(timer, !late, on_timeout)) {
  on_report:
    step = chan_in_word(reports);
    hwtimer_change_trigger_time(timer, get_reference_time() + patience);
    late = 0;
    printf("step %u is done\n", step);
    if (step == steps) break;
    continue;

  on_timeout:
    late = 1;
    printf("the worker is late\n");
    continue;
  }
  hwtimer_free(timer);
}

int main(void) {
  const channel_t reports = chan_alloc();
  PAR_JOBS(PJOB(work, (reports.end_a)), PJOB(watch, (reports.end_b)));
  chan_free(reports);
  return 0;
}
