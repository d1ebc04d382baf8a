// Tests uart.c. `send` sends a line on port 1A. `receive` takes a line from port 1B, and prints it.
#include <print.h>
#include <string.h>
#include <xs1.h>

#include "lab.h"

static void send_line(void) {
  const port_t tx = XS1_PORT_1A;
  port_enable(tx);
  port_out(tx, 1);
  delay_microseconds(100);
  for (const char* next = "Hello, pins!\n"; *next; next++) uart_send(tx, *next);
  delay_microseconds(100);
}

// Printing takes time, so it waits until the line is over.
static void receive_line(void) {
  const port_t rx = XS1_PORT_1B;
  port_enable(rx);
  port_in_when_pinseq(rx, PORT_UNBUFFERED, 1);
  char line[12] = "";
  for (unsigned i = 0; i + 1 < sizeof line; i++) {
    const unsigned char byte = uart_receive(rx);
    if (byte == '\n') break;
    line[i] = byte >= ' ' && byte <= '~' ? byte : '?';
  }
  printstrln(line);
}

int main(int argc, char** argv) {
  const char* part = argc == 2 ? argv[1] : "";
  if (!strcmp(part, "send")) {
    send_line();
  } else if (!strcmp(part, "receive")) {
    receive_line();
  } else {
    printstrln("usage: xsim --args uart.xe send|receive");
    return 2;
  }
  return 0;
}
