#!/usr/bin/env bash
# A call of a distributed task is a call of a function, on the client's own stack.
source "$(dirname "$0")/common.sh"

xcc_options=(-target=XCORE-200-EXPLORER)

cat >store.h <<'EOF'
interface store_if {
  int add(int x);
  {int, long long} both(char a[], int &count);
  int *movable swap(int *movable mine);
  [[notification]] slave void changed(void);
  [[clears_notification]] int get(void);
  void fail(int index);
  void stop(void);
};
[[distributable]] void store(server interface store_if i[n], static const unsigned n, int start);
EOF
cat >store.xc <<'EOF'
#include "store.h"
int spare[2];
[[distributable]] void store(server interface store_if i[n], static const unsigned n, int start) {
  int total = start, calls[n] = {0};
  int *movable kept = spare;
  while (1) select {
    case i[int k].add(int x) -> int r:
      r = ++calls[k];
      if (x == 0) continue;
      total += x;
      i[0].changed();
      break;
    case (unsigned k = 0; k < n; k++) k == n - 1 => i[k].both(char a[], int &count) -> {int first, long long wide}:
      first = a[0]; count = sizeof a; wide = (long long)total << 32;
      break;
    case i[int k].swap(int *movable mine) -> int *movable old: old = move(kept); kept = move(mine); break;
    case i[0].get() -> int r: r = total; break;
    case i[int k].fail(int index): calls[index] = 0; break;
    case i[int k].stop(): return;
  }
}
EOF
xcc_options+=(-g store.xc)

# Each kind of argument and result, with the task in another file. Only `stop` has to wake the task.
passes <<'EOF'
#include "store.h"
int own[3];
void use(client interface store_if a, client interface store_if b) {
  CHECK(a.add(5) == 1 && a.add(0) == 2 && b.add(7) == 1);
  select { case a.changed(): CHECK(a.get() == 112); break; }
  select { case a.changed(): CHECK(0); break; default: break; }
  char text[5] = "xc";
  int first, count;
  long long wide;
  {first, wide} = b.both(text, count);
  CHECK(first == 'x' && count == 5 && wide == 112ll << 32);
  int *movable p = own;
  p = a.swap(move(p));
  p[1] = 1;
  p = b.swap(move(p));
  p[2] = 1;
}
int main(void) { interface store_if i[2]; par { [[distribute]] store(i, 2, 100); use(i[0], i[1]); } return 0; }
EOF
xsim -t a.xe >trace
sed -n '/(store__version_2__case/,/(__xc_delete_task/p' trace >calls
has calls store__version_2__case
! grep -E '__xc_(resume|call|idle)' calls || die 'a call has gone through the runtime'

# A fault in a case is reported with the client's frames under it.
traps 'out of bounds array access' <<'EOF'
#include "store.h"
[[noinline]] void use(client interface store_if i) { i.fail(1); printintln(0); }
int main(void) { interface store_if i[1]; par { store(i, 1, 0); use(i[0]); } return 0; }
EOF
grep -q '#0 store .*store.xc:18' err || die "the case is not the newest frame: $(<err)"
grep -q '#[12] use ' err || die "the client is not under it: $(<err)"
same "$(grep -cE '#[0-9]+ main ' err)" 1

# The mapper too speaks of a task by its name.
echo 'interface I { void f(); };' >i.h
cat >user.xc <<'EOF'
#include "i.h"
[[distributable]] void serve(server interface I i);
extends client interface I : { void g(client interface I i); }
int main(void) { interface I i; par { serve(i); i.g(); } return 0; }
EOF
fails xcc user.xc
same "$(grep -o "to '.*" err | sort | paste -sd,)" "to 'I.g',to 'serve'"
printf '#include "i.h"\nvoid serve(server interface I i) {}\n' >plain.xc
fails xcc user.xc plain.xc
has err "'serve' is used as a task, but its definition is not [[combinable]]"

# A client's stack has room for the cases that it calls, even in a thread of its own making.
xcc_options=(-target=XCORE-200-EXPLORER)
passes <<'EOF'
interface I { int deep(int k); };
interface J { int relay(int k); };
[[distributable]] void last(server interface I i) {
  while (1) select { case i.deep(int k) -> int r: volatile int a[300]; a[k] = k; r = a[k]; break; }
}
[[distributable]] void middle(server interface J j, client interface I i) {
  while (1) select { case j.relay(int k) -> int r: volatile int a[200]; a[0] = i.deep(k); r = a[0] + 1; break; }
}
void use(client interface J j) { par { delay_ticks(1); CHECK(j.relay(0) == 1); delay_ticks(1); } }
int main(void) { interface I i; interface J j; par { delay_ticks(1); last(i); middle(j, i); use(j); } return 0; }
EOF

# Four threads call one task, whose lock keeps its count whole.
passes <<'EOF'
interface I { int next(void); };
[[distributable]] void count(server interface I i[4]) {
  int total = 0;
  while (1) select { case i[int k].next() -> int r: r = total; delay_ticks(3); total = r + 1; break; }
}
int main(void) {
  interface I i[4];
  int sums[4] = {0};
  par { count(i); par (int k = 0; k < 4; k++) for (int turn = 0; turn < 25; turn++) sums[k] += i[k].next(); }
  CHECK(sums[0] + sums[1] + sums[2] + sums[3] == 99 * 100 / 2);
  return 0;
}
EOF

# A task's entry is not among the functions that a call through a pointer may reach.
passes <<'EOF'
#include <stdio.h>
interface I { int parse(void); };
extern "C" { int sscanf(const char *text, const char *format, ...); }
[[distributable]] void parser(server interface I i) {
  while (1) select { case i.parse() -> int r: sscanf("42", "%d", &r); break; }
}
int main(void) { interface I i; par { delay_ticks(1); parser(i); CHECK(i.parse() == 42); } return 0; }
EOF

# With the task in the same file its case is put inline. A client still reaches any other server of that kind.
passes <<'EOF'
interface I { int scale(const int a[n], unsigned n); };
[[distributable]] void twice(server interface I i) {
  while (1) select { case i.scale(const int a[n], unsigned n) -> int r: r = 2 * a[n - 1]; break; }
}
[[noinline]] int use(client interface I i) { const int a[2] = {1, 21}; return i.scale(a, 2); }
int main(void) {
  interface I i, j;
  par {
    twice(i);
    select { case j.scale(const int a[n], unsigned n) -> int r: r = 3 * a[n - 1]; break; }
    CHECK(use(i) == 42 && use(j) == 63);
  }
  return 0;
}
EOF
xsim -t a.xe >trace
lacks trace twice__case

# A trap in a case that has been put inline is reported at its own line.
cat >a.xc <<'EOF'
interface I { int share(int parts); };
[[distributable]] void divider(server interface I i) {
  while (1) select { case i.share(int parts) -> int r: r = 100 / parts; break; }
}
int none;
void use(client interface I i) { none = i.share(none); }
int main(void) { interface I i; par { divider(i); use(i); } return 0; }
EOF
xcc -O2 -g "${xcc_options[@]}" a.xc
fails xsim a.xe
has err '(in divider, a.xc:3)'
