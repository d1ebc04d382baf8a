// The start and end of an assembly function that changes stack. The mapper cannot follow that, so the
// function says how many words it needs of its caller's stack.
#ifndef XSIM_FUNCTION_H
#define XSIM_FUNCTION_H

#ifdef __ASSEMBLER__
// clang-format off
.macro function name, words=1
    .cc_top \name\().function, \name
    .globl \name
    .type \name, @function
    .globl \name\().nstackwords, \name\().maxthreads, \name\().maxtimers, \name\().maxchanends
    .set \name\().nstackwords, \words
    .set \name\().maxthreads, 1
    .set \name\().maxtimers, 0
    .set \name\().maxchanends, 0
    .align 4
\name:
.endm

.macro end name
    .size \name, . - \name
    .cc_bottom \name\().function
.endm
// clang-format on
#endif

#endif
