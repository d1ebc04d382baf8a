// Checks a function of loops.S, and measures the slots in one round of its loop. With one thread, a slot is
// four cycles, which is one tick of a timer.
#include <stdio.h>
#include <string.h>
#include <xcore/hwtimer.h>

unsigned sum_pairs(const unsigned* values, unsigned pairs);
void copy_pairs(unsigned* to, const unsigned* from, unsigned pairs);
unsigned power(unsigned base, unsigned exponent);

enum { ROUNDS = 100 };
static unsigned values[4 * ROUNDS], copies[4 * ROUNDS + 1], result;

static void run_sum(unsigned rounds) { result = sum_pairs(values, rounds); }
static void run_copy(unsigned rounds) { copy_pairs(copies, values, rounds); }
static void run_power(unsigned rounds) { result = power(3, rounds); }

__attribute__((noinline)) static unsigned ticks(void (*run)(unsigned), unsigned rounds) {
  const unsigned start = get_reference_time();
  run(rounds);
  return get_reference_time() - start;
}

// The difference between two runs leaves out the call and the set-up.
static unsigned slots_in_round(void (*run)(unsigned)) {
  const unsigned shorter = ticks(run, ROUNDS);
  return (ticks(run, 2 * ROUNDS) - shorter + ROUNDS / 2) / ROUNDS;
}

static int report(unsigned slots, unsigned wanted, int right) {
  printf("the result is %s; slots in a round: %u, wanted: %u\n", right ? "right" : "wrong", slots, wanted);
  return !right || slots > wanted;
}

int main(int argc, char** argv) {
  unsigned sum = 0, product = 1;
  for (unsigned i = 0; i < 4 * ROUNDS; i++) sum += values[i] = i * i + 1;
  for (unsigned i = 0; i < 2 * ROUNDS; i++) product *= 3;

  const char* part = argc == 2 ? argv[1] : "";
  if (!strcmp(part, "sum_pairs")) {
    const unsigned slots = slots_in_round(run_sum);
    return report(slots, 7, result == sum);
  }
  if (!strcmp(part, "copy_pairs")) {
    const unsigned slots = slots_in_round(run_copy);
    return report(slots, 8, !memcmp(copies, values, sizeof values) && copies[4 * ROUNDS] == 0);
  }
  if (!strcmp(part, "power")) {
    const unsigned slots = slots_in_round(run_power);
    return report(slots, 3, result == product);
  }
  puts("usage: xsim --args fetch.xe sum_pairs|copy_pairs|power");
  return 2;
}
