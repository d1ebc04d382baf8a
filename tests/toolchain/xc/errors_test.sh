#!/usr/bin/env bash
# Messages about bad programs, and the limits.
source "$(dirname "$0")/common.sh"

# The column is the user's, whatever the preprocessor did to the line.
refused <<'EOF'
#define ONE 1
int main(void) {
  int x = /* a comment */   ONE +   y;
}
EOF
same "$(<err)" "\
a.xc:3:37: error: use of undeclared identifier 'y'
  int x = /* a comment */   ONE +   y;
                                    ^"

refused a.xc:1: a.xc:2: <<<$'void f(void) { x = 1; }\nvoid g(void) { y = 1; }'

while IFS='|' read -r text program; do
  refused 'a.xc:1:' "$text" <<<"$program"
done <<'EOF'
overlays|[[overlay]] void f(void) {}
expected ';'|int main(void) { return 0 }
cannot output to|in port p = 0x10200; void f(void) { p <: 1; }
cannot input from|out port p = 0x10200; void f(void) { p :> void; }
outside any function|void f(void) { port p = 0x10200; }
cannot output to a timer|void f(timer t) { t <: 1; }
must be a local variable|chan c;
resources are not copied|void f(chanend a, chanend b) { a = b; }
incompatible types|void g(streaming chanend c); void f(chanend c) { g(c); }
not nullable|void g(int &x); void f(void) { g(null); }
needs a variable|void g(int &x); void f(void) { g(1); }
has 2 results|{int, int} g(void); void f(int a) { {a, a, a} = g(); }
#pragma fallthrough|void f(int x) { switch (x) { case 0: x++; case 1: break; } }
must end with 'break'|void f(chanend c, int x) { select { case c :> x: x++; default: break; } }
two cases of this select wait for 't'|void f(timer t) { select { case t when timerafter(1) :> void: break; case t :> void: break; } }
no side effects, but 'i'|void f(chanend c[2], int i) { select { case c[i++] :> int x: break; } }
no side effects, but 'n'|int n; int g(void) { return n++; } void f(chanend c) { select { case g() => c :> int x: break; } }
cannot be an output|void f(chanend c) { select { case c <: 1: break; } }
cannot leave a branch|void f(void) { par { return; } }
constant bounds|void f(int n) { par (int i = 0; i < n; i++) ; }
at most 1024 branches|void f(void) { par (int i = 0; i >= 0; i++) ; }
'master' or 'slave'|transaction t(chanend c); void f(chanend c) { t(c); }
<platform.h>|int main(void) { par { on tile[0]: ; } }
EOF
refused 'a.xc:2:' 'no tile 1' <<<$'#include <platform.h>\nint main(void) { par { on tile[1]: ; } }'

# Inline assembly is checked later, but the place is still XC's.
refused a.xc:2 <<<$'void f(int x) {\n  asm("add %0, %5, 1" : "=r"(x)); }'
lacks err __asm__

xcc -c -x xc - -o a.o <<<'int a[2] = {1, 2, 3}; int f(void) { return a[2]; }' 2>err
has err 'warning: too many values'
has err 'warning: index 2 is outside the array'

echo 'int f(void) { int idle; }' >a.xc
xcc -c a.xc 2>err
same "$(<err)" ''
xcc -c -Wall -Wno-timing -fxscope -fsubword-select -fno-xta-info a.xc 2>err
has err "warning: unused variable 'idle'"
fails xcc -c -Wall -Werror a.xc

while IFS='|' read -r text program; do
  echo "$program" >a.xc
  xcc -c -Wall a.xc 2>err
  has err 'a.xc:1:'
  has err "warning: $text"
done <<'EOF'
no other thread uses 'c'|void g(chanend c); void f(void) { chan c; g(c); g(c); }
no other thread uses this element of 'c'|void g(chanend c); void f(void) { chan c[2]; par { g(c[0]); g(c[0]); g(c[1]); } }
'a' already has this port|out port a = 0x10200, b = 0x10200; void f(void) { par { a <: 0; b <: 1; } }
'>>' puts the input at the top|char f(in port p) { char byte = 0; p :> >> byte; return byte; }
an assignment is used as a condition|int f(int x) { if (x = 1) return 2; return x; }
a shift of 'int' by 32 bits|int mask = (1 << 32) - 1;
format specifies type 'int'|extern "C" int printf(const char *, ...); void f(void) { printf("%d", 1.5); }
EOF

# An output that its instruction also reads is given its variable's value, in XC and in C.
cat >a.xc <<'EOF'
int main(void) {
  volatile unsigned from = 0x1234;
  unsigned word = from, fresh;
  from = 0;
  asm("ldc %1, 1\n zext %0, 8" : "=r"(word), "=r"(fresh));
  return word + fresh != 0x35;
}
EOF
for language in xc c; do
  for level in -O0 -O2; do
    xcc $level -x $language a.xc 2>err
    same "$(grep -c 'warning: the instruction reads this output too' err)" 1
    xsim a.xe
  done
done

repeat() { printf "%$1s" '' | sed "s/ /$2/g"; }
refused 'limit of 256' <<<"int x = $(repeat 100000 '(')1$(repeat 100000 ')');"
refused 'limit of 256' <<<"void f(void) $(repeat 100000 '{')$(repeat 100000 '}')"
refused 'more than 1024' <<<"int f(int x) { return x$(repeat 100000 '+x'); }"
passes <<EOF
int f(int x) { $(repeat 100 'if (x) {') return $(repeat 40 '(')x$(repeat 900 '+x')$(repeat 40 ')'); $(repeat 100 '}') return 0; }
int main(void) { CHECK(f(2) == 1802); return 0; }
EOF
