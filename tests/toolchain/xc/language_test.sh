#!/usr/bin/env bash
# XC's sequential part: what it shares with C, and references, arrays, several results and the rest.
source "$(dirname "$0")/common.sh"

# The same text is C, so clang says what it should print.
cat >shared.h <<'EOF'
#include <print.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
typedef struct { char c; long long wide; short s; unsigned a : 3, : 2, b : 9; int n : 4; } Mixed;
struct __attribute__((packed)) Packed { char c; int i; };
#pragma pack(push, 2)
struct Two { char c; int i; };
#pragma pack(pop)
struct Node { struct Node *next; union { int i; unsigned char bytes[4]; }; };
enum Colour { red, green = 5, blue };
static const int table[2][3] = {1, 2, 3, {4, [2] = 6}};
static const char *const words[] = {"one", "tw\x6f" "\n"};
int counter = sizeof table / sizeof table[0][0];
static int sum(int count, ...) {
  va_list list;
  int total = 0;
  va_start(list, count);
  while (count--) total += va_arg(list, int);
  va_end(list);
  return total;
}
static int twice(int x) { return 2 * x; }
static int next(void) { static int calls = 10; return calls++; }
int main(void) {
  Mixed m = {1, -2, 3, 7, 300, -3};
  struct Node last = {0, {0x01020304}}, first = {.next = &last};
  int (*function)(int) = twice;
  char text[8];
  printintln(sizeof m * 10000 + offsetof(Mixed, s) * 100 + sizeof(struct Packed) * 10 + sizeof(struct Two));
  printllongln(m.wide * m.b - m.n + m.a);
  printintln(first.next->bytes[1] + blue + table[1][2] + table[1][1] + counter);
  printstr(words[1]);
  printintln(sum(3, 1, 2, 3) + function(4) + next() * next());
  printintln(-7 / 2 + -7 % 2 + (-8 >> 1) + (1u - 2 > 0) + - -1 + (signed char)200 + (int)(2.5f * 3));
  printhexln(0x80000000 >> 4 | 0b101 | '\377' << 8);
  strcpy(text, "abc");
  for (int i = 0; text[i]; i++) {
    switch (text[i]) {
      case 'a': continue;
      case 'b':
      case -1: printchar('B'); break;
      default: goto done;
    }
  }
done:
  do printchar('.'); while (--counter > 3);
  return 0;
}
EOF
xcc -w -x c shared.h
prints "$(xsim a.xe)" <<<'#include "shared.h"'

passes <<'EOF'
void swap(int &a, int &b) { int t = a; a = b; b = t; }
int read(const int &x) { return x; }
int or_else(int &?x, int (&?list)[], chanend ?c) { return isnull(x) ? isnull(list) ? -isnull(c) : list[1] : x; }
{int, char, unsigned} three(int x) { return {x, x, -1}; }
{int, char, unsigned} passed_on(int x) { return three(x + 1); }
struct Pair { int a, b; };
{long long, struct Pair, float} wide(void) { struct Pair p = {1, 2}; return {1ll << 40, p, 0.5}; }
int length(int list[]) { return sizeof list / sizeof list[0]; }
int inner(const unsigned char bytes[]);
int inner(char bytes[]) { return length((bytes, int[])); }
int corner(int n, int grid[n][2]) { return grid[n - 1][1]; }
int main(void) {
  int a = 1, b = 2, list[3] = {3, 4, 5}, grid[2][2] = {{1, 2}, {3, 4}};
  int &alias = list[2];
  unsigned word = 0x11223344;
  char bytes[9] = {1, 0, 0, 0, 2};
  swap(a, alias);
  CHECK(a == 5 && list[2] == 1 && read(a + 1) == 6 && read(bytes[4]) == 2);
  CHECK(or_else(b, null, null) == 2 && or_else(null, list, null) == 4 && or_else(null, null, null) == -1);
  {a, b, void} = passed_on(256);
  CHECK(a == 257 && b == 1);
  long long big; struct Pair p; float half;
  {big, p, half} = wide();
  CHECK(big == 1ll << 40 && p.b == 2 && half == 0.5);
  CHECK(length(list) == 3 && length(grid[1]) == 2 && inner(bytes) == 2 && corner(2, grid) == 4);
  (word, char[])[3] = 0x55;
  CHECK(word == 0x55223344 && (bytes, int[])[1] == 2 && (1.0f, unsigned) == 0x3f800000);
  asm("add %0, %1, %2" : "=r"(a) : "r"(b), "r"(41));
  CHECK(a == 42);
  switch (a) {
#pragma fallthrough
    case 42: b = 10;
    case 0: b--;
#pragma fallthrough
    case 1: b += 2; break;
  }
  CHECK(b == 11);
#pragma loop unroll
  for (int i = 0; i < 3; i++) {
#pragma xta endpoint "here"
    b += list[i];
  }
  CHECK(b == 19);
  a = 0x7fffffff;
  CHECK(a + 1 < a);
  return 0;
}
EOF

