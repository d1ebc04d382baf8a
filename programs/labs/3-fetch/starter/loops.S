// Every count is at least 1.
    .text

// unsigned sum_pairs(const unsigned *values, unsigned pairs)
    .globl sum_pairs
    .type sum_pairs, @function
    .align 4
sum_pairs:
    mov r2, r0
    ldc r0, 0
.Lsum:
    ldw r3, r2[0]
    ldw r11, r2[1]
    add r0, r0, r3
    add r0, r0, r11
    add r2, r2, 8
    sub r1, r1, 1
    bt r1, .Lsum
    retsp 0

// void copy_pairs(unsigned *to, const unsigned *from, unsigned pairs)
    .globl copy_pairs
    .type copy_pairs, @function
    .align 4
copy_pairs:
.Lcopy:
    ldw r3, r1[0]
    ldw r11, r1[1]
    stw r3, r0[0]
    stw r11, r0[1]
    add r0, r0, 8
    add r1, r1, 8
    sub r2, r2, 1
    bt r2, .Lcopy
    retsp 0

// unsigned power(unsigned base, unsigned exponent)
    .globl power
    .type power, @function
    .align 4
power:
    ldc r2, 1
.Lpower:
    mul r2, r2, r0
    sub r1, r1, 1
    bt r1, .Lpower
    mov r0, r2
    retsp 0
