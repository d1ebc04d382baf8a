#pragma once

// Takes a fixed number of slots, and `slots` more.
static inline void delay(unsigned slots) {
  unsigned rounds = slots / 2 + 1;
  __asm__ __volatile__(
      "bf %1, .Ldelay%=\n"
      "add r0, r0, 0\n"
      ".Ldelay%=: sub %0, %0, 1\n"
      "bt %0, .Ldelay%="
      : "+r"(rounds)
      : "r"(slots & 1)
      : "memory");
}
