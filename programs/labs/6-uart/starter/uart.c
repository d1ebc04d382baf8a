#include "lab.h"

void uart_send(port_t tx, unsigned char byte) {
  port_out(tx, 0);
  port_sync(tx);
  port_timestamp_t time = port_get_trigger_time(tx);
  // Part 1: the eight bits of the byte, and then a whole stop bit.
  port_out_at_time(tx, time + BIT, 1);
}

unsigned char uart_receive(port_t rx) {
  port_in_when_pinseq(rx, PORT_UNBUFFERED, 0);
  port_timestamp_t time = port_get_trigger_time(rx);
  // Parts 2 and 3: the eight bits. Do not return until the line is high again.
  return port_in_at_time(rx, time + BIT);
}
