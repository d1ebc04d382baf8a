    .text

// int weigh(int a, int b, int c, int d, int e, int f) gives a + 2b + 4c + 8d + 16e + 32f.
    .globl weigh
    .type weigh, @function
weigh:
    shl r1, r1, 1
    add r0, r0, r1
    // Part 1: add the other four.
    retsp 0

// int sum_of(int (*f)(int), const int *values, unsigned count) gives the sum of f(value) for each value.
// Part 2: it breaks the convention.
    .globl sum_of
    .type sum_of, @function
sum_of:
    entsp 3
    stw r4, sp[1]
    stw r5, sp[2]
    mov r4, r0                  // f
    mov r5, r1                  // values
    mov r6, r2                  // count
    ldc r3, 0                   // the sum
    bf r6, .Ldone
.Lnext:
    sub r6, r6, 1
    ldw r0, r5[r6]
    bla r4
    add r3, r3, r0
    bt r6, .Lnext
.Ldone:
    mov r0, r3
    ldw r5, sp[2]
    ldw r4, sp[1]
    retsp 3

// unsigned choose(unsigned n, unsigned k) gives 1 if k is 0 or n, and otherwise
// choose(n - 1, k - 1) + choose(n - 1, k).
    .globl choose
    .type choose, @function
choose:
    // Part 3: write it.
    ldc r0, 1
    retsp 0
