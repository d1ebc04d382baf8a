// Events that cost the program nothing, for code in which even the no-op of XSIM_EVENT would matter.
//
// A *mark* is a label on an instruction that the program has anyway. Its event happens when that instruction
// has completed, with the values that the named registers hold then. The record has the form that
// <xsim/stack.h> describes. xsim watches for marks only when a report or the debugger needs them.
//
//   XSIM_MARK(name, r0 r1)                     In assembly, on the line before the instruction. It takes
//                                              up to four registers, or none.
//   XSIM_MARK_TEXT(name, "%0 r1")              The same, as a piece of the text of an `asm` statement.
//   XSIM_MARKED_STORE(name, word, value, ...)  In C: `word = value`, with up to two values for the event.
#ifndef XSIM_MARK_H
#define XSIM_MARK_H

#include <xsim/stack.h>

// clang-format off
#ifdef __ASSEMBLER__

.macro xsim_mark registers, name
.Lxsim_mark\@:
  .pushsection .xsim.annotations, "", @progbits
  .long .Lxsim_mark\@
  .byte XSIM_ANNOTATION_VERSION, 7
  .asciz "\registers"
  .asciz "\name"
  .popsection
.endm

#define XSIM_MARK(name, registers) xsim_mark XSIM_TEXT_(registers), name

#else

#define XSIM_MARK_TEXT(name, registers) XSIM_MARK_TEXT_(name, registers, XSIM_NUMBER_(__COUNTER__))
#define XSIM_MARK_TEXT_(name, registers, serial)                               \
  ".Lxsim_mark%=_" serial ":\n"                                                \
  ".pushsection .xsim.annotations, \"\", @progbits\n"                          \
  ".long .Lxsim_mark%=_" serial "\n"                                           \
  ".byte " XSIM_NUMBER_(XSIM_ANNOTATION_VERSION) ", 7\n"                       \
  ".asciz \"" registers "\"\n"                                                 \
  ".asciz \"" name "\"\n"                                                      \
  ".popsection\n"

#define XSIM_MARKED_STORE(name, word, value, ...) \
  XSIM_THIRD_(__VA_ARGS__ __VA_OPT__(,) XSIM_STORE_2_, XSIM_STORE_1_, XSIM_STORE_0_, )(name, word, value, __VA_ARGS__)
#define XSIM_THIRD_(first, second, third, ...) third
#define XSIM_STORE_0_(name, word, value, none) XSIM_STORE_(name, "", word, "r"(value))
#define XSIM_STORE_1_(name, word, value, a) XSIM_STORE_(name, "%2", word, "r"(value), "r"(a))
#define XSIM_STORE_2_(name, word, value, a, b) XSIM_STORE_(name, "%2 %3", word, "r"(value), "r"(a), "r"(b))
#define XSIM_STORE_(name, registers, word, ...) \
  __asm__ __volatile__(XSIM_MARK_TEXT(name, registers) "stw %1, %0[0]" : : "r"(&(word)), __VA_ARGS__ : "memory")

#endif
// clang-format on

#endif
