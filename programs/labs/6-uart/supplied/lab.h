#pragma once

#include <xcore/port.h>

// Ticks of the 100 MHz reference clock in one bit, at 115200 baud.
enum { BIT = 100000000 / 115200 };

// Yours, in uart.c. The line is high when each is called.
void uart_send(port_t tx, unsigned char byte);
unsigned char uart_receive(port_t rx);