# Run-time checks name their place.
traps 'a.xc:1:41: error: out of bounds array access' <<'EOF'
int get(int list[], int i) { return list[i]; }
int main(void) { int list[3] = {0}; return get(list, 2) + get(list, 3); }
EOF
has err 'ECALL'
has err 'a.xc:1'
traps 'out of bounds' <<<'int i = -1, grid[2][2]; int main(void) { return grid[1][i++]; }'
traps 'out of bounds' <<<'int n = 4; int main(void) { int word = 0; return (word, char[])[n]; }'
traps "'x' is null" <<<'int f(int &?x) { return x; } int main(void) { return f(null); }'
traps 'too short' <<<'void g(int a[n], int n) {} int main(void) { int a[3], n = 3; g(a, n++); g(a, n + 0); return 0; }'
traps 'too short' <<<'void g(int a[4]) {} void f(int a[]) { g(a); } int main(void) { int a[3]; f(a); return 0; }'
passes <<'EOF'
#pragma unsafe arrays
int get(int row[], int i) { return row[i]; }
int main(void) { int grid[2][2] = {{1, 2}, {3, 4}}; CHECK(get(grid[0], 2) == 3); return 0; }
EOF

# The ABI: a reference is a pointer, bounds follow the arguments, and results come in r0 and up.
cat >other.c <<'EOF'
#include <xccompat.h>
int shared[3] = {7, 8, 9};
int last(int list[], int scale, unsigned bound);
int from_c(REFERENCE_PARAM(int, x), int list[], unsigned bound) { return ++*x + last(list, 10, bound); }
EOF
cat >other.S <<'EOF'
    .globl divide
divide:
    divu r2, r0, r1
    remu r1, r0, r1
    mov r0, r2
    retsp 0
EOF
xcc_options=(other.c other.S)
passes <<'EOF'
extern int shared[];
{unsigned, unsigned} divide(unsigned, unsigned);
int from_c(int &x, int list[]);
int last(int list[], int scale) { return scale * list[sizeof list / 4 - 1]; }
int main(void) {
  int x = 1, quotient, remainder;
  {quotient, remainder} = divide(17, 5);
  CHECK(quotient == 3 && remainder == 2 && from_c(x, shared) == 92 && x == 2);
  return 0;
}
EOF
traps 'out of bounds' <<<'extern int shared[]; int i = 3; int last() { return 0; } int main(void) { return shared[i]; }'
xcc_options=()

# A program may have names that our headers use and XMOS's did not, and a main with no result.
passes <<'EOF'
#include <math.h>
#include <string.h>
#include <stdio.h>
#include <xccompat.h>
typedef enum { rewind = 2 } mode_t;
int index = 1, log = rewind;
int random(int x) { return x; }
void main(void) { CHECK(random(index) + log == 3); }
EOF

xsim_options=(--args)
passes <<<'int main(unsigned argc, char *argv[]) { CHECK(argv[argc - 1][0] == 0x61 && !argv[argc]); return 0; }'
xsim_options=()

# A file from Windows, in a folder with a space in its name.
mkdir 'my work'
printf '\xef\xbb\xbf#define N \\\r\n 3\r\nint a[N], i = N;\r\nint main(void) {\r\n  return a[i];\r\n}\r\n' >'my work/a b.xc'
xcc 'my work/a b.xc'
fails xsim a.xe
has err 'my work/a b.xc:5:11: error: out of bounds'

# An attribute sets a function's issue mode, whatever the options say. A bundle in `asm` needs none.
cat >a.xc <<'EOF'
[[dual_issue]] int dual(int k) { return k + 1; }
[[single_issue]] int single(int k) { return k + 1; }
EOF
for flag in -O0 -mdual-issue -mno-dual-issue; do
  xcc -O2 "$flag" -march=xs2a -S a.xc
  same "$(grep -A1 'issue_mode dual' a.s | grep -o '[a-z]*.function')" dual.function
done
xcc_options=(-march=xs2a)
passes <<'EOF'
int f(int a) { int x, y; asm("{add %0, %2, 1; add %1, %2, 2}" : "=r"(x), "=r"(y) : "r"(a)); return x * y; }
int main(void) { CHECK(f(2) == 12); return 0; }
EOF
