#!/usr/bin/env bash
# Tasks that share a thread, or have none, and arrays whose length comes from a `static const` parameter.
source "$(dirname "$0")/common.sh"

xcc_options=(-target=XCORE-200-EXPLORER)

# Twelve tasks with a timer each are more than a tile has threads or timers. They wake in order of time.
prints 'lkjihgfedcba' <<'EOF'
[[combinable]] void alarm(int k, unsigned start) {
  timer t;
  while (1) select {
    case t when timerafter(start + 5000 * (20 - k)) :> unsigned now:
      CHECK(now - start > 5000 * (20 - k));
      printchar('a' + k);
      return;
  }
}
int main(void) {
  timer t;
  unsigned start;
  t :> start;
  [[combine]] par (int k = 0; k < 12; k++) alarm(k, start);
  return 0;
}
EOF

# A combined task calls another thread, which calls back into the group. A task may be a [[combine]] itself,
# and one with a `default` leaves room for the others.
passes <<'EOF'
#include <platform.h>
interface I { int f(int x); void stop(void); };
[[combinable]] void add(server interface I i, client interface I ?next, int k) {
  while (1) select {
    case i.f(int x) -> int y: y = isnull(next) ? x + k : next.f(x + k); break;
    case i.stop(): if (!isnull(next)) next.stop(); return;
  }
}
[[combinable]] void add_twice(server interface I i, client interface I next) {
  interface I inner;
  [[combine]] par { add(i, inner, 100); add(inner, next, 1000); }
}
[[combinable]] void start(chanend c, client interface I i) {
  int idle = 0;
  while (1) select {
    case c :> int x: CHECK(idle > 0); c <: i.f(x); i.stop(); return;
    default: idle++; break;
  }
}
int main(void) {
  interface I i[4];
  chan c;
  par {
    on tile[0].core[0]: start(c, i[0]);
    on tile[0].core[0]: add_twice(i[0], i[1]);
    on tile[1]: add(i[1], i[2], 1);
    on tile[0].core[0]: add(i[2], i[3], 10);
    on tile[0].core[0]: add(i[3], null, 10000);
    on tile[0]: { delay_microseconds(200); c <: 0; c :> int y; CHECK(y == 11111); }
  }
  return 0;
}
EOF

# A distributed task runs on its caller's thread, though it is defined in another file. Eight threads call it,
# and its guard keeps a pair of calls together. It ends with them, and frees its timer.
cat >counter.h <<'EOF'
interface counter_if { [[guarded]] unsigned open(void); [[guarded]] unsigned close(unsigned total); };
[[distributable]] void counter(server interface counter_if i[n], static const unsigned n);
EOF
cat >counter.xc <<'EOF'
#include <xs1.h>
#include "counter.h"
static void hold(timer t) { t :> void; }
[[distributable]] void counter(server interface counter_if i[n], static const unsigned n) {
  timer t;
  unsigned calls[n] = {0}, total = 0;
  int owner = -1;
  hold(t);
  while (1) select {
    case owner < 0 => i[int k].open() -> unsigned r: owner = k; r = total; break;
    case i[owner < 0 ? 0 : owner].close(unsigned t) -> unsigned r: total = t; r = ++calls[owner] << 16 | t; owner = -1; break;
  }
}
EOF
xcc_options+=(counter.xc)
passes <<'EOF'
#include "counter.h"
void count(client interface counter_if i, unsigned &most) {
  for (unsigned turn = 1; turn <= 4; turn++) { most = i.close(i.open() + 1); CHECK(most >> 16 == turn); }
}
int main(void) {
  for (int round = 0; round < 12; round++) {
    interface counter_if i[8];
    unsigned last[8], most = 0;
    par { counter(i, 8); par (int k = 0; k < 8; k++) count(i[k], last[k]); }
    for (int k = 0; k < 8; k++) if (last[k] > most) most = last[k];
    CHECK(most == (4 << 16 | 32));
  }
  return 0;
}
EOF
xcc_options=(-target=XCORE-200-EXPLORER)

