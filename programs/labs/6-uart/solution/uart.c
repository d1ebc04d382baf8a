#include "lab.h"

// Every edge is timed from the first, so the instructions between them add no error.
void uart_send(port_t tx, unsigned char byte) {
  port_out(tx, 0);
  port_sync(tx);
  port_timestamp_t time = port_get_trigger_time(tx);
  for (int bit = 0; bit < 8; bit++) port_out_at_time(tx, time += BIT, byte >> bit & 1);
  port_out_at_time(tx, time += BIT, 1);
  port_out_at_time(tx, time += BIT, 1);  // changes nothing, but marks the end of the stop bit
  port_sync(tx);
}

// A sample in the middle of a bit leaves the two clocks half a bit to drift, either way.
unsigned char uart_receive(port_t rx) {
  port_in_when_pinseq(rx, PORT_UNBUFFERED, 0);
  port_timestamp_t time = port_get_trigger_time(rx) + BIT / 2;
  unsigned byte = 0;
  for (int bit = 0; bit < 8; bit++) byte |= port_in_at_time(rx, time += BIT) << bit;
  port_in_when_pinseq(rx, PORT_UNBUFFERED, 1);
  return byte;
}
