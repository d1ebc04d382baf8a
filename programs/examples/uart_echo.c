// A serial port in software, on the XC-1A. It sends back what it receives in capitals, until a full stop.
//
//   xcc -O2 -target=XC-1A uart_echo.c -o echo.xe
//   xsim --uart PORT_UART_TX --uart-input PORT_UART_RX echo.xe
#include <ctype.h>
#include <platform.h>
#include <xcore/port.h>

enum { bit_time = XS1_TIMER_HZ / 115200 };

// The port notes when the start bit came, and takes each sample at a time counted from then.
static unsigned char receive(port_t line) {
  port_in_when_pinseq(line, PORT_UNBUFFERED, 1);
  port_in_when_pinseq(line, PORT_UNBUFFERED, 0);
  port_timestamp_t time = port_get_trigger_time(line) + bit_time / 2;
  uint32_t bits = 0;
  for (int i = 0; i < 8; ++i) bits = port_in_shift_right_at_time(line, time += bit_time, bits);
  return bits >> 24;
}

static void send(port_t line, unsigned char byte) {
  port_out(line, 0);
  port_sync(line);
  port_timestamp_t time = port_get_trigger_time(line);
  for (uint32_t bits = byte | 1 << 8; bits != 0;)
    bits = port_out_shift_right_at_time(line, time += bit_time, bits);
  port_out_at_time(line, time + bit_time, 1);
  port_sync(line);
}

int main(void) {
  port_enable(PORT_UART_RX);
  port_enable(PORT_UART_TX);
  port_out(PORT_UART_TX, 1);
  for (unsigned char byte = 0; byte != '.';) {
    byte = receive(PORT_UART_RX);
    send(PORT_UART_TX, toupper(byte));
  }
  return 0;
}
