// void three(void) is to do par { f(); g(); h(); }. So far it does par { f(); g(); }, and gives g ten words.
#include <xs1.h>

    .text
    .globl three
    .type three, @function
three:
    entsp 12                    // one word for f's return address, ten for g, and one for r4
    stw r4, sp[11]
    getr r4, XS1_RES_TYPE_SYNC

    getst r0, res[r4]
    ldap r11, run_g
    init t[r0]:pc, r11
    ldaw r11, sp[10]
    init t[r0]:sp, r11

    msync res[r4]
    bl f
    mjoin res[r4]
    freer res[r4]
    ldw r4, sp[11]
    retsp 12

    .type run_g, @function
run_g:
    bl g
    ssync
