// void three(void) does par { f(); g(); h(); }, in a frame that the mapper sizes.
#include <xs1.h>

// Where each child's sp starts, in words above ours. A child with n words uses the n that end at its sp.
#define G_TOP g.nstackwords
#define H_TOP (G_TOP + h.nstackwords)
#define SAVED_R4 (H_TOP + 1)
#define FRAME (H_TOP + 2)

    .text
    .globl three
    .type three, @function
three:
    entsp FRAME
    stw r4, sp[SAVED_R4]
    getr r4, XS1_RES_TYPE_SYNC

    getst r0, res[r4]
    ldap r11, run_g
    init t[r0]:pc, r11
    ldaw r11, sp[G_TOP]
    init t[r0]:sp, r11

    getst r0, res[r4]
    ldap r11, run_h
    init t[r0]:pc, r11
    ldaw r11, sp[H_TOP]
    init t[r0]:sp, r11

    msync res[r4]
    bl f
    mjoin res[r4]
    freer res[r4]
    ldw r4, sp[SAVED_R4]
    retsp FRAME

    .type run_g, @function
run_g:
    bl g
    ssync

    .type run_h, @function
run_h:
    bl h
    ssync
