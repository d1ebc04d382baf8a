#!/usr/bin/env bash
# Tasks that share a thread call each other directly, and take their events without going back to their loop.
source "$(dirname "$0")/common.sh"

xcc_options=(-target=XCORE-200-EXPLORER)

# A driver calls back its application, which is in another file. A direct call also sets the time that the
# application's own case waits for.
cat >app.h <<'EOF'
interface app_if { int add(int x); void wake_in(unsigned ticks); int wakes(void); void stop(void); };
[[combinable]] void app(server interface app_if i);
EOF
cat >app.xc <<'EOF'
#include "app.h"
[[combinable]] void app(server interface app_if i) {
  timer t;
  unsigned due;
  int total = 0, is_set = 0, count = 0;
  while (1) select {
    case i.add(int x) -> int r: r = total += x; break;
    case i.wake_in(unsigned ticks): t :> due; due += ticks; is_set = 1; break;
    case i.wakes() -> int r: r = count; break;
    case is_set => t when timerafter(due) :> void: is_set = 0; count++; break;
    case i.stop(): return;
  }
}
EOF
xcc_options+=(app.xc)
passes <<'EOF'
#include "app.h"
[[combinable]] void driver(chanend c, client interface app_if i) {
  while (1) select {
    case c :> int x:
      if (x == 0) { CHECK(i.wakes() == 5); i.stop(); return; }
      CHECK(i.add(x) == x * (x + 1) / 2 && i.wakes() == x - 1);
      i.wake_in(100);
      break;
  }
}
int main(void) {
  chan c;
  interface app_if i;
  par {
    [[combine]] par { driver(c, i); app(i); }
    { for (int x = 1; x <= 5; x++) { delay_microseconds(50); c <: x; } delay_microseconds(50); c <: 0; }
  }
  return 0;
}
EOF
xsim -t a.xe >trace
sed -n '/(__xc_call/q; /(app__case/,$p' trace >steady
has steady __xc_enabled
! grep -E '__xc_(resume|idle|run_group)' steady || die 'an event or a call has gone through the loop'

# A client that hands its end to another thread must not run the server's cases there.
passes <<'EOF'
#include "app.h"
interface where_if { int thread(void); void stop(void); };
[[combinable]] void where(server interface where_if i) {
  while (1) select {
    case i.thread() -> int r: r = get_logical_core_id(); break;
    case i.stop(): return;
  }
}
[[combinable]] void lend(chanend c, client interface where_if i, client interface app_if a) {
  while (1) select {
    case c :> int x:
      int here = get_logical_core_id();
      par { CHECK(a.add(1) == 1); CHECK(i.thread() == here); }
      i.stop();
      a.stop();
      return;
  }
}
int main(void) {
  chan c;
  interface where_if i;
  interface app_if a;
  par {
    [[combine]] par { lend(c, i, a); where(i); }
    { delay_microseconds(20); c <: 0; }
    { delay_microseconds(100); app(a); }
  }
  return 0;
}
EOF
xcc_options=(-target=XCORE-200-EXPLORER)

# A direct call opens the guard that another thread's call is waiting at.
passes <<'EOF'
interface gate_if { void open(int value); [[guarded]] int pass(void); };
[[combinable]] void gate(server interface gate_if i[2]) {
  int held = 0;
  while (1) select {
    case i[int k].open(int value): held = value; break;
    case held => i[int k].pass() -> int r: r = held; held = 0; break;
  }
}
[[combinable]] void keeper(client interface gate_if i) {
  timer t;
  unsigned due;
  t :> due;
  int value = 0;
  while (1) select { case t when timerafter(due + 5000) :> due: i.open(++value); break; }
}
int main(void) {
  interface gate_if i[2];
  par {
    [[combine]] par { gate(i); keeper(i[0]); }
    { for (int value = 1; value <= 4; value++) CHECK(i[1].pass() == value); _Exit(0); }
  }
  return 0;
}
EOF

