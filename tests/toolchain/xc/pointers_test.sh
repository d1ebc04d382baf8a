#!/usr/bin/env bash
# Safe pointers: their bounds, and the ownership of movable ones.
source "$(dirname "$0")/common.sh"

passes <<'EOF'
#include <string.h>
struct Box { int *movable inside; };
int table[3] = {1, 2, 3};
unsafe { int *unsafe anywhere = table; }
int total(const int *first, const int *end) { int sum = 0; while (first < end) sum += *first++; return sum; }
int last(int a[]) { return a[sizeof a / sizeof(int) - 1]; }
int *movable twice(int *movable p) { p[1] *= 2; return move(p); }
int main(void) {
  int a[4] = {1, 2, 3, 4};
  int *alias p = &a[2];
  CHECK(p[-2] == 1 && total(a, a + 4) == 10 && last(p - 1) == 4);
  p = table;
  CHECK(*(p + 2) == 3);
  unsafe { CHECK(anywhere[1] == 2); }
  int *movable owner = a;
  struct Box box;
  CHECK(box.inside == null);
  box.inside = twice(move(owner));
  CHECK(owner == null && box.inside[1] == 4);
  owner = move(box.inside);
  return 0;
}
EOF

outside='out of bounds pointer access'
traps "$outside" <<<'int main(void) { int a[2]; int *p = a; p += 2; *p = 0; return 0; }'
traps "$outside" <<<'int main(void) { int x, y[9]; int *p = y; p = &x; return p[-1]; }'
traps "$outside" <<<'int main(void) { char a[6]; int *p = (int *)a; return p[1]; }'
traps "$outside" <<<'int g[1]; int main(void) { int *movable p = g; int *movable q = move(p); return *p; }'
traps 'out of bounds array access' <<<'void f(int a[]) { a[1] = 0; } int main(void) { int a[2]; int *p = a + 1; f(p); return 0; }'
traps "$outside" <<'EOF'
interface I { void f(char *p); };
int main(void) { interface I i; par { { char a[3]; i.f(a); } select { case i.f(char *p): p[3] = 0; break; } } return 0; }
EOF
traps "'p' was moved away, and has not come back" <<'EOF'
int *movable kept;
void lend(void) { int x; int *movable p = &x; kept = move(p); }
int main(void) { lend(); return 0; }
EOF

# Bounds go with a pointer into another file of XC. C can still call that function, and be called.
echo 'int at(int *p, int k) { return p[k]; }' >at.xc
echo 'int at(int *, int); int through_c(int *p, int k) { return at(p, k); }' >c.c
xcc_options=(at.xc c.c)
passes <<<'int through_c(int *p, int k); int main(void) { int a[2] = {4, 5}; CHECK(through_c(a, 1) == 5); return 0; }'
traps "at.xc:1:33: error: $outside" <<<'int at(int *p, int k); int main(void) { int a[2]; return at(a, 2); }'
xcc_options=()

# The debugger finds the function by its name, though calls from XC go to its second entry.
xcc -g a.xc at.xc
xsim --debug a.xe <<<$'break at\ncontinue' >out
has out 'at (at.xc:1)'

# A port that is made buffered shifts out a word by itself, where it would have driven only the low bit.
xsim_options=(--plugin LoopbackPort.dll '-port tile[0] XS1_PORT_1A 1 0 -port tile[0] XS1_PORT_1B 1 0')
passes <<'EOF'
out port p = XS1_PORT_1A;
in port q = XS1_PORT_1B;
int main(void) {
  out port *movable plain = &p;
  out buffered port:32 *movable wide = reconfigure_port(move(plain), out buffered port:32);
  *wide <: 0x80000000;
  sync(*wide);
  delay_ticks(10);
  CHECK(peek(q) == 1);
  plain = reconfigure_port(move(wide), out port);
  *plain <: 0x80000000;
  delay_ticks(100);
  CHECK(peek(q) == 0);
  return 0;
}
EOF

