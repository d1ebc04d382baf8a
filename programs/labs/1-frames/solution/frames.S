    .text

// With no frame of its own, it finds the fifth and sixth arguments where the caller put them.
    .globl weigh
    .type weigh, @function
weigh:
    shl r1, r1, 1
    add r0, r0, r1
    shl r2, r2, 2
    add r0, r0, r2
    shl r3, r3, 3
    add r0, r0, r3
    ldw r1, sp[1]
    shl r1, r1, 4
    add r0, r0, r1
    ldw r1, sp[2]
    shl r1, r1, 5
    add r0, r0, r1
    retsp 0

// Four values live across the call, so they need four preserved registers, and each of those must be saved.
    .globl sum_of
    .type sum_of, @function
sum_of:
    entsp 5
    stw r4, sp[1]
    stw r5, sp[2]
    stw r6, sp[3]
    stw r7, sp[4]
    mov r4, r0                  // f
    mov r5, r1                  // values
    mov r6, r2                  // count
    ldc r7, 0                   // the sum
    bf r6, .Ldone
.Lnext:
    sub r6, r6, 1
    ldw r0, r5[r6]
    bla r4
    add r7, r7, r0
    bt r6, .Lnext
.Ldone:
    mov r0, r7
    ldw r7, sp[4]
    ldw r6, sp[3]
    ldw r5, sp[2]
    ldw r4, sp[1]
    retsp 5

// What lives across a call may also go straight into the frame. The base cases need no frame at all.
    .globl choose
    .type choose, @function
choose:
    bf r1, .Lone
    eq r2, r0, r1
    bt r2, .Lone
    entsp 3
    sub r0, r0, 1
    stw r0, sp[1]
    stw r1, sp[2]
    sub r1, r1, 1
    bl choose
    ldw r1, sp[2]
    stw r0, sp[2]
    ldw r0, sp[1]
    bl choose
    ldw r1, sp[2]
    add r0, r0, r1
    retsp 3
.Lone:
    ldc r0, 1
    retsp 0
