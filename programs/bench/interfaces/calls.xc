// Prints the cycles that a call takes, among many that follow each other. TASKS says where the two ends are put.
// With NOTIFY, each round is a notification and two calls.
#include <platform.h>
#include <print.h>
#include <stdlib.h>

enum { rounds = 200, cycles_per_tick = 5 };

typedef interface sum_if {
  int add(int x);
#if NOTIFY
  [[notification]] slave void changed(void);
  [[clears_notification]] int total(void);
#endif
} sum_if;

[[distributable]] void sum(server sum_if i[n], unsigned n) {
  int total = 0;
  while (1) select {
    case i[int k].add(int x) -> int result:
      result = total += x;
#if NOTIFY
      i[k].changed();
      break;
    case i[int k].total() -> int result:
      result = total;
#endif
      break;
  }
}

static void report(unsigned start) {
  timer t;
  t :> unsigned end;
  printint((end - start) * cycles_per_tick / rounds);
  _Exit(0);
}

[[combinable]] void user(client sum_if i) {
  timer t;
  unsigned start;
  int round = 0;
  i.add(0);
  t :> start;
  while (1) select {
#if NOTIFY
    case i.changed():
      i.add(i.total());
      if (++round == rounds) report(start);
      break;
#else
    case t :> start:
      for (; round < rounds; round++) i.add(round);
      report(start);
      break;
#endif
  }
}

// It waits for an event that does not come while the calls last.
[[combinable]] void bystander(client sum_if ?i) {
  timer t;
  t :> unsigned start;
  while (1) select {
    case t when timerafter(start + XS1_TIMER_HZ) :> start:
      break;
  }
}

int main(void) {
  sum_if i[CLIENTS];
  par { TASKS }
  return 0;
}
