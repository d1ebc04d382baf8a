// Dual issue, on XS2: four million rounds of an eight-tap filter, in bundles and double-word loads.
    .text
    .issue_mode dual
    .globl main
    .align 4
main:
    DUALENTSP_lu6 8
    std r4, r5, sp[1]
    std r6, r7, sp[2]
    std r8, r9, sp[3]
    ldaw r8, dp[samples]
    ldaw r9, dp[taps]
    ldw r11, cp[rounds]
    { ldc r0, 0; ldc r1, 0 }
.Lround:
    { ldc r2, 3; sub r11, r11, 1 }
.Ltwo_taps:
    ldd r4, r5, r8[r2]
    ldd r6, r7, r9[r2]
    maccs r0, r1, r4, r6
    maccs r0, r1, r5, r7
    { add r3, r4, r5; ldw r4, r8[0] }
    { sub r2, r2, 1; bt r2, .Ltwo_taps }
    { shr r3, r3, 1; stw r4, r8[0] }
    bt r11, .Lround
    ldw r2, cp[result]
    eq r1, r1, r2
    ecallf r1
    ldd r4, r5, sp[1]
    ldd r6, r7, sp[2]
    ldd r8, r9, sp[3]
    retsp 8

    .section .cp.rodata, "ac", @progbits
    .align 4
rounds:
    .word 4000000
result:
    .word 4000000 * (1 * 8 + 2 * 7 + 3 * 6 + 4 * 5 + 5 * 4 + 6 * 3 + 7 * 2 + 8 * 1)

    .section .dp.data, "awd", @progbits
    .align 8
samples:
    .word 1, 2, 3, 4, 5, 6, 7, 8
taps:
    .word 8, 7, 6, 5, 4, 3, 2, 1
