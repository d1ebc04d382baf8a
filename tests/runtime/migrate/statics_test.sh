#!/usr/bin/env bash
# A program's files become one module, and each keeps its own statics, with their pragmas and assembly.
source "$(dirname "$0")/common.sh"

for n in 1 2; do
  cat >part$n.c <<END
#include <migrate.h>
#define APART __attribute__((noinline))
static volatile int base = ${n}00, id = $n;

#pragma stackfunction ${n}000
APART static int descend(int depth) {
  volatile int kept = depth;
  if (depth == 0) return MOVE, base;
  return descend(depth - 1) + kept;
}
APART static int by_name(void) {
  int value;
  __asm__("get r11, id\n ldw %0, dp[base]" : "=r"(value) : : "r11");
  return value + id;
}
static int (*volatile action)(void) = by_name;
int part$n(int depth) { return descend(depth) + action(); }
END
done
cat >main.c <<'END'
#include <stdio.h>
#include <xcore/parallel.h>
int part1(int), part2(int), base = 7, results[2];
DECLARE_JOB(first, (void));
DECLARE_JOB(second, (void));
void first(void) { results[0] = part1(300); }
void second(void) { results[1] = part2(800); }
int main(void) {
  PAR_JOBS(PJOB(first, ()), PJOB(second, ()));
  printf("%d %d %d\n", results[0], results[1], base);
}
END
expected="$((300 * 301 / 2 + 201)) $((800 * 801 / 2 + 402)) 7"

xcc -O1 -DMOVE=0 ./part1.c ./part2.c main.c -report >report
has report "1000 (declared at ./part1.c:5)"
has report "2000 (declared at ./part2.c:5)"
same "$(xsim a.xe)" "$expected"

xcc -O1 -DMOVE='migrate(ISA_RV32)' part1.c part2.c main.c
same "$(xsim a.xe)" "$expected"
xobjdump --migration a.xe >sites
has sites "descend (part2.c:"

echo 'int base = 8;' >again.c
fails xcc -DMOVE=0 part1.c part2.c main.c again.c
has err "'base' is defined twice: in main.c and in again.c"
