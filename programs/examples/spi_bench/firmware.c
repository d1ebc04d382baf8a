// An SPI master that stores a greeting in the bench's memory and reads it back. One port sends the pattern of
// the SPI clock, and its pin clocks the two data ports, so the ports do the work of each bit.
#include <print.h>
#include <string.h>
#include <xcore/clock.h>
#include <xcore/port.h>
#include <xs1.h>

enum { select_n = XS1_PORT_1A, sclk = XS1_PORT_1B, mosi = XS1_PORT_1C, miso = XS1_PORT_1D };
enum { pattern_clock = XS1_CLKBLK_1, data_clock = XS1_CLKBLK_2 };
enum { write_command = 2, read_command = 3 };

static void set_up(void) {
  port_enable(select_n);
  port_out(select_n, 1);
  clock_enable(pattern_clock);
  clock_enable(data_clock);
  port_start_buffered(sclk, 32);
  port_start_buffered(mosi, 8);
  port_start_buffered(miso, 8);

  configure_clock_rate(pattern_clock, 10, 1);  // two ticks a bit make 5 MHz
  configure_out_port(sclk, pattern_clock, 1);
  configure_clock_src(data_clock, sclk);
  configure_out_port(mosi, data_clock, 0);
  configure_in_port(miso, data_clock);
  clock_start(pattern_clock);
  clock_start(data_clock);
}

// Ports shift the lowest bit first, and SPI the highest.
static unsigned char reversed(unsigned char byte) { return __builtin_bitrev(byte) >> 24; }

// The clock idles high, and each bit is a fall, on which both sides drive, and a rise, on which they sample.
static unsigned char transfer(unsigned char byte) {
  port_out(mosi, reversed(byte));
  port_out_part_word(sclk, 0xaaaa, 16);
  return reversed(port_in(miso));
}

static void access(unsigned char command, unsigned char address, char* bytes, size_t count) {
  port_out(select_n, 0);
  transfer(command);
  transfer(address);
  for (size_t i = 0; i < count; ++i) bytes[i] = transfer(bytes[i]);
  port_out(select_n, 1);
  port_sync(select_n);
}

int main(void) {
  set_up();
  char text[] = "Hello over SPI";
  access(write_command, 16, text, sizeof text);
  memset(text, '?', sizeof text - 1);
  access(read_command, 16, text, sizeof text);
  printstrln(text);
  return 0;
}
