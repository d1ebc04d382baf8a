// Linked to any program, this interrupts its first thread every 100 microseconds, as an operating system's tick would.
#include <xs1.h>

#define PERIOD 10000

    .section .ctors, "aw", @progbits
    .align 4
    .word start_ticks

    .text
    .align 4
start_ticks:
    getr r0, XS1_RES_TYPE_TIMER
    in r1, res[r0]
    setd res[r0], r1
    setc res[r0], XS1_SETC_COND_AFTER
    setc res[r0], XS1_SETC_IE_MODE_INTERRUPT
    stw r0, dp[timer]
    ldap r11, tick
    setv res[r0], r11
    eeu res[r0]
    setsr XS1_SR_IEBLE_MASK
    retsp 0

tick:
    stw r0, dp[saved]
    stw r1, dp[saved + 4]
    stw r2, dp[saved + 8]
    ldw r0, dp[timer]
    getd r1, res[r0]
    ldc r2, PERIOD
    add r1, r1, r2
    setd res[r0], r1
    ldw r0, dp[saved]
    ldw r1, dp[saved + 4]
    ldw r2, dp[saved + 8]
    kret

    .section .dp.bss, "awd", @nobits
    .align 4
timer:
    .space 4
saved:
    .space 12
