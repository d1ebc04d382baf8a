#!/usr/bin/env bash
# Threads, timers, channel ends and memory: counting them, refusing too many, and the report and the map.
source "$(dirname "$0")/../../support/common.sh"

cat >use.c <<'END'
#include <xcore/channel.h>
#include <xcore/hwtimer.h>
#include <xcore/parallel.h>
char buffer[BYTES];
void tick(void* p) {
  hwtimer_t a = hwtimer_alloc(), b = hwtimer_alloc();
  hwtimer_free(a), hwtimer_free(b);
}
void talk(void* p) { chan_free(chan_alloc()); }
void three(void* p) { PAR_FUNCS(PFUNC(tick, p), PFUNC(tick, p), PFUNC(talk, p)); }
int main(void) {
  __asm__("" : : "r"(buffer));
  three(0);
  PAR_FUNCS(PFUNC(three, 0), PFUNC(three, 0), JOBS);
}
END
used() { awk -v name="$1" '$1 == name { print $5 + 0 }' report; }

for level in -O0 -O2; do
  xcc $level use.c -DBYTES=100 '-DJOBS=PFUNC(talk, 0)' -report -Xmapper --map -Xmapper map >report
  has report 'Constraint check for tile[0]:
  Cores available:            8,   used:          7 .  OKAY'
  same "$(used Cores) $(used Timers) $(used Chanends)" '7 8 6'
  has report 'Constraints checks PASSED.'
  has report 'three, started at use.c:14'
  grep -qE '^    three [0-9]+( > t|$)' report
  xsim a.xe
done

# The map covers all of RAM, and agrees with the report and the symbol table.
read -r stack code data < <(grep -F '(Stack:' report | tr -c '0-9\n' ' ')
same $((stack + code + data)) "$(used Memory)"
same "$(awk '$3 == "heap" { print $2 }' map)" $((65536 - $(used Memory)))
xobjdump --split a.xe >/dev/null
same "$(awk '$3 == "buffer" { print $1, $2 }' map)" "$(llvm-nm image*.elf | awk '$3 == "buffer" { print "0x" $1 }') 100"

# What the executable records is what its instructions say.
xobjdump --resources a.xe >table
grep -qE '^ *([0-9]+)/\1 +\1 +3/3 +4/4 +2/2  three$' table

rm a.xe
fails xcc -O2 use.c -DBYTES=1 '-DJOBS=PFUNC(three, 0)' -report
has out 'used:          9 .  FAILED'
has err 'the program needs 9 threads, and tile[0] has 8'
has err '3 in three, started by main at use.c:14'
has err 'the program needs 12 timers, and tile[0] has 10'
has err '2 in tick, started by three at use.c:10'
[[ ! -e a.xe ]]
xcc -O2 use.c -DBYTES=1 '-DJOBS=PFUNC(three, 0)' -Wl,--no-resource-check

printf '%s\n' '.globl main' 'main: .rept 33; getr r0, 2; .endr; retsp 0' >ends.s
fails xcc ends.s
has err 'needs 33 channel ends'
has err 'in main at ends.s:2'

# An allocation is taken to succeed, so the way out after a failed one loses nothing. A loop or a recursion that
# keeps what it takes has no certain count.
cat >paths.c <<'END'
#include <xcore/channel.h>
#include <xcore/hwtimer.h>
#define APART __attribute__((noinline))
volatile int n = 3;
volatile resource_t kept;
APART int timed(void) { hwtimer_t t = hwtimer_alloc(); if (!t) return -1; n++; hwtimer_free(t); return 0; }
APART void linked(void) { channel_t c = chan_alloc(); if (c.end_a == 0) return; n++; chan_free(c); }
APART hwtimer_t make(void) { return hwtimer_alloc(); }
APART void made(void) { hwtimer_t t = make(); if (!t) return; n++; hwtimer_free(t); }
APART void either(void) { if (n) kept = hwtimer_alloc(), kept = hwtimer_alloc(); else kept = chanend_alloc(); }
APART void rarely(void) { if (__builtin_expect(n, 0)) kept = hwtimer_alloc(); kept = hwtimer_alloc(); }
APART void swapped(void) { hwtimer_t t = hwtimer_alloc(); kept = chanend_alloc(); hwtimer_free(t); }
APART void nested(int k) { hwtimer_t t = hwtimer_alloc(); if (k) nested(k - 1); hwtimer_free(t); }
int main(void) { BODY }
END
while IFS='|' read -r body counts; do
  for level in -O0 -O2; do
    xcc $level paths.c "-DBODY=$body" -report >report
    same "$body $(awk '/^  (Timers|Chanends)/ { sub(/\.$/, "", $5); print $5 }' report | xargs)" "$body $counts"
  done
