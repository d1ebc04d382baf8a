#!/usr/bin/env bash
# Values, bounds and scopes that are easy to lose on the way to C.
source "$(dirname "$0")/common.sh"

# An array keeps its bound through `?:` and `,`, and the condition is worked out once.
arrays='int a[2], b[3], c[5], n;
int count(int r[]) { return sizeof r / 4; }
void three(int r[3]) {}
void some(int k, int r[k]) {}'
passes <<EOF
$arrays
int main(void) {
  for (int i = 0; i < 3; i++) CHECK(count(n++ == 0 ? a : i == 1 ? b : c) == i + 2 + i / 2);
  CHECK(n == 3 && count((n++, b)) == 3 && n == 4);
  (n++ ? c : a)[4] = 7;
  CHECK(c[4] == 7 && n == 5);
  return 0;
}
EOF
traps 'out of bounds' <<<"$arrays int main(void) { return (n ? c : a)[2]; }"
traps 'too short' <<<"$arrays int main(void) { three(n ? c : a); return 0; }"
traps 'too short' <<<"$arrays int main(void) { some(3, n ? c : a); return 0; }"
refused "choose the array with an 'if'" <<<"$arrays void f(chanend e) { e <: n ? a : b; }"

traps "'p' is null" <<<'void f(port p) {} void g(port ?p) { f(p); } int main(void) { g(null); return 0; }'
refused 'needs a buffered port' <<<'void f(in port p) { p @ 5 when pinseq(0) :> void; }'
refused '-target' <<<$'#include <platform.h>\nint main(void) { par { on tile[1]: ; } return 0; }'
refused "'open' is defined elsewhere, and its parameter is not 'const'" \
  <<<'char s[2]; void open(char t[]); void f(void) { par { open(s); open(s); } }'

# C99 6.3.1: an integer is rounded once, to the other operand's type.
passes <<'EOF'
const int equal = 16777217 == 16777216.0f, sum = (int)(16777217 + 1.0f), truth = (_Bool)0.5;
int main(void) { CHECK(equal == 1 && sum == 16777216 && truth == 1); return 0; }
EOF

# Each case is a scope, and may still use what only an earlier one declares.
prints '1 20 30' <<'EOF'
int main(void) {
  for (int i = 1; i <= 3; i++) {
    switch (i) {
      case 0: timer t; t :> void; break;
      case 1: int r = 1; printint(r); break;
      case 2: int r = 20, shared; printchar(' '); printint(r); break;
      default: shared = 30; printchar(' '); printint(shared); break;
    }
  }
  return 0;
}
EOF

# Eight threads with two timers and a delay each would need 24 if none were shared.
passes <<'EOF'
void work(void) {
  timer t, u;
  float before, after;
  t :> before;
  delay_ticks(1000);
  select { case u when timerafter(before + 5000) :> after: break; }
  CHECK(after - before > 5000 && after - before < 5500);
}
int main(void) { par (int i = 0; i < 8; i++) work(); return 0; }
EOF

for division in '7 / ZERO' 'quotient(7, 0)' 'quotient(-2147483647 - 1, -1)' '(-2147483647 - 1) / -1' '7ull % ZERO' \
  '(quotient(1, 0), 0)'; do
  echo "#define ZERO 0
static int quotient(int a, int b) { return a / b; }
int main(void) { return $division; }" | tee a.c >a.xc
  for build in '-O2 a.xc' '-O0 a.c' '-O2 a.c'; do
    # shellcheck disable=SC2086
    xcc -w $build
    fails xsim a.xe
    has err ARITHMETIC
  done
done

# Text from a web page has no-break spaces and curly quotes.
passes <<<$'int\xc2\xa0main(void) {\xc2\xa0return 0; }'
refused 'a.xc:1: note: this directive has a no-break space' <<<$'#include\xc2\xa0<print.h>'
refused "type ' instead" <<<$'char c = \xe2\x80\x98x\xe2\x80\x99;'

traps 'branch 2 of par in main' <<<'int a[1], n = 1; int main(void) { par { {} a[n] = 1; } return 0; }'
lacks err __par
echo 'int deep(int n) { return n ? deep(n - 1) + 1 : 0; } int main(void) { par { {} deep(3); } return 0; }' >a.xc
fails xcc a.xc
has err 'cannot size the stack of branch 2 of par in main'
lacks err __par