# Each of four tasks gets every word that is sent to it, and every tick, in whatever order the events come. They
# leave one by one, and one of them has a `default` for a while.
for target in XK-1A XCORE-200-EXPLORER; do
  xcc_options=(-target="$target")
  xsim_options=(--check-abi)
  passes <<'EOF'
[[combinable]] void count(streaming chanend c, int k) {
  timer t;
  unsigned start;
  t :> start;
  int sum = 0, ticks = 0, spins = 0;
  while (1) select {
    case c :> int x:
      if (x == 0) { CHECK(ticks == 3 && spins == 0); c <: sum; return; }
      sum += x * (k + 1);
      if (k == 2 && x % 16 == 0) spins += 2;
      break;
    case ticks < 3 => t when timerafter(start + (ticks + 1) * (7000 + 1300 * k)) :> unsigned now:
      CHECK(now - start > ++ticks * (7000 + 1300 * k));
      break;
    spins > 0 => default: spins--; break;
  }
}
void send(streaming chanend c[4]) {
  unsigned random = 1;
  int sums[4] = {0};
  for (int x = 1; x <= 100; x++) {
    random = random * 1664525 + 1013904223;
    const int k = random >> 30;
    c[k] <: x;
    sums[k] += x * (k + 1);
    delay_ticks(random >> 12 & 1023);
  }
  delay_microseconds(400);
  for (int k = 0; k < 4; k++) { c[k ^ 1] <: 0; c[k ^ 1] :> int sum; CHECK(sum == sums[k ^ 1]); }
}
int main(void) {
  streaming chan c[4];
  par { [[combine]] par (int k = 0; k < 4; k++) count(c[k], k); send(c); }
  return 0;
}
EOF
done

# A distributed task outlives the group that called it, and a task outlives the interfaces of its own [[combine]].
xcc_options=(-target=XCORE-200-EXPLORER -g)
xsim_options=(--check-memory)
passes <<'EOF'
interface I { void f(void); };
[[distributable]] void forever(server interface I i[2]) { while (1) select { case i[int k].f(): break; } }
[[combinable]] void twice(server interface I i, server interface I j) {
  int calls = 0;
  while (1) select {
    case i.f(): if (++calls == 2) return; break;
    case j.f(): if (++calls == 2) return; break;
  }
}
[[combinable]] void once(client interface I i) { timer t; while (1) select { case t :> void: i.f(); return; } }
[[combinable]] void nested(server interface I outer) {
  interface I inner;
  [[combine]] par { twice(inner, outer); once(inner); }
}
int main(void) {
  interface I i[2], j;
  par { forever(i); [[combine]] par { once(i[0]); once(i[1]); } }
  [[combine]] par { nested(j); once(j); }
  return 0;
}
EOF

# A distributed task goes on calling after it has answered its last client, or when it has had none. The group
# lasts until it is back in its select, also if that group is inside another.
for calls in 0 1; do
  xcc_options=(-target=XCORE-200-EXPLORER -g -DCALLS="$calls")
  passes <<'EOF'
interface I { void put(int x); };
[[distributable]] void relay(server interface I from[2], client interface I to) {
  to.put(1);
  to.put(2);
  while (1) {
    int last;
    select { case from[int k].put(int x): last = x; break; }
    to.put(last);
    to.put(last);
  }
}
[[combinable]] void once(client interface I i) {
  timer t;
  while (1) select { case t :> void: if (CALLS) i.put(10); return; }
}
[[combinable]] void nested(client interface I to) {
  interface I i[2];
  [[combine]] par { relay(i, to); once(i[0]); once(i[1]); }
}
void sink(server interface I i) {
  for (int total = 0; total != 3 + 40 * CALLS;) select { case i.put(int x): total += x; break; }
}
int main(void) {
  interface I i[2], j, k;
  par { relay(i, j); sink(j); [[combine]] par { once(i[0]); once(i[1]); } }
  par { sink(k); [[combine]] par { nested(k); } }
  return 0;
}
EOF
done
