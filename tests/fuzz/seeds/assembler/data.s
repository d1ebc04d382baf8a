  .section .dp.data, "awd", @progbits
x: .word 1, x, 0x10 / 3 % 2
  .byte 0b1, -1, ~0
  .quad y - x
  .asciiz "a\tb\x41\101"
  .pushsection .cp.rodata.cst4, "aMc", @progbits, 4
  .float 1.5e3
  .popsection
  .p2align 3, 1
y: .space y - x, 2
  .fill 2, 4, 7
  .uleb128 y - x
  .sleb128 -70
  .bss
  .zero 8
  .previous
  .comm c, 8, 4
  .weak w
n = n0 + 1
  .set n, n * 2
