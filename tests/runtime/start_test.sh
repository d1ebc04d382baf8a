#!/usr/bin/env bash
# Start-up and ending: their order, the arguments, and the state that other threads inherit.
source "$(dirname "$0")/../support/common.sh"

cat >order.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
__attribute__((constructor)) static void plain(void) { puts("constructor"); }
__attribute__((constructor(300))) static void later(void) { puts("constructor 300"); }
__attribute__((constructor(200))) static void early(void) { puts("constructor 200"); }
__attribute__((destructor(200))) static void last(void) { puts("destructor 200"); }
__attribute__((destructor)) static void first(void) { puts("destructor"); }
static void handler(void) { puts("handler"); }
int main(int argc, char** argv) {
  atexit(handler);
  for (int i = 1; argv[i]; ++i) printf("[%s]\n", argv[i]);
  exit(argc);
}
EOF
gcc order.c -o host
xcc order.c
long=$(printf '%03000d' 1)
./host 'a b' '' "$long" >expected || same $? 4
fails xsim --max-cycles 10000000 --args a.xe 'a b' '' "$long"
diff expected out
fails xsim --max-cycles 10000000 --args a.xe "$(printf '%070000d' 1)"
has err 'arguments do not fit'

# A thread that is given only a pc finds its data, and its exceptions are reported.
cat >thread.S <<'EOF'
#include <xs1.h>
    .globl main
main:
    getr r0, XS1_RES_TYPE_SYNC
    getst r1, res[r0]
    ldap r11, child
    init t[r1]:pc, r11
    msync res[r0]
    mjoin res[r0]
    ldw r0, dp[result]
    retsp 0
child:
    ldw r0, cp[answer]
    stw r0, dp[result]
    ENDING
    ssync
    .section .cp.rodata, "ac", @progbits
    .align 4
answer: .word 42
    .section .dp.bss, "awd", @nobits
    .align 4
result: .space 4
EOF
xcc -DENDING= thread.S
xsim --max-cycles 100000 a.xe || status=$?
same "$status" 42
xcc -DENDING='ecallt r0' thread.S
fails xsim --max-cycles 100000 a.xe
has err 'Unhandled exception: ECALL'
xcc -DENDING='kcall 5' thread.S
fails xsim --max-cycles 100000 a.xe
has err 'Unhandled exception: KCALL'

# A program that uses neither the heap nor stdio has all four locks.
cat >locks.c <<'EOF'
#include <xcore/lock.h>
int main(void) { return !(lock_alloc() && lock_alloc() && lock_alloc() && lock_alloc()); }
EOF
xcc locks.c
xsim --max-cycles 100000 a.xe
