// Two threads talk at 115200 baud through a pair of pins that a loopback joins, with a timed output and a
// timed input for every bit.
#include <xcore/parallel.h>
#include <xcore/port.h>

enum { tx = XS1_PORT_1A, rx = XS1_PORT_1B, bit_time = XS1_TIMER_HZ / 115200, bytes = 40000 };

DECLARE_JOB(send, (port_t));
void send(port_t line) {
  for (int byte = 0; byte < bytes; ++byte) {
    port_out(line, 1);
    port_sync(line);
    port_timestamp_t time = port_get_trigger_time(line) + bit_time;
    for (unsigned frame = (byte & 0xff) << 1 | 1 << 9; frame != 0; time += bit_time) {
      frame = port_out_shift_right_at_time(line, time, frame);
    }
  }
}

DECLARE_JOB(receive, (port_t, int*));
void receive(port_t line, int* errors) {
  for (int byte = 0; byte < bytes; ++byte) {
    port_in_when_pinseq(line, PORT_UNBUFFERED, 1);
    port_in_when_pinseq(line, PORT_UNBUFFERED, 0);
    port_timestamp_t time = port_get_trigger_time(line) + bit_time / 2;
    unsigned data = 0;
    for (int bit = 0; bit < 8; ++bit) data = port_in_shift_right_at_time(line, time += bit_time, data);
    *errors += data >> 24 != (byte & 0xff);
  }
}

int main(void) {
  int errors = 0;
  port_enable(tx);
  port_enable(rx);
  PAR_JOBS(PJOB(send, (tx)), PJOB(receive, (rx, &errors)));
  return errors != 0;
}
