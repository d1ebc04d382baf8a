#!/usr/bin/env bash
# select, in all its forms.
source "$(dirname "$0")/common.sh"

# Guards, a default, a timeout, and ways out of a case.
passes <<'EOF'
int wait(streaming chanend c, int is_open) {
  timer t;
  t :> int now;
  select {
    case is_open => c :> int x: return x;
    case t when timerafter(now + 500) :> int then: CHECK(then - now > 500 && then - now < 600); break;
  }
  return -1;
}
int main(void) {
  streaming chan c;
  par {
    { c <: 1; c <: 2; c <: 3; }
    {
      int total = 0;
      CHECK(wait(c, 0) == -1 && wait(c, 1) == 1);
      for (int i = 0; i < 50; i++) {
        select {
          case c :> int x: total += x; continue;
          default: total += 100; break;
        }
        total += 1000;
      }
      CHECK(total == 5 + 48 * 1100);
      timer t;
      for (int i = 0; i < 2; i++) {
        t :> int now;
        t :> int now;
        select {
          case t when timerafter(now + 500) :> void: CHECK(i == 0); break;
          i == 1 => default: CHECK(i == 1); break;
        }
      }
    }
  }
  return 0;
}
EOF

# With everything ready, an ordered select takes the first, whichever end the hardware would prefer.
prints cbaabc <<'EOF'
void choose(streaming chanend c[], int x, int y, int z) {
  for (int i = 0; i < 3; i++) {
#pragma ordered
    select {
      case c[x] :> char k: printchar(k); break;
      case c[y] :> char k: printchar(k); break;
      case c[z] :> char k: printchar(k); break;
    }
  }
}
int main(void) {
  streaming chan c[3];
  for (int round = 0; round < 2; round++) {
    par {
      for (int i = 0; i < 3; i++) c[i] <: (char)('a' + i);
      { delay_ticks(1000); choose(c, 2 - 2 * round, 1, 2 * round); }
    }
  }
  return 0;
}
EOF

# The order holds among calls too: those that a guard has held back, those of one interface that are apart in the
# select, and those of an array, whose calls come through one channel end. The clients start in the opposite order.
for place in 0 1; do
  xcc_options=(-target=XCORE-200-EXPLORER "-DPLACE=$place")
  prints 'abcdef.' <<'EOF'
#include <platform.h>
interface I { void f(void); void g(void); };
interface N { [[notification]] slave void ready(void); [[clears_notification]] void clear(void); };
void choose(streaming chanend c, server interface I x, server interface I y[3], client interface N n) {
  timer t;
  t :> int start;
  for (int is_open = 0, has_time = 1, is_done = 0; !is_done;) {
    [[ordered]] select {
      case !is_open => t when timerafter(start + 5000) :> void: is_open = 1; break;
      case is_open => x.f(): printchar('!'); break;
      case is_open => c :> char k: printchar(k); break;
      case is_open => y[int k].g(): printchar('b' + k / 2); break;
      case is_open => n.ready(): printchar('d'); break;
      case is_open => y[1].f(): printchar('e'); break;
      case is_open && has_time => t :> void: has_time = 0; break;
      case is_open => x.g(): printchar(has_time ? '!' : 'f'); break;
      is_open => default: printchar('.'); is_done = 1; break;
    }
  }
}
void call(client interface I i, int is_g, int delay) { delay_ticks(delay); if (is_g) i.g(); else i.f(); }
void notify(server interface N n) { delay_ticks(1000); n.ready(); }
void send(streaming chanend c) { delay_ticks(3000); c <: (char)'a'; }
int main(void) {
  streaming chan c;
  interface I x, y[3];
  interface N n;
  par {
    on tile[0]: choose(c, x, y, n);
    on tile[PLACE]: call(x, 1, 0);
    on tile[PLACE]: call(y[1], 0, 500);
    on tile[PLACE]: notify(n);
    on tile[PLACE]: call(y[2], 1, 1500);
    on tile[PLACE]: call(y[0], 1, 2000);
    on tile[0]: send(c);
  }
  return 0;
}
EOF
done
xcc_options=()

# Replicated cases, handlers, transactions, and select functions from another file.
cat >other.xc <<'EOF'
select add(chanend c, int &total, int scale) {
  case c :> int x: total += scale * x; break;
}
select add_any(chanend c[], int first, int &total) {
  case (int i = first; i < 4; i++) i != 2 => add(c[i], total, 10): total += 1000; break;
  case c[2] :> int x: if (x) { total += 100 * x; return; } break;
}
EOF
xcc_options=(other.xc)
passes <<'EOF'
select add(chanend c, int &total, int scale);
select add_any(chanend c[], int first, int &total);
#pragma select handler
void take(chanend c, int &x) { c :> x; }
transaction pair(chanend c, int &x) { c :> x; c :> int y; x += y; }
void server(chanend c[4]) {
  int total = 0, x;
  for (int n = 0; n < 4; n++) {
    select {
      case (int row = 1; row >= 0; row--) (int i = 0; i < 2; i++) c[2 * row + i] :> x: CHECK(x == 2 * row + i); break;
    }
  }
  for (int i = 0; i < 4; i++) c[i] <: 0;
  for (int n = 0; n < 4; n++) {
    select {
      case add_any(c, 1, total): total += 10000; break;
      case take(c[0], x): total += x; break;
    }
  }
  CHECK(total == 1 + 20 + 300 + 40 + 2000 + 30000);
  c[0] <: 0;
  total = 0;
  add(c[0], total, 1);
  select { case add(c[0], total, 1); case c[1] :> x: break; }
  select { case pair(c[0], x): break; }
  select { case slave { c[0] :> int y; c[0] <: x + y + total; }: break; }
}
void client(chanend c, int k) {
  c <: k; c :> void; c <: k + 1;
  if (k) return;
  c :> void; c <: 60; c <: 40;
  master { c <: 1; c <: 2; }
  master { c <: 4; c :> k; }
  CHECK(k == 107);
}
int main(void) {
  chan c[4];
  par { server(c); par (int i = 0; i < 4; i++) client(c[i], i); }
  return 0;
}
EOF

# `c[int i]` waits for any element of an array.
xcc_options=()
passes <<'EOF'
void gather(chanend c[n], unsigned n) {
  for (unsigned left = n; left; left--) select { case c[int i] :> int x: CHECK(x == 10 * i); break; }
}
int main(void) { chan c[3]; par { gather(c, 3); par (int i = 0; i < 3; i++) c[i] <: 10 * i; } return 0; }
EOF

# ordered_select N: a select of N cases that each wait for a time on one port. Only the last can be taken.
ordered_select() {
  echo "in buffered port:1 p = XS1_PORT_1A; volatile int open = $1;
    int main(void) { timer t; int time; p :> void @ time; [[ordered]] select {"
  for ((i = 1; i <= $1; i++)); do echo "case open == $i => p @ (time + 20000) :> void: printint($i); break;"; done
  echo 'case t when timerafter(100000) :> void: CHECK(0); break; } return 0; }'
}
ordered_select 20 | prints 20
# Its code grows no faster than its cases.
for cases in 20 80; do
  ordered_select $cases | write_program
  xcc -include prelude.h -S a.xc -o "$cases.s"
done
(($(wc -l <80.s) < 5 * $(wc -l <20.s))) || die 'the code of a select grows faster than its cases'
