// A bug to find. Three threads make a logger: one takes readings, one turns them into text, and one sends the
// text down a serial line. The formatter is recursive, so its stack size is a guess, and a reading with more
// digits than its author expected overflows it.
//
//     xcc -O1 logger.c -o logger.xe
//     xsim --html logger.html logger.xe
#include <xcore/channel.h>
#include <xcore/hwtimer.h>
#include <xcore/parallel.h>
#include <xcore/port.h>
#include <xs1.h>

enum { line_port = XS1_PORT_1A, led_port = XS1_PORT_4C, ticks_per_bit = 10, ticks_per_reading = 500 };

DECLARE_JOB(measure, (chanend_t));
DECLARE_JOB(format, (chanend_t, chanend_t));
DECLARE_JOB(transmit, (chanend_t));

void measure(chanend_t readings) {
  const hwtimer_t timer = hwtimer_alloc();
  port_enable(led_port);
  for (uint32_t count = 1, reading = 7;; ++count, reading *= 9) {
    port_out(led_port, count);
    chan_out_word(readings, reading);
    hwtimer_delay(timer, ticks_per_reading);
  }
}

static void put_number(chanend_t text, uint32_t number) {
  if (number >= 10) put_number(text, number / 10);
  chan_out_byte(text, '0' + number % 10);
}

#pragma stackfunction 24
void format(chanend_t readings, chanend_t text) {
  for (;;) {
    put_number(text, chan_in_word(readings));
    chan_out_byte(text, '\n');
  }
}

void transmit(chanend_t text) {
  const hwtimer_t timer = hwtimer_alloc();
  port_enable(line_port);
  port_out(line_port, 1);
  for (;;) {
    unsigned frame = (chan_in_byte(text) | 0x100) << 1;  // between a start bit and a stop bit
    for (uint32_t time = hwtimer_get_time(timer); frame != 0; frame >>= 1) {
      hwtimer_wait_until(timer, time += ticks_per_bit);
      port_out(line_port, frame & 1);
    }
  }
}

int main(void) {
  const channel_t readings = chan_alloc(), text = chan_alloc();
  PAR_JOBS(PJOB(measure, (readings.end_a)), PJOB(transmit, (text.end_b)),
           PJOB(format, (readings.end_b, text.end_a)));
}
