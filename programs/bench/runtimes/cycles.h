// Core cycles, from a timer. The default board has a 400 MHz core and a 100 MHz reference clock.
#pragma once

static inline unsigned cycles(void) {
  unsigned timer, ticks;
  __asm__ __volatile__("getr %0, 1\nin %1, res[%0]\nfreer res[%0]" : "=&r"(timer), "=&r"(ticks) : : "memory");
  return 4 * ticks;
}
