#!/usr/bin/env bash
# par and channels.
source "$(dirname "$0")/common.sh"

# Threads share their parent's variables, and each has a stack of its own.
passes <<'EOF'
int fill(int seed) {
  int words[40], total = 0;
  for (int i = 0; i < 40; i++) words[i] = seed;
  for (int i = 0; i < 40; i++) total += words[i];
  return total;
}
struct Pair { int a, b; };
void work(int out[], int &last, int scale) {
  struct Pair pair;
  static int calls;
  par {
    par (int i = 0; i < 6; i += 2) out[i] = fill(i * scale);
    { par { pair.a = fill(1); pair.b = fill(2); } last = pair.a + pair.b; }
    calls++;
  }
  CHECK(calls == 1);
}
int main(void) {
  int out[5] = {0}, last;
  work(out, last, 3);
  CHECK(out[0] == 0 && out[2] == 240 && out[4] == 480 && last == 120);
  return 0;
}
EOF

prints 610 <<'EOF'
void stage(int k, chanend left, chanend right) { int x; left :> x; right <: x * k + 1; }
int main(void) {
  chan c[5];
  par {
    c[0] <: 5;
    par (int i = 0; i < 4; i++) stage(i + 2, c[i], c[i + 1]);
    { c[4] :> int x; printintln(x - 76); }
  }
  return 0;
}
EOF

# Any type travels, on each kind of channel.
for kind in '' streaming; do
  xcc_options=("-DKIND=$kind")
  passes <<'EOF'
struct Odd { char a, b, c; };
struct Even { int a; short b; };
void send(KIND chanend c, int list[]) {
  struct Odd odd = {1, 2, 3};
  struct Even even = {4, 5};
  c <: 'x'; c <: (short)-300; c <: 1ll << 40; c <: 2.5; c <: odd; c <: even; c <: list; c <: 9; c <: 10;
}
void receive(KIND chanend c) {
  struct Odd odd; struct Even even; int list[3];
  c :> char letter; c :> short half; c :> long long big; c :> double real; c :> odd; c :> even; c :> list;
  c :> void; c :> list[0];
  CHECK(letter == 'x' && half == -300 && big == 1ll << 40 && real == 2.5);
  CHECK(odd.c == 3 && even.b == 5 && list[2] == 8 && list[0] == 10);
}
int main(void) {
  int list[3] = {6, 7, 8};
  for (int i = 0; i < 40; i++) {  // more than a tile's channel ends, if any were kept
    KIND chan c;
    timer t;
    par { send(c, list); receive(c); }
    if (i & 1) continue;
  }
  return 0;
}
EOF
done
xcc_options=()

# The other end spells out XMOS's protocol, token by token.
passes <<'EOF'
#define S outct(c, XS1_CT_END)
#define R chkct(c, XS1_CT_END)
transaction reply(chanend c, int x) { c <: x; c :> void; }
int early(chanend c) { slave { c :> int x; if (x) return x; c <: 0; } return 0; }
void compiled(chanend c) {
  c <: 1;
  c :> char x;
  master { c <: 2; c <: 3; c :> int y; reply(c, y + x); }
  slave reply(c, 7);
  CHECK(early(c) == 9);
}
void by_hand(chanend c) {
  R; S; CHECK(inuint(c) == 1); R; S;
  S; R; outuchar(c, 10); S; R;
  R; S; CHECK(inuint(c) == 2); CHECK(inuint(c) == 3); R; outuint(c, 4); S; CHECK(inuint(c) == 14); R; outuint(c, 0); S; R;
  S; CHECK(inuint(c) == 7); R; outuint(c, 0); S; R;
  S; R; outuint(c, 9); S; R;
}
int main(void) { chan c; par { compiled(c); by_hand(c); } return 0; }
EOF
traps ILLEGAL_RESOURCE <<<"int main(void) { chan c; par { c <: 'a'; c :> int; } return 0; }"