# A branch that only declares channels and starts a par lets its task be distributed outside it. So these nine
# tasks fit eight threads.
passes <<'EOF'
#include <platform.h>
interface I { int next(void); };
[[distributable]] void handler(chanend c, server interface I i) {
  while (1) select { case i.next() -> int r: c :> r; break; }
}
void driver(chanend c) { for (int k = 1; k <= 2; k++) c <: k; }
#define DEVICE(i) { chan c; par { driver(c); handler(c, i); } }
int main(void) {
  interface I i;
  par {
    on tile[0]: DEVICE(i)
    on tile[0]: CHECK(i.next() == 1 && i.next() == 2);
    par (int k = 0; k < 6; k++) on tile[0]: delay_ticks(1000);
  }
  return 0;
}
EOF

# Under a replicator each copy of such a block has an interface of its own.
passes <<'EOF'
#include <platform.h>
interface I { int next(int x); };
[[distributable]] void adder(server interface I i) { while (1) select { case i.next(int x) -> int r: r = x + 1; break; } }
int main(void) {
  par {
    par (int k = 0; k < 2; k++) on tile[k]: { interface I i; par { adder(i); CHECK(i.next(k) == k + 1); } }
  }
  return 0;
}
EOF

# XS1 aligns a stack only to a word, so a task's may start at either half of a pair.
for words in 1 2; do
  xcc_options=(-target=XK-1A -DWORDS="$words")
  passes <<'EOF'
interface I { int f(void); };
[[distributable]] void seven(server interface I i) { while (1) select { case i.f() -> int r: r = 7; break; } }
[[noinline]] void use(void) { interface I i; par { delay_ticks(1); seven(i); CHECK(i.f() == 7); } }
int main(void) { volatile int pad[WORDS] = {0}; use(); return pad[0]; }
EOF
done
xcc_options=(-target=XCORE-200-EXPLORER)

# The room for an array is the most that any call asks for, and a thread's stack includes it.
passes <<'EOF'
int sum(static const unsigned n) {
  const unsigned twice = 2 * n;
  int a[twice + 1] = {1, 2}, total = 0;
  CHECK(sizeof a == 4 * (2 * n + 1) && a[2 * n] == (n ? 0 : 1));
  for (unsigned k = 2; k <= twice; k++) a[k] = k;
  for (unsigned k = 0; k <= twice; k++) total += a[k];
  return total;
}
int more(static const unsigned n) { return sum(n + 50); }
int main(void) {
  par { CHECK(sum(1) == 5); CHECK(more(50) == 20102); par (int k = 2; k < 4; k++) CHECK(sum(k) == k * (2 * k + 1) + 2); }
  return 0;
}
EOF

declared='interface I { void f(void); }; [[distributable]] void d(server interface I i); void g(void);'
refused 'must be a call of a [[combinable]] function' <<<"$declared int main(void) { [[combine]] par { g(); g(); } }"
refused "must end with 'while (1) { select" <<<'[[combinable]] void f(void) {}'
refused 'its cases can only serve interfaces' <<<'[[distributable]] void f(chanend c) { while (1) select { case c :> int: break; } }'
refused 'cannot be distributed: one of its clients is on another tile' <<<"#include <platform.h>
  $declared int main(void) { interface I i; par { on tile[0]: [[distribute]] d(i); on tile[1]: i.f(); } }"
refused 'its argument must be a constant' <<<'void f(static const int n); void g(int n) { f(n); }'

# With too many threads, the mapper lists the branches, even of a par that also has a task with no thread.
cat >a.xc <<'EOF'
interface I { void f(); };
[[distributable]] void serve(server interface I i) { while (1) select { case i.f(): break; } }
void work(int k);
int main(void) {
  interface I i;
  par {
    serve(i);
    i.f();
    par (int k = 0; k < 8; k++) work(k);
  }
  return 0;
}
void work(int k) {}
EOF
fails xcc a.xc
has err 'needs 9 threads'
same "$(grep -c '1 in branch . of par in main at a.xc:9' err)" 8
