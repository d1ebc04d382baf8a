# 7 "other.S" 1
  .macro step a:req, b=2, rest:vararg
  .ifb \rest
  add \a, \a, \b /* comment */
  .exitm
  .elseif \b > 1 && !0
L\@: step \rest
  .else
  .warning "w"
  .endif
  .endm
  step r0, 3, r1, b=4
  .purgem step
  .rept 3
  .irp r, r1, r2
  .irpc c, 12
  shl \r, \r, \c\() // comment
  .endr
  .endr
  .endr
  .ifdef x; .error "e"; .endif
  .ifc a, a; .end; .endif
