#!/usr/bin/env bash
# An interrupt handler that stays on its thread's stack is part of that thread's bound.
source "$(dirname "$0")/../../support/common.sh"

cat >handler.S <<'END'
.globl arm, handler
arm:     mov r11, r1
         setv res[r0], r11
         setc res[r0], 0xa
         eeu res[r0]
         setsr 2
         retsp 0
.set arm.nstackwords, 0

handler: extsp 4
         stw lr, sp[1]
         stw r0, sp[2]
         stw r11, sp[3]
         get r11, ed
         zext r11, 16
         edu res[r11]
         bl work
         ldw r11, sp[3]
         ldw r0, sp[2]
         ldw lr, sp[1]
         ldaw sp, sp[4]
         kret
work:    entsp 30
#ifdef RECURSIVE
         bl work
#endif
         retsp 30

.globl deep
deep:    entsp 50
         ldc r0, 500
1:       sub r0, r0, 1
         bt r0, 1b
         retsp 50
END
cat >main.c <<'END'
#include <xcore/hwtimer.h>
#include <xcore/parallel.h>
void arm(hwtimer_t, void (*)(void)), handler(void), deep(void);
void calm(void* p) { deep(); }
void busy(void* p) {
  hwtimer_t t = hwtimer_alloc();
  hwtimer_set_trigger_time(t, hwtimer_get_time(t) + 300);
  arm(t, handler);
  deep();
}
int main(void) { PAR_FUNCS(PFUNC(calm, 0), PFUNC(busy, 0), PFUNC(calm, 0)); }
END
for level in -O0 -O2; do
  xcc $level main.c handler.S -report >report
  has report '> deep 50, interrupted by handler 4 > work 30'
  xsim --stack-report --json run.json a.xe >out
  same "$(jq -c '[.stacks[] | select(.thread > 0) | .reserved_words - .peak_words]' run.json)" '[0,0]'
done

fails xcc main.c handler.S -DRECURSIVE
has err 'busy enables interrupts, and the handler handler would run on its stack'
has err 'work calls work'

# After `kentsp` a handler costs the thread nothing.
sed -i 's/extsp 4/kentsp 4/; s/ldaw sp, sp\[4\]/krestsp 4/' handler.S
xcc -O2 main.c handler.S -DRECURSIVE -report >report
lacks report interrupted

# Code in dual issue need not begin with `dualentsp`, and its branches count words. This handler also leaves by an
# address that it puts together. Nor may the mode that file-scope assembly ends in affect the C that follows.
cat >dual.c <<'END'
__asm__(".issue_mode single; .align 4; work: entsp 30; retsp 30\n"
        ".issue_mode dual; .align 128; on_trap: bu go_on; .rept 8; nop; .endr\n"
        "go_on: bl work; ldc r11, 8; shl r11, r11, 16; ldc r0, 0x80; or r11, r11, r0; bau r11");
volatile int rounds = 3;
int main(void) {
  __asm__ volatile("ldap r11, on_trap; set kep, r11" : : : "r11");
  int sum = 0;
  for (int i = 0; i < rounds; ++i) sum += i;
  return sum - 3;
}
END
xcc -O0 -march=xs3a dual.c -o dual.xe
xsim dual.xe
words=$(xobjdump -t dual.xe | awk '$NF == "main.nstackwords" { print $1 }')
((words > 30 && words < 40)) || die "main has $words words"
