// Unpredictable branches and calls through a pointer: the C library's qsort on pseudo-random numbers.
#include <stdlib.h>

enum { count = 4000, rounds = 150 };
static unsigned numbers[count];

static int compare(const void* left, const void* right) {
  const unsigned a = *(const unsigned*)left, b = *(const unsigned*)right;
  return (a > b) - (a < b);
}

int main(void) {
  unsigned state = 1;
  for (int round = 0; round < rounds; round++) {
    for (int i = 0; i < count; i++) numbers[i] = state = state * 1664525 + 1013904223;
    qsort(numbers, count, sizeof numbers[0], compare);
    for (int i = 1; i < count; i++) {
      if (numbers[i - 1] > numbers[i]) return 1;
    }
  }
  return 0;
}
