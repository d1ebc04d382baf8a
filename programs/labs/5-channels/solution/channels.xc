#include "lab.h"

// Odd nodes listen first, so there is no circle of threads that all wait to send.
int ring_sum(int id, int value, chanend left, chanend right) {
  int sum = value;
  for (int step = 1; step < NODES; step++) {
    int received;
    if (id % 2 == 0) {
      right <: value;
      left :> received;
    } else {
      left :> received;
      right <: value;
    }
    value = received;
    sum += value;
  }
  return sum;
}

// The server waits for both clients at once, so it imposes no order of its own.
void serve(chanend a, chanend b) {
  int total = 0, a_open = 1, b_open = 1, number;
  while (a_open || b_open) {
    select {
      case a_open => a :> number:
        total += number;
        if (number) a <: total; else a_open = 0;
        break;
      case b_open => b :> number:
        total += number;
        if (number) b <: total; else b_open = 0;
        break;
    }
  }
}
