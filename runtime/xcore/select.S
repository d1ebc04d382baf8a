// The events behind <xcore/select.h>. Every case has the same vector, and its number as its environment
// vector. An event leaves lr alone, so the code at the vector returns to whoever asked to wait.
#include <xs1.h>

    .text
    .cc_top __select_enable.function, __select_enable

    .globl __select_enable
    .type __select_enable, @function
    .align 4
__select_enable:
    ldap r11, __select_event
    setv res[r0], r11
    mov r11, r1
    setev res[r0], r11
    eeu res[r0]
    retsp 0
    .size __select_enable, . - __select_enable

    .globl __select_wait
    .type __select_wait, @function
__select_wait:
    waiteu
    .size __select_wait, . - __select_wait

    .type __select_event, @function
    .align 4
__select_event:
    get r11, ed
    zext r11, 16                // XS1 puts the base of RAM in the top half
    mov r0, r11
    clre
    retsp 0
    .size __select_event, . - __select_event

    .globl __select_poll
    .type __select_poll, @function
    .align 4
__select_poll:
    setsr XS1_SR_EEBLE_MASK
    clre
    mkmsk r0, 32
    retsp 0
    .size __select_poll, . - __select_poll

    .globl __select_peek
    .type __select_peek, @function
    .align 4
__select_peek:
    setsr XS1_SR_EEBLE_MASK
    clrsr XS1_SR_EEBLE_MASK
    mkmsk r0, 32
    retsp 0
    .size __select_peek, . - __select_peek

    .cc_bottom __select_enable.function