done <<'END'
timed(); timed(); linked(); linked(); made(); made();|1 2
while (n--) timed(), linked();|1 2
either(); kept = chanend_alloc();|2 2
rarely();|2 0
swapped(); swapped();|1 2
nested(n);|1+ 0
while (n--) kept = chanend_alloc();|0 1+
END
has report 'PASSED WITH CAVEATS'
has report 'keeps the channel ends that main takes at'

# Each constructor runs once, and what it takes is still held in main.
echo 'timer a, b; int main(void) { timer c; int t; a :> t; b :> t; c :> t; return 0; }' >global.xc
xcc global.xc -report >report
has report 'Timers available:          10,   used:          3 .  OKAY'

# A figure that the source sets is believed.
printf '%s\n' '.globl main' 'main: retsp 0' '.linkset main.maxcores, 9' >declared.s
fails xcc declared.s
has err 'main.maxthreads is set to 9 at declared.s:3'

# Memory is full to the byte, stack included.
xcc -O2 use.c -DBYTES=1000 '-DJOBS=PFUNC(talk, 0)' -report >report
most=$((1000 + (65536 - $(used Memory)) / 8 * 8))
xcc -O2 use.c -DBYTES=$((most - 16)) '-DJOBS=PFUNC(talk, 0)'
for bytes in $((most + 8)) 1000000; do
  fails xcc -O2 use.c -DBYTES=$bytes '-DJOBS=PFUNC(talk, 0)'
  has err 'bytes, and tile[0] has 65536'
  has err "$bytes  buffer in use.c"
done

# A static function that is dropped leaves its record behind, which is not that of another with the same name.
printf '%s\n' '.set helper.nstackwords, 77' '.cc_top helper.function, helper' 'helper: retsp 0' \
  '.cc_bottom helper.function' >dropped.s
printf '%s\n' '.globl main' '.type helper, @function' 'main: bu helper' 'helper: entsp 3; retsp 3' >kept.s
xcc dropped.s kept.s
xobjdump --resources a.xe | grep ' helper$' >table
has table '/3 '
lacks table 77

# The last of many selects is the only one to wait with two timers held, and its case takes a third.
{
  echo '.globl main; .type main, @function; main:'
  for n in {1..20}; do echo "ldap r11, .Lcase$n; setv res[r0], r11; waiteu; .Lcase$n:"; done
  echo 'getr r1, 1; getr r2, 1; ldap r11, .Llast; setv res[r1], r11; waiteu'
  echo '.Llast: getr r3, 1; freer res[r3]; freer res[r2]; freer res[r1]; retsp 0; .size main, . - main'
} >selects.s
xcc selects.s -report >report
has report 'Timers available:          10,   used:          3'

# A select leads only to its own cases, so what is taken between two of them is not in a loop.
cat >selects.s <<'END'
.macro select label
  clre; ldap r11, \label; setv res[r0], r11; eeu res[r0]; waiteu
.endm
.globl main
.type main, @function
main:
  select first
first:
  getr r1, 1
.ifdef KEEPS_VECTOR
  clre; ldap r11, second; setv res[r1], r11; eeu res[r1]; eeu res[r0]; waiteu
.else
  select second
.endif
second:
  freer res[r1]
  retsp 0
.size main, . - main
END
xcc selects.s -report >report
has report 'Timers available:          10,   used:          1 .  OKAY'
# Here r0 still has its first vector, so there is such a loop.
sed -i '1i .set KEEPS_VECTOR, 1' selects.s
xcc selects.s -report >report
has report 'Timers available:          10,   used:          1+.  MAYBE'
