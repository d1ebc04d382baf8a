// Every move from one stack to another. The lock is held at each: see runtime.h.
#include <lazy/layout.h>
#include <xs1.h>
#include <xsim/function.h>
#include <xsim/stack.h>

// A thread that is not running keeps r4 to r10 in a frame of this size, under its resume address.
#define CONTEXT_WORDS 8

.macro registers op
    \op r4, sp[1]
    \op r5, sp[2]
    \op r6, sp[3]
    \op r7, sp[4]
    \op r8, sp[5]
    \op r9, sp[6]
    \op r10, sp[7]
.endm

// These use r11.
.macro lock
    ldw r11, dp[__lazy_lock]
    bf r11, .Lalone\@
    in r11, res[r11]
.Lalone\@:
.endm

.macro unlock
    ldw r11, dp[__lazy_lock]
    bf r11, .Lalone\@
    out res[r11], r11
.Lalone\@:
.endm

// Leaves the worker in r0.
.macro to_system_stack
    get r11, id
    ldaw r0, dp[__lazy_workers]
    ldw r0, r0[r11]
    ldw r11, r0[LAZY_WORKER_SYSTEM_SP]
    set sp, r11
.endm

    .text

// void __lazy_switch_out(Worker *worker, void **saved_sp, void (*then)(Worker *))
function __lazy_switch_out, CONTEXT_WORDS
    entsp CONTEXT_WORDS
    registers stw
    ldaw r3, sp[0]
    stw r3, r1[0]
    ldw r11, r0[LAZY_WORKER_SYSTEM_SP]
    set sp, r11
    bla r2
end __lazy_switch_out

// void __lazy_switch_in(void *saved_sp): returns from the call of __lazy_switch_out that saved it.
function __lazy_switch_in, 0
    set sp, r0
    registers ldw
    retsp CONTEXT_WORDS
end __lazy_switch_in

// void __lazy_start(lazy_word x, lazy_function f, Stacklet *stacklet): the child's return enters the stub routine.
function __lazy_start, 0
    set sp, r2
    unlock
    ldw lr, sp[LAZY_STUB_ROUTINE]
    bau r1
end __lazy_start

// The child has returned, with its result in r0 and sp at the stub. The preserved registers are not touched,
// because a thread that only moved to another stacklet goes on with them.
function __lazy_stub_routine, 0
    mov r2, r0
    ldaw r1, sp[0]
    lock
    to_system_stack
    extsp 4
    stw r2, sp[1]
    ldw r2, r1[LAZY_STUB_SP]
    stw r2, sp[2]
    ldw r2, r1[LAZY_STUB_RESUME]
    stw r2, sp[3]
    bl __lazy_retire
    ldw r0, sp[1]
    ldw r1, sp[2]
    ldw r2, sp[3]
    set sp, r1
    bau r2
end __lazy_stub_routine

// lazy_word __lazy_call_on(lazy_word x, lazy_function f, Stacklet *stacklet)
function __lazy_call_on, 2
    entsp 2
    stw r0, sp[1]
    ldaw r3, sp[0]
    stw r3, r2[LAZY_STUB_SP]
    ldap r11, .Lreturned
    stw r11, r2[LAZY_STUB_RESUME]
    ldw r0, r2[LAZY_STUB_BOTTOM]
    XSIM_STACK_LINK(r0, r3, r11)
    ldw r0, sp[1]
    bl __lazy_start
.Lreturned:
    unlock
    retsp 2
end __lazy_call_on

// void __lazy_start_root(lazy_word x, lazy_function f, Stacklet *stacklet, void *caller_sp)
function __lazy_start_root, 0
    stw r3, r2[LAZY_STUB_SP]
    ldap r11, .Lroot_done
    stw r11, r2[LAZY_STUB_RESUME]
    ldw r4, r2[LAZY_STUB_BOTTOM]
    ldaw r3, r3[CONTEXT_WORDS]
    ldw r5, r3[0]
    XSIM_STACK_LINK(r4, r3, r5)
    bu __lazy_start
.Lroot_done:
    mov r1, r0
    to_system_stack
    bl __lazy_finish
end __lazy_start_root

// First child done. The caller's sp is the fork. Returns with r1 = 1 if the caller is to call the second child
// itself, and otherwise, perhaps on another worker, with r1 = 0 and the second child's result in r0.
function __lazy_join, CONTEXT_WORDS
    ldw r1, sp[LAZY_FORK_COUNTER]
    bt r1, .Lforked
    ldc r1, 1
    retsp 0
.Lforked:
    entsp CONTEXT_WORDS
    registers stw
    lock
    ldw r1, sp[CONTEXT_WORDS + LAZY_FORK_COUNTER]
    sub r1, r1, 1
    stw r1, sp[CONTEXT_WORDS + LAZY_FORK_COUNTER]
    bt r1, .Lwait_for_second
    unlock
    ldw r0, sp[CONTEXT_WORDS + LAZY_FORK_SECOND]
    retsp CONTEXT_WORDS
.Lwait_for_second:
    to_system_stack
    bl __lazy_suspend
end __lazy_join

// The stub routine comes here with sp at the fork and the result in r0. The first child may still be running
// just below, so nothing here makes a call. If it has finished, what lies below is the frame of __lazy_join.
function __lazy_second_child_done, CONTEXT_WORDS
    stw r0, sp[LAZY_FORK_SECOND]
    ldw r1, sp[LAZY_FORK_COUNTER]
    sub r1, r1, 1
    stw r1, sp[LAZY_FORK_COUNTER]
    bt r1, .Lwait_for_first
    unlock
    extsp CONTEXT_WORDS
    registers ldw
    retsp CONTEXT_WORDS
.Lwait_for_first:
    to_system_stack
    bl __lazy_suspend
end __lazy_second_child_done

// These give 0 if none is free. A run takes only what is free, so it claims nothing from the mapper.
.macro getter name, type
function \name, 0
    getr r0, \type
    retsp 0
end \name
.endm

getter __lazy_get_channel_end, XS1_RES_TYPE_CHANEND
getter __lazy_get_synchroniser, XS1_RES_TYPE_SYNC
getter __lazy_get_lock, XS1_RES_TYPE_LOCK

// unsigned __lazy_get_thread(unsigned synchroniser)
function __lazy_get_thread, 0
    getst r0, res[r0]
    retsp 0
end __lazy_get_thread

// void __lazy_prepare_thread(unsigned thread, Worker *worker)
function __lazy_prepare_thread, 0
    ldw r2, r1[LAZY_WORKER_SYSTEM_SP]
    init t[r0]:sp, r2
    ldaw r2, dp[0]
    init t[r0]:dp, r2
    ldaw r11, cp[0]
    init t[r0]:cp, r11
    ldap r11, __lazy_worker
    init t[r0]:pc, r11
    set t[r0]:r0, r1
    retsp 0
end __lazy_prepare_thread

function __lazy_worker, LAZY_SYSTEM_STACK_WORDS
    lock
    bl __lazy_suspend
end __lazy_worker
