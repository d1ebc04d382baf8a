// Every count is at least 1.
    .text

// Each word of the loop has an instruction that leaves the memory free.
    .globl sum_pairs
    .type sum_pairs, @function
    .align 4
sum_pairs:
    mov r2, r0
    ldc r0, 0
.Lsum:
    ldw r3, r2[0]
    add r0, r0, r3
    ldw r3, r2[1]
    add r0, r0, r3
    add r2, r2, 8
    sub r1, r1, 1
    bt r1, .Lsum
    retsp 0

// Four accesses and four other instructions must alternate, so `to` moves on before the stores. It starts one
// pair early.
    .globl copy_pairs
    .type copy_pairs, @function
    .align 4
copy_pairs:
    sub r0, r0, 8
    .align 4
.Lcopy:
    ldw r3, r1[0]
    add r0, r0, 8
    ldw r11, r1[1]
    add r1, r1, 8
    stw r3, r0[0]
    sub r2, r2, 1
    stw r11, r0[1]
    bt r2, .Lcopy
    retsp 0

// `mul` is a long instruction, and a branch fetches only one word.
    .globl power
    .type power, @function
    .align 4
power:
    ldc r2, 1
    .align 4
.Lpower:
    mul r2, r2, r0
    sub r1, r1, 1
    bt r1, .Lpower
    mov r0, r2
    retsp 0
