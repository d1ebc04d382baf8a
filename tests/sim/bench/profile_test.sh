#!/usr/bin/env bash
# --gprof and --coverage count exactly, on every engine.
source "$(dirname "$0")/../../support/common.sh"

cat >main.c <<'EOF'
#include <xcore/parallel.h>
#include <xs1.h>
static volatile int sink;
int fib(int n) {
  if (n < 2)
    return n;
  return fib(n - 1) + fib(n - 2);
}
void loop(void* rounds) {
  for (int i = 0; i < (int)rounds; ++i) {
    if (i % 4 == 0)
      sink = 1;
    if (i < 0)
      sink = 2;
  }
  delay_microseconds(10);
}
int main(void) {
  PAR_FUNCS(PFUNC(loop, (void*)4000), PFUNC(loop, (void*)8000));
  return fib(15) != 610;
}
EOF
for chip in xs1b xs3a; do
  xcc -O0 -g -march=$chip main.c -o a.xe
  for engine in reference interpreter fast; do
    xsim --engine $engine --gprof --coverage $engine.info --json $engine.json a.xe
    cmp reference.info $engine.info
    cmp reference.json $engine.json
  done
  # fib(15) makes 2 fib(16) - 1 calls, of which fib(16) = 987 are leaves.
  for line in FNDA:1973,fib DA:6,987 DA:7,986 FNDA:2,loop DA:11,12000 DA:12,3000 DA:14,0 DA:16,2 DA:20,1; do
    grep -qx $line fast.info || die "no $line in"$'\n'"$(cat fast.info)"
  done
  same "$(jq '.functions[] | select(.name == "fib") | .calls' fast.json)" 1973
done

# Thread 0 lives from its first slot to the end, and each of its cycles is in one function.
xcc -O2 main.c -o a.xe
xsim --gprof --json run.json --trace-to trace --enable-fnop-tracing a.xe
first=$(head -n 1 trace | sed 's/.*@//')
same "$(jq '.cycles - ([.functions[] | select(.thread == 0) | .cycles] | add)' run.json)" "$first"

xcc -O0 main.c -o a.xe
xsim --gprof a.xe
xobjdump --split a.xe >/dev/null
xgprof -b image_n0c0.elf 'tile[0]_core0.gprof' >profile
grep -q '1+1972 *fib' profile || die "$(cat profile)"
[[ -f 'tile[0]_core1.gprof' ]]

# A call through a pointer counts, and so does a jump to another function, whether or not it has a condition.
cat >calls.S <<'EOF'
#define FUNCTION(name) .align 4; .globl name; .type name, @function; name
    .text
FUNCTION(main):
    entsp 1
    ldc r1, 3000
1:  ldap r11, choose
    bla r11
    sub r1, r1, 1
    bt r1, 1b
    ldc r0, 0
    retsp 1
FUNCTION(choose):
    ldc r2, 1000
    lss r2, r2, r1
    bt r2, high
    ldap r11, low
    bau r11
FUNCTION(high):
    bu low
FUNCTION(low):
    retsp 0
EOF
xcc calls.S -o a.xe
for engine in reference interpreter fast; do
  xsim --engine $engine --gprof --json run.json a.xe
  same "$(jq -r '.functions[] | select(.name | IN("choose", "high", "low")) | "\(.name) \(.calls)"' run.json | sort | xargs)" \
    'choose 3000 high 2000 low 3000'
done
