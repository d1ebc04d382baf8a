// Assembly: starts a second thread by hand, sends it a number and prints the square that comes back.
//
//     xcc two_threads.S -o two_threads.xe
//     xsim -t two_threads.xe
#include <xs1.h>

    .text
    .globl main
    .align 4
main:
    entsp 1
    getr r0, XS1_RES_TYPE_CHANEND
    getr r1, XS1_RES_TYPE_CHANEND
    setd res[r0], r1
    setd res[r1], r0

    getr r2, XS1_RES_TYPE_SYNC
    getst r3, res[r2]           // a thread, bound to the synchroniser
    ldap r11, square
    init t[r3]:pc, r11
    set t[r3]:r0, r1            // it needs no stack, only its end of the channel
    msync res[r2]

    ldc r11, 12
    out res[r0], r11
    in r0, res[r0]              // pauses until the answer is there
    mjoin res[r2]
    freer res[r2]

    bl printintln
    ldc r0, 0
    retsp 1

square:
    in r1, res[r0]
    mul r1, r1, r1
    out res[r0], r1
    ssync
