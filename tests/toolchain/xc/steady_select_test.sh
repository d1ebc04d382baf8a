#!/usr/bin/env bash
# A loop sets up its select only once, if nothing in it can disturb the events. It behaves as it does unoptimised.
source "$(dirname "$0")/common.sh"

xcc_options=(-target=XCORE-200-EXPLORER)
xsim_options=(--plugin LoopbackPort.dll '-port tile[0] XS1_PORT_4A 4 0 -port tile[0] XS1_PORT_4B 4 0')

# set_ups: how often the optimised program's `watch` has set a vector.
set_ups() { xsim -t "${xsim_options[@]}" a.xe | grep -c '(watch .* setv '; }

# Channels, a timer whose time moves on, and a port that waits for a change.
passes <<'EOF'
out port drive = XS1_PORT_4A;
in port sense = XS1_PORT_4B;
[[noinline]] void watch(chanend c[n], unsigned n, in port p, unsigned rounds) {
  timer t;
  unsigned due, sum = 0, ticks = 0, changes = 0, level = 0;
  t :> due;
  for (unsigned round = 0; round < rounds; round++) select {
    case c[unsigned k] :> int x: sum += x << 8 * k; c[k] <: sum; break;
    case t when timerafter(due + 30000) :> due: ticks++; break;
    case p when pinsneq(level) :> level: changes = changes * 16 + level; break;
  }
  c[0] <: rounds == 0 || (sum == 0x0403 && ticks == 3 && changes == 0x592);
}
int main(void) {
  chan c[2];
  par {
    { watch(c, 2, sense, 0); watch(c, 2, sense, 9); }
    {
      int x;
      c[0] :> x;
      for (int k = 0; k < 3; k++) { delay_microseconds(20); drive <: 0x295 >> 4 * k; }
      c[0] <: 1; c[0] :> x; c[1] <: 4; c[1] :> x; c[0] <: 2; c[0] :> x;
      c[0] :> x;
      CHECK(x);
    }
  }
  return 0;
}
EOF
same "$(set_ups)" 4

# A case that always goes round again ends in a wait of its own.
cat >sum.xc <<'EOF'
void sum(streaming chanend a, streaming chanend b, int &total) {
  while (1) select { case a :> int x: total += x; break; case b :> int x: total *= x; break; }
}
EOF
xcc -O2 -S "${xcc_options[@]}" sum.xc
(($(grep -c waiteu sum.s) >= 2)) || die "a case branches to the wait: $(<sum.s)"

# A buffered port forgets a condition that has been met, and so does any port that a case reads plainly.
for declared in 'in buffered port:4' 'in port'; do
  xcc_options=(-target=XCORE-200-EXPLORER "-DPORT=$declared")
  passes <<'EOF'
out port drive = XS1_PORT_4A;
PORT sense = XS1_PORT_4B;
[[noinline]] int watch(streaming chanend c) {
  int matches = 0, is_over = 0;
  do select {
    case sense when pinseq(7) :> int x:
      matches += x;
      c <: 0;
      sense when pinseq(0) :> void;
      break;
    case c :> is_over: break;
  } while (!is_over);
  return matches;
}
int main(void) {
  streaming chan c;
  par {
    CHECK(watch(c) == 21);
    {
      for (int k = 0; k < 3; k++) { delay_ticks(500); drive <: 3; delay_ticks(500); drive <: 7; c :> int; drive <: 0; }
      delay_ticks(500);
      c <: 1;
    }
  }
  return 0;
}
EOF
  same "$(set_ups)" 2
done
xcc_options=(-target=XCORE-200-EXPLORER)

# Each of these makes the loop set its events up again: a guard that changes, a resource that does, and a call of
# a function that has a select.
passes <<'EOF'
static int inner(chanend c) { select { case c :> int x: return x; } }
[[noinline]] void watch(chanend c[2]) {
  int total = 0;
  for (int turn = 0; turn < 4; turn++) select {
    case turn % 2 == 0 => c[0] :> int x: total = total * 10 + x; break;
    case turn % 2 == 1 => c[1] :> int x: total = total * 10 + x; break;
  }
  for (int turn = 0; turn < 2; turn++) select { case c[turn] :> int x: total = total * 10 + x; break; }
  for (int turn = 0; turn < 2; turn++) select { case c[0] :> int x: total = total * 10 + x * inner(c[1]); break; }
  CHECK(total == 12121222);
}
int main(void) {
  chan c[2];
  par { watch(c); for (int k = 0; k < 5; k++) c[0] <: 1; for (int k = 0; k < 5; k++) c[1] <: 2; }
  return 0;
}
EOF

# So does a case that calls its own function, whose select then waits on another channel.
passes <<'EOF'
int walk(streaming chanend near, streaming chanend far, int depth) {
  int total = 0;
  for (int turn = 0; turn < 2; turn++) select {
    case near :> int x: total += x + (depth > turn ? walk(far, near, 0) : 0); break;
  }
  return total;
}
#pragma stackfunction 200
void start(streaming chanend c, streaming chanend d) { CHECK(walk(c, d, 1) == 10); }
int main(void) {
  streaming chan c, d;
  par { start(c, d); { c <: 1; d <: 2; d <: 3; c <: 4; } }
  return 0;
}
EOF