refused "two owners; use 'move'" <<<'void f(int *movable p) { int *movable q = p; }'
refused "two owners; use 'move'" <<<'void g(int *movable p); void f(int *movable p) { g(p); }'
refused 'where a movable pointer is needed' <<<'void f(int *movable p, int *q) { p = q; }'
refused "'move' needs a movable pointer" <<<'void f(int *p) { move(p); }'
refused "'x' is passed twice" <<<'void g(int *a, int *b); void f(void) { int x; g(&x, &x); }'
refused "'p' is written in one thread" <<<'void g(int *movable p); void f(int *movable p) { par { g(move(p)); g(move(p)); } }'
refused "two owners; use 'move'" <<<'void f(int *movable p, int *movable q, int k) { int *movable r = k ? move(p) : q; }'
refused "two owners; use 'move'" <<<'void f(int *movable p) { int *movable q = p + 1; }'
refused 'where a movable pointer is needed' <<<'void f(int *alias p) { int *movable q = p; }'
refused 'holds a movable pointer, and cannot be copied' <<<'struct S { int *movable p; } a, b; void f(void) { a = b; }'
refused 'cannot go through a channel' <<<'void f(chanend c, int *movable p) { c <: p; }'
refused "'a' belongs to the movable pointer 'p'" <<<'void f(void) { int a[2]; int *movable p = &a[0]; a[1] = 0; }'
refused "'x', which is gone when the function returns" <<<'int *f(void) { int x; return &x; }'
passes <<'EOF'
void add(int *alias to, int *alias from) { *to += *from; }
int same(const int *a, const int *b) { return a == b; }
int main(void) {
  int a[2] = {1, 2};
  { int *movable p = a; p[sizeof(a) / sizeof(int) - 1] = 3; }
  add(a, a);
  CHECK(a[0] == 2 && a[1] == 3 && same(a, a));
  return 0;
}
EOF

# A movable pointer can take over from a restricted parameter, or from the C library.
passes <<'EOF'
#include <stdio.h>
int second(int *p) { int *movable own = p; return own[1]; }
int main(void) {
  int a[2] = {1, 2};
  FILE *movable file;
  CHECK(second(a) == 2 && (file = fopen("made", "w")) != NULL);
  return fclose(move(file));
}
EOF
xcc -c -x xc - -o a.o <<<'int *kept; int *alias f(void) { int x; kept = &x; return &x; }' 2>err
has err "warning: this points at 'x'"
has err "warning: 'kept' will still point at 'x' when that is gone"

# The library's functions on blocks of memory keep to the bounds too.
blocks() {
  printf '%s\n' '#include <string.h>' "void f(char a[], char *p, int n) { $1; }" \
    'int main(void) { char a[4], b[8]; f(a, b, 5); return 0; }'
}
for call in 'memcpy(a, p, n)' 'memmove(p, a, n)' 'memset(p + 4, 0, n)' 'CHECK(memcmp(&a[1], p, 4))' 'memset(a, 0, -n)'; do
  blocks "$call" | traps 'this has fewer bytes than the call asks for'
done
blocks 'memset(p + 3, 7, n++); memcpy(a, p + 4, --n - 1); memcpy(a + 4, NULL, 0); CHECK(a[3] == 7 && n == 5)' | passes

# NULL is as good as null, and either is zero.
passes <<'EOF'
#include <time.h>
extern "C" { int from_c(chanend c) { return isnull(c); } }
int nulls(int &?r, chanend ?c, int (&?a)[], int *p) { return isnull(r) + (c == null) + isnull(a) + (p == NULL); }
int main(void) {
  char zero = NULL;
  clock_t start = clock();
  CHECK(nulls(NULL, NULL, NULL, NULL) == 4 && from_c(null) && zero == null && (clock() - start) >= 0);
  return 0;
}
EOF
xcc -Wall -Werror -c -include stdio.h -x xc - -o a.o <<<'void f(void) { printf("%p", NULL); }'
refused "write 'isnull(r)'" <<<'int f(int &?r) { return r == null; }'
