#!/usr/bin/env bash
# The versions of a function for its `static const` arguments, within one file.
source "$(dirname "$0")/common.sh"

passes <<'EOF'
int ring(static const int n);
int twice(static const int n) { const int both = 2 * n; return ring(both); }
int trace(int square[n][n], static const int n, int *scale) {
  int total = 0;
  for (int i = 0; i < n; i++) total += square[i][i] * *scale;
  return total;
}
int grid(static const int rows, static const int columns) { char cells[rows][columns]; return sizeof cells + sizeof cells[0]; }
int main(void) {
  CHECK(ring(3) == 3 && twice(1) == 2 && twice(2) == 4);
  int small[2][2] = {{1, 2}, {3, 4}}, large[3][3] = {{1}, {0, 2}, {0, 0, 3}}, one = 1;
  CHECK(trace(small, 2, &one) == 5 && trace(large, 3, &one) == 6);
  par (int rows = 1; rows < 3; rows++) CHECK(grid(rows, 5) == 5 * rows + 5);
  return 0;
}
int ring(static const int n) {
  chan c[n + 1];
  int count;
  par {
    { c[0] <: 0; c[n] :> count; }
    par (int i = 0; i < n; i++) { { c[i] :> int x; c[i + 1] <: x + 1; } }
  }
  return count;
}
EOF

passes <<'EOF'
interface I { int id(void); };
[[distributable]] void ids(server interface I i[n], static const int n) {
  int seen[2][n];
  while (1) select { case i[int k].id() -> int r: r = seen[1][k] = k; break; }
}
void ask(static const int n) {
  interface I i[n];
  par { ids(i, n); par (int k = 0; k < n; k++) CHECK(i[k].id() == k); }
}
int main(void) { ask(2); ask(4); return 0; }
EOF

# A version behaves as the general form would: calls share a static variable, a label is defined once, code that
# never runs may make no sense for the value, and a recursion ends.
passes <<'EOF'
int count(static const int step) { static int total; return total += step; }
[[noinline]] int labelled(static const int n) { asm volatile("here: nop"); return n; }
int lengths(static const int n) { if (n > 0) { int a[n]; return sizeof a; } return 30; }
int odd(static const int n);
int even(static const int n) { return n == 0 ? 1 : odd(n - 1); }
int odd(static const int n) { return n == 0 ? 0 : even(n - 1); }
#pragma stackfunction 1000
int deep(void) { return even(41); }
interface I { int get(void); };
extends client interface I : { int scaled(client interface I self, static const int n) { chan c[n]; return n * self.get(); } }
select take(chanend c, int &x, static const int n) { case c :> x: x *= n; break; }
int main(void) {
  CHECK(count(1) == 1 && count(2) == 3 && count(1) == 4 && labelled(1) + labelled(2) == 3);
  CHECK(lengths(3) == 12 && lengths(-1) == 30 && !deep());
  interface I i;
  chan c;
  int x;
  par {
    { select { case i.get() -> int r: r = 7; break; } select { case take(c, x, -2); } }
    c <: i.scaled(3);
  }
  CHECK(x == -42);
  return 0;
}
EOF

# Each thread of a replicated par has its own version, and the parameter serves wherever a constant does.
passes <<'EOF'
int bytes(static const int n) { char a[2][n]; return sizeof a; }
int negated(static const int n) { return bytes(-n); }
int measured(static const int n) { int a[n]; const int size = sizeof a; return bytes(size); }
int counter(static const int n) { static int next = n; return next++; }
int loaded(static const int n) { int x; asm("ldc %0, %1" : "=r"(x) : "n"(n)); return x; }
void pair(int a[], static const int n) { par { a[n] = 1; a[n + 1] = 2; } }
interface I { int id(void); };
[[distributable]] void name(server interface I i, static const int n) {
  char a[2][n];
  while (1) select { case i.id() -> int r: r = sizeof a[0]; break; }
}
void all(static const int n) {
  interface I i[3];
  par (int k = 0; k < 3; k++) { name(i[k], k + n); CHECK(i[k].id() == k + n); }
}
int main(void) {
  par (int i = 0; i < 3; i++) if (i > 0) CHECK(bytes(2 * i - 1) == 4 * i - 2);
  int a[3];
  pair(a, 1);
  all(5);
  CHECK(negated(-2) == 4 && measured(3) == 24 && loaded(9) == 9 && a[1] == 1 && a[2] == 2);
  CHECK(counter(5) == 5 && counter(7) == 7 && counter(5) == 6);
  return 0;
}
EOF

refused "in 'f', for a call with n = 2" <<<'void f(static const int n) { chan c[1 - n]; } void g(void) { f(1); f(2); }'
refused "the length of a row must be a constant or a 'static const' parameter" <<<'void f(int a[2][n], int n);'
refused 'must be a constant' <<<'void f(static const int n, int x) { chan c[n + x]; }'
refused 'must be a constant' <<<'void f(static const int n) { chan c[n]; } void g(chanend c[2]) { select { case c[int i] :> int: f(i); break; } }'
refused "'total' is written" <<<'int total; void f(static const int n) { chan c[n]; total = n; } void g(void) { par (int i = 1; i < 3; i++) f(i); }'
refused "'a' is written" <<<'void f(int a[], static const int n) { par { a[n] = 0; a[1] = 0; } } void g(void) { int a[2]; f(a, 1); }'
refused 'nested too deeply' <<<'void f(static const int n) { chan c[n]; f(n + 1); } void g(void) { f(1); }'
