  .file 1 "dir" "f.c"
  .text
  .cc_top f.function, f
  .globl f, "f{si}(si)"
  .type f, @function
  .align 2
f:
  .cfi_startproc
  .loc 1 3 5 prologue_end is_stmt 1
  ENTSP_lu6 (f.nstackwords $M 2) $A 2
  .cfi_def_cfa_offset 8
  .cfi_offset lr, 0
1: ldw r0, dp[x + 4]; ldaw r1, r0[-3]
  bru r0
  .jmptable 1b, 2f, .Lend
2: ldc r2, $D g ? g $: 'a' << 2
  out res[r0], r1
  lmul r0, r1, r2, r3, r4, r5
  bt r2, 1b
.Lend: retsp (u6) 2
  .cfi_endproc
  .size f, . - f
  .cc_bottom f.function
  .linkset f.nstackwords, 1
  .add_to_set group, 3, f
  .max_reduce most, group, 0
  .assert 1, "text"
