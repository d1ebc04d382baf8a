// Processor time is the reference clock, which has counted from reset and wraps after 43 seconds.
#include <reent.h>
#include <sys/times.h>
#include <time.h>
#include <xcore/hwtimer.h>

clock_t clock(void) { return get_reference_time(); }

clock_t _times_r(struct _reent* thread, struct tms* times) {
  *times = (struct tms){.tms_utime = clock()};
  return times->tms_utime;
}