# Tiles. Each has its own copy of the code, and starts its own ports.
xcc_options=(-target=XC-1A)
prints $'3 2 1 0 \n4' <<'EOF'
#include <platform.h>
out port leds[2] = {PORT_CLOCKLED_0, PORT_CLOCKLED_3};
void stage(int k, chanend left, chanend right) {
  left :> int x;
  CHECK(get_local_tile_id() == get_tile_id(tile[k]));
  printint(k); printchar(' ');
  right <: x + 1;
}
int main(void) {
  chan c[5];
  streaming chan s;
  par {
    on stdcore[1]: { c[0] <: 0; c[4] :> int x; s <: x; }
    par (int i = 0; i < 4; i++) on tile[3 - i]: stage(3 - i, c[i], c[i + 1]);
    on tile[3]: par { leds[1] <: 0; { s :> int x; printchar('\n'); printintln(x); } }
  }
  return 0;
}
EOF
fails xcc -target=XC-1A -x xc - <<'EOF'
#include <platform.h>
on tile[1]: out port p = XS1_PORT_1A;
int main(void) { par { on tile[0]: p <: 1; } return 0; }
EOF
has err 'tile[1]'
xcc_options=()

# The mapper fills in the frame. g needs 10 words and h 20, and each stack has one more.
cat >leaves.S <<'EOF'
    .globl f, g, h
f:  retsp 0
g:  entsp 10
    retsp 10
h:  entsp 20
    retsp 20
EOF
echo 'void f(void); void g(void); void h(void); int main(void) { par { f(); g(); h(); } return 0; }' >a.xc
xcc -O2 a.xc leaves.S
xsim -t a.xe | grep -F '(main__par1 ' >trace
same "$(grep -cE 'init +t\[.*\]:sp' trace)" 2
grep -qE 'entsp +0x22 ' trace
grep -qE 'ldaw +r11.*sp\[0xc\]' trace
grep -qE 'ldaw +r11.*sp\[0x21\]' trace
has trace msync

# Recursion has no bound, unless a pragma gives one.
deep='int deep(int n) { return n ? 1 + deep(n - 1) : 0; }'
fails xcc -x xc - <<<"$deep int main(void) { int a, b; par { a = deep(1); b = deep(5); } return 0; }"
has err deep
passes <<EOF
#pragma stackfunction 100
$deep
int main(void) { int a, b; par { a = deep(9); b = deep(5); } CHECK(a == 9 && b == 5); return 0; }
EOF
passes <<EOF
static $deep
int main(void) {
  int a, b;
  par {
    a = deep(9);
#pragma stackcalls 100
    b = deep(5);
  }
  CHECK(a == 9 && b == 5);
  return 0;
}
EOF
fails xcc -x xc - <<<'void f(void) {} int main(void) { par (int i = 0; i < 9; i++) f(); return 0; }'
has err 9

# The report on two ends that disagree says how.
traps 'or both ends are outputting' <<<'int main(void) { chan c; par { c <: 1; c <: 2; } return 0; }'
traps 'such as a larger type' <<<'int main(void) { chan c; par { c <: 1; c :> char x; } return 0; }'
traps 'such as a smaller type' <<<'int main(void) { chan c; par { c <: (char)1; c :> int x; } return 0; }'

# An `on` before a list places all of it.
xcc_options=(-target=XC-1A)
passes <<'EOF'
#include <platform.h>
struct Pair { out port a, b; };
struct { struct Pair pair; out port c; } pins = {on tile[1]: {XS1_PORT_1A, XS1_PORT_1B}, on tile[2]: XS1_PORT_1A};
int main(void) {
  par { on tile[1]: pins.pair.b <: XCC_VERSION_MAJOR >= 1200; on tile[2]: pins.c <: 1; }
  return 0;
}
EOF
refused "this part of 'leds' belongs to tile[1], but the thread is on tile[0]" <<'EOF'
#include <platform.h>
out port leds[2] = {PORT_CLOCKLED_0, PORT_CLOCKLED_1};
int main(void) { par (int i = 0; i < 2; i++) on tile[i]: leds[1 - i] <: 0; return 0; }
EOF

# A timer that is passed on holds no hardware between its inputs, or these would need sixteen.
passes <<'EOF'
static void wait(timer t, unsigned ticks) { unsigned now; t :> now; t when timerafter(now + ticks) :> void; }
static void pause(timer t) { delay_ticks(100); wait(t, 100); }
int main(void) {
  par (int i = 0; i < 8; i++) { { timer t; unsigned before, after; t :> before; pause(t); t :> after; CHECK(after - before > 200); } }
  return 0;
}
EOF

# A stray semicolon is no thread, so these eight fit.
passes <<'EOF'
int main(void) { par { delay_ticks(1); par (int i = 0; i < 7; i++) { delay_ticks(i); }; } return 0; }
EOF
