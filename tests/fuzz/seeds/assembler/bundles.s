# xs2
  { ldc r0, 1; add r1, r0, r0 }
  .issue_mode dual
f: { nop; dualentsp 2 }
  std r4, r5, sp[1]
1: { bt r0, 1b; sub r0, r0, 1 }
  { in r2, res[r1]; stw r2, r3[0] }
  lextract r0, r1, r2, r3, 32
  bru r0
  .jmptable f, 1b
  .align 16
  ldap r11, f
  retsp 2
  .issue_mode single
