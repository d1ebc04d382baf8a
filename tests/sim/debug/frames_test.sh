#!/usr/bin/env bash
# Steps follow a frame that passes to another hardware thread, or to the other core.
source "$(dirname "$0")/../../support/common.sh"

debug() {
  printf '%s\n' "$@" >script
  xsim --batch -x script a.xe >out
}
stops() { sed -nE 's/^Cycle [0-9]+, thread ([0-7]), ([a-z_]+) .*:([0-9]+)$/\1 \2:\3/p' out | xargs; }

cat >result.c <<'EOF'
double half(double x) { return x / 2; }
void nothing(void) {}
int main(void) { return nothing(), half(2.5) < 0; }
EOF
xcc -g result.c
debug 'break nothing' 'break half' c finish c finish
same "$(grep Returned out)" 'Returned 1.25'

# The second child is stolen and ends last, so its thread goes on in the parent. Meanwhile thread 0 steals a
# deeper call of the same function.
cat >lazy.c <<'EOF'
#include <lazy.h>
int spin(int n) {
  for (volatile int i = 0; i < n; ++i) continue;
  return n;
}
int walk(int n) {
  if (n > 1) return spin(n);
  int a, b;
  LFORK2(a, walk, n ? 500 : 4000, b, walk, n ? 0 : 2000);
  return a + b;
}
int main(void) { return lazy_run(2, walk, 1) != 6500; }
EOF
xcc -g lazy.c
debug 'tbreak 9' c next 'print n' 'info locals' reverse-next 'print n' finish
same "$(stops | cut -d' ' -f1-6)" '0 walk:9 1 walk:10 0 walk:9'
same "$(grep '^[a-z_0-9]* = ' out | xargs)" 'n = 1 a = 500 b = 6000 n = 1'
has out 'Returned 6500'
debug 'break walk if n == 0' c bt 'info stacks' finish
grep -Eq '^#2 +walk \(n=1\) at lazy.c:9' out
grep -q "'stacklet': .* by thread 1$" out
has out 'Returned 6000'

cat >move.c <<'EOF'
#include <migrate.h>
int leaf(int n) { return n + 1; }
int down(int n) {
  if (n == 0) return migrate(ISA_RV32);
  int below = down(n - 1);
  return leaf(below);
}
int main(void) {
  int depth = down(3);
  return depth != 3;
}
EOF
xcc -g -target=XS1-RV32 move.c
debug 'tbreak 5' c next bt step reverse-finish nexti
same "$(stops)" '0 down:5 0 down:6 0 leaf:2 0 down:6 0 down:6'
same "$(grep -o '^#[0-9]* *[a-z]*' out | xargs)" '#0 down #1 main'
grep -Eq 'jal +ra, .* <leaf>$' out
debug 'tbreak down' c 'tbreak down' c finish
has out 'Returned 2'

# The XS1 code here ends within a statement, which must not hide the statements of the RV32 code after it.
cat >last.c <<'EOF'
#include <migrate.h>
int inner(int k) {
  int status = migrate(ISA_RV32);
  return k + status;
}
int main(void) {
  int sum = inner(1);
  return 0;
}
EOF
xcc -g -target=XS1-RV32 last.c
debug 'break 4' c
same "$(stops)" '0 inner:4'
debug 'break inner' c next next
same "$(stops)" '0 inner:3 0 inner:4 0 main:8'

# `next` also follows a move back to XS1, and does not stop in the runtime, whose own stack lies higher.
cat >back.c <<'EOF'
#include <migrate.h>
int main(void) {
  migrate(ISA_RV32);
  migrate(ISA_XS1);
  return 0;
}
EOF
xcc -g -target=XS1-RV32 back.c
debug start next next
same "$(stops)" '0 main:3 0 main:4 0 main:5'

# On demand, each return goes through the runtime, which rewrites the caller's frame at a new address.
cat >trip.c <<'EOF'
#include <migrate.h>
int trip(int k) {
  migrate(ISA_RV32);
  migrate(ISA_XS1);
  return k;
}
int main(void) {
  int sum = trip(1);
  sum += trip(2);
  return sum != 3;
}
EOF
xcc -g -target=XS1-RV32 -fmigrate=on-demand trip.c
debug start next next
same "$(stops)" '0 main:8 0 main:9 0 main:10'
debug 'tbreak 4' c finish
[[ $(stops) == '0 trip:4 0 main:'[89] ]]
has out 'Returned 1'

# XC has a part of `main` for each tile.
cat >tiles.xc <<'EOF'
#include <platform.h>
void work(void) {}
int main(void) {
  par { on tile[1]: work(); }
  return 0;
}
EOF
xcc -g -target=XC-1A tiles.xc
debug start 'break work' c bt
has out 'main () at tiles.xc'
lacks out _start

# A breakpoint is in each version of a function, and stops once in one that has two entries.
cat >scale.xc <<'EOF'
int scale(int *x, static const int n) {
  return *x * n;
}
EOF
xcc -g scale.xc -x xc - <<<'int scale(int *x, static const int n); int main(void) { int x = 1; return scale(&x, 3) + scale(&x, -3); }'
debug 'break scale' c 'print n' c 'print n' bt
same "$(stops)" '0 scale:2 0 scale:2'
same "$(grep '^n = ' out | xargs)" 'n = 3 n = -3'
lacks out __version

# A reference, and a task's variable in a case that its client runs, are shown as their values.
cat >task.xc <<'EOF'
interface I { void add(int x); };
void bump(int &n, int &?none) {
  n++;
}
[[distributable]] void serve(server interface I i) {
  int total = 40;
  while (1) select { case i.add(int x): total += x; bump(total, null); break; }
}
int main(void) { interface I i; par { serve(i); i.add(2); } return 0; }
EOF
xcc -g task.xc
debug 'break 3' c bt 'set n = 50' up 'print total'
has out 'bump (n=42, none=0x0)'
has out 'total = 50'
lacks out __

# A line that begins with an inlined call stops before the call, and so does one that has no other code.
cat >inline.c <<'EOF'
volatile int count, sum;
static inline int bump(void) { return ++count; }
int main(void) {
  sum = 5;
  sum = bump() * 3;
  bump();
  return 0;
}
EOF
xcc -O2 -g inline.c
debug 'break 5' 'break 6' c 'print count' c 'print count'
same "$(stops)" '0 main:5 0 main:6'
same "$(grep '^count = ' out | xargs)" 'count = 0 count = 1'

# On RV32, sp points at the last word in use.
xcc -g -target=XS1-RV32 move.c
debug 'break leaf' c 'info stacks' "print/x \$sp"
read -r top words < <(sed -nE "s/^(0x[0-9a-f]+) .*'RV32 half': ([0-9]+) of .*/\1 \2/p" out)
same "$words" $(((top - $(sed -n 's/^.sp = //p' out)) / 4 + 1))
