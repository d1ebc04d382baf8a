// TILES tiles of an XC-1A, each sorting on its own. With IDLE the others wait on a channel for all that time,
// and with CLOCK=1 the first also drives a 50 MHz clock onto a pin that nothing is wired to. CLOCK=0 is the
// same code with that clock never started, since where the code lies affects the speed too.
#include <stdlib.h>
#include <xcore/port.h>
#include <xcore/tile.h>
#include <xs1.h>

#ifndef TILES
#define TILES 1
#endif

enum { count = 2000, rounds = 1200 / TILES };

static void shell_sort(unsigned* values) {
  for (int gap = 364; gap > 0; gap /= 3) {
    for (int i = gap; i < count; ++i) {
      const unsigned value = values[i];
      int j = i;
      for (; j >= gap && values[j - gap] > value; j -= gap) values[j] = values[j - gap];
      values[j] = value;
    }
  }
}

static void work(void) {
  static unsigned values[count];
  unsigned seed = get_local_tile_id();
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < count; ++i) values[i] = seed = seed * 1664525 + 1013904223;
    shell_sort(values);
    for (int i = 1; i < count; ++i) {
      if (values[i - 1] > values[i]) _Exit(1);
    }
  }
}

#if TILES == 4
ON_TILE(1, work);
ON_TILE(2, work);
ON_TILE(3, work);
#elif defined(IDLE)
static void idle(void) { chanend_in_word(chanend_alloc()); }
ON_TILE(1, idle);
ON_TILE(2, idle);
ON_TILE(3, idle);
#endif

int main(void) {
#ifdef CLOCK
  set_clock_on(XS1_CLKBLK_1);
  port_enable(XS1_PORT_1A);
  configure_clock_rate(XS1_CLKBLK_1, 50, 1);
  configure_port_clock_output(XS1_PORT_1A, XS1_CLKBLK_1);
  static const volatile int runs = CLOCK;
  if (runs) start_clock(XS1_CLKBLK_1);
#endif
  work();
#ifdef IDLE
  _Exit(0);
#endif
  return 0;
}
