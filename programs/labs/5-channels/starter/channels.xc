#include "lab.h"

// Part 1. NODES threads in a ring call this at once, with ids from 0. Each gets the sum of all their values.
int ring_sum(int id, int value, chanend left, chanend right) {
  int sum = value;
  for (int step = 1; step < NODES; step++) {
    int received;
    right <: value;
    left :> received;
    value = received;
    sum += value;
  }
  return sum;
}

// Part 2. A client sends a number, and is answered with the total of all numbers so far. A 0 gets no answer, and
// means that the client has finished. The server returns when both have.
void serve(chanend a, chanend b) {
  int total = 0, a_open = 1, b_open = 1, number;
  while (a_open || b_open) {
    if (a_open) {
      a :> number;
      total += number;
      if (number) a <: total; else a_open = 0;
    }
    if (b_open) {
      b :> number;
      total += number;
      if (number) b <: total; else b_open = 0;
    }
  }
}
