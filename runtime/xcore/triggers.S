// The instructions behind <xcore/triggerable.h> and <xcore/interrupt_wrappers.h>. As in select.S, all events
// share one vector, which returns to whoever asked to wait.
#include <xs1.h>
#include <xsim/function.h>

    .text
    function triggerable_setup_interrupt_callback, 0
    mov r11, r2
    setv res[r0], r11
    mov r11, r1
    setev res[r0], r11
    setc res[r0], XS1_SETC_IE_MODE_INTERRUPT
    retsp 0
    end triggerable_setup_interrupt_callback

    function __event_setup, 0
    ldap r11, .Levent
    setv res[r0], r11
    mov r11, r1
    setev res[r0], r11
    setc res[r0], XS1_SETC_IE_MODE_EVENT
    retsp 0
    .align 4
.Levent:
    get r11, ed
    mov r0, r11
    retsp 0
    end __event_setup

    function __event_wait, 0
    waiteu
    end __event_wait

    function __event_take, 0
    setsr XS1_SR_EEBLE_MASK
    clrsr XS1_SR_EEBLE_MASK
    ldc r0, 0
    retsp 0
    end __event_take

// Each thread's kernel stack. Its own ksp cannot say that it has none, as it keeps its value from the thread's last use.
    .section .dp.bss, "awd", @nobits
    .cc_top __kernel_stacks.data, __kernel_stacks
    .type __kernel_stacks, @object
    .size __kernel_stacks, 4 * XS1_NUM_THREADS
    .align 4
__kernel_stacks:
    .space 4 * XS1_NUM_THREADS
    .cc_bottom __kernel_stacks.data
    .text

// Takes the top of the new kernel stack, or null to mask interrupts, and gives the old one. It leaves r2 and r3 alone.
// Only krestsp writes ksp: it copies sp there, and loads sp from that address.
    function __swap_kernel_stack, 0
    get r11, id
    ldaw r1, dp[__kernel_stacks]
    ldaw r1, r1[r11]
    ldw r11, r1[0]
    stw r0, r1[0]
    bf r0, .Lnone
    ldaw r1, sp[0]
    stw r1, r0[0]
    set sp, r0
    krestsp 0
    mov r0, r11
    retsp 0
.Lnone:
    clrsr XS1_SR_IEBLE_MASK
    mov r0, r11
    retsp 0
    end __swap_kernel_stack

// The wrapper of an RTOS's kernel jumps here, with a frame of six words that keeps r4 and r5 in sp[1] and sp[2]. The
// kernel stack is the r4 words below that frame, and the function in r5 runs below those.
    function __xcore_interrupt_permitted_common, 0
    ldaw r11, sp[0]
    stw r11, sp[0]
    krestsp 0
    ldaw r11, r11[-r4]
    set sp, r11
    bla r5
    clrsr XS1_SR_IEBLE_MASK
    ldaw r11, sp[0]
    ldaw r11, r11[r4]
    set sp, r11
    ldw r4, sp[1]
    ldw r5, sp[2]
    retsp 6
    end __xcore_interrupt_permitted_common

// Where a thread that nothing waits for ends.
    function __async_done, 0
    freet
    end __async_done
