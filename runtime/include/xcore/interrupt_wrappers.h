// Interrupt handlers in C. A handler runs on a second stack of its thread, the kernel stack. A group names
// the handlers that a function may take, so that the mapper can make that stack large enough for any of them.
//
//   DEFINE_INTERRUPT_CALLBACK(clocks, on_tick, data) { ... }
//
//   DEFINE_INTERRUPT_PERMITTED(clocks, void, work, int rounds) {
//     triggerable_setup_interrupt_callback(timer, &state, INTERRUPT_CALLBACK(on_tick));
//     triggerable_enable_trigger(timer);
//     interrupt_unmask_all();
//     ...
//   }
//
//   INTERRUPT_PERMITTED(work)(10);       or, as a job, PJOB(INTERRUPT_PERMITTED(work), (10))
//
// INTERRUPT_PERMITTED(work) is a small function that has the kernel stack in its frame, and calls `work`. On
// the way out it masks interrupts, unless it was called from another such function. Its frame, from the top:
//
//   the return address
//   the kernel stack
//   the kernel stack of the caller, or null
//   r0 and r1, while the stacks are changed
//   a copy of the arguments that are not in registers
//   sp[0], for `work`
#pragma once

#include <xcore/parallel.h>

// clang-format off

#define INTERRUPT_CALLBACK(name) __xcore_interrupt_callback_##name
#define INTERRUPT_PERMITTED(name) __xcore_interrupt_permitted_ugs_##name

#define DECLARE_INTERRUPT_CALLBACK(name, data)                                                          \
  _INTERRUPT_IN_C void __xcore_interrupt_callback_##name(void);                                         \
  _INTERRUPT_IN_C void name(void* data)

#define DECLARE_INTERRUPT_PERMITTED(result, name, ...)                                                  \
  _INTERRUPT_IN_C result __xcore_interrupt_permitted_ugs_##name(__VA_ARGS__);                           \
  _INTERRUPT_IN_C result name(__VA_ARGS__)

// XMOS's port of FreeRTOS makes wrappers of its own, with these names and `__xcore_interrupt_permitted_common`.
#define _XCORE_INTERRUPT_CALLBACK INTERRUPT_CALLBACK
#define _XCORE_INTERRUPT_PERMITTED INTERRUPT_PERMITTED
#define _XCORE_DECLARE_INTERRUPT_PERMITTED DECLARE_INTERRUPT_PERMITTED
#define _XCORE_CODE_ALIGNMENT 4
#define _XCORE_STACK_ALIGN(words) (((words) + 1) / 2 * 2)

#define DEFINE_INTERRUPT_CALLBACK(group, name, data) _INTERRUPT_CALLBACK(group, name, data)
#define _INTERRUPT_CALLBACK(group, name, data)                                                          \
  DECLARE_INTERRUPT_CALLBACK(name, data);                                                               \
  __asm__(_INTERRUPT_FUNCTION("__xcore_interrupt_callback_" #name,                                      \
      _INTERRUPT_SINGLE_ISSUE                                                                           \
      "kentsp 8\n"                                                                                      \
      _INTERRUPT_REGISTERS("stw")                                                                       \
      "get r11, ed\n mov r0, r11\n"                                                                     \
      "bl " #name "\n"                                                                                  \
      _INTERRUPT_REGISTERS("ldw")                                                                       \
      "krestsp 8\n kret\n")                                                                             \
      ".add_to_set " #group ".interrupts, 8 + " #name ".nstackwords, __xcore_interrupt_callback_" #name); \
  void name(void* data)

// The words of the arguments are counted in C, and a function that is never called hands the count over.
#define DEFINE_INTERRUPT_PERMITTED(group, ...) _INTERRUPT_PERMITTED(group, __VA_ARGS__)
#define _INTERRUPT_PERMITTED(group, result, name, ...)                                                  \
  DECLARE_INTERRUPT_PERMITTED(result, name, __VA_ARGS__);                                               \
  __attribute__((used)) static void __count_words_of_##name(void) {                                     \
    __asm__(".set .Lcopied_" #name ", (%0 - 4) $M 0" : :                                                \
            "n"(_INTERRUPT_RESULT_WORDS(result) _PAR_PARAMETERS(_INTERRUPT_WORDS, __VA_ARGS__)));       \
  }                                                                                                     \
  __asm__(".add_to_set " #group ".interrupts, 0\n"                                                      \
          ".max_reduce .Lkernel_" #name ", " #group ".interrupts, 0\n"                                  \
          ".set .Lframe_" #name ", (.Lcopied_" #name " + .Lkernel_" #name " + 6) $A 2\n"                \
          _INTERRUPT_WRAPPER(#name, ".Lframe_" #name, ".Lcopied_" #name));                              \
  result name(__VA_ARGS__)

#define _INTERRUPT_WRAPPER(name, frame, copied)                                                         \
  _INTERRUPT_FUNCTION("__xcore_interrupt_permitted_ugs_" name,                                          \
      "entsp " frame "\n"                                                                               \
      _INTERRUPT_PAIR("stw", copied)                                                                    \
      "ldc r11, " copied "\n bf r11, .Lswap_" name "\n"                                                 \
      "ldaw r1, sp[1]\n"                                                                                \
      ".Lcopy_" name ":\n"                                                                              \
      "sub r11, r11, 1\n ldaw r0, sp[" frame " + 1]\n ldw r0, r0[r11]\n stw r0, r1[r11]\n"              \
      "bt r11, .Lcopy_" name "\n"                                                                       \
      ".Lswap_" name ":\n"                                                                              \
      "ldaw r0, sp[" frame " - 2]\n bl __swap_kernel_stack\n stw r0, sp[" copied " + 3]\n"              \
      _INTERRUPT_PAIR("ldw", copied)                                                                    \
      "bl " name "\n"                                                                                   \
      _INTERRUPT_PAIR("stw", copied)                                                                    \
      "ldw r0, sp[" copied " + 3]\n bl __swap_kernel_stack\n"                                           \
      _INTERRUPT_PAIR("ldw", copied)                                                                    \
      "retsp " frame "\n")

#define _INTERRUPT_PAIR(move, above) move " r0, sp[" above " + 1]\n" move " r1, sp[" above " + 2]\n"
#define _INTERRUPT_REGISTERS(move)                                                                      \
  _INTERRUPT_PAIR(move, "0") move " r2, sp[3]\n" move " r3, sp[4]\n" move " r11, sp[5]\n" move " lr, sp[6]\n"

#define _INTERRUPT_FUNCTION(name, code)                                                                 \
  ".pushsection .text\n .issue_mode single\n .cc_top " name ".function, " name "\n"                     \
  ".globl " name "\n .type " name ", @function\n .align 4\n" name ":\n"                                 \
  code                                                                                                  \
  ".size " name ", . - " name "\n .cc_bottom " name ".function\n .popsection\n"

// A structure, which is of class 12, or a union is returned through a hidden first argument. An argument takes
// two words if it has eight bytes. C++ cannot ask that here, and to copy a word too many does no harm.
#define _INTERRUPT_RESULT_WORDS(result) (__builtin_classify_type(((result(*)(void))0)()) >= 12)
#ifdef __cplusplus
#define _INTERRUPT_IN_C extern "C"
#define _INTERRUPT_WORDS(n, parameter) + 2
#else
#define _INTERRUPT_IN_C
#define _INTERRUPT_WORDS(n, parameter) + (__extension__ sizeof(struct { char __none[0]; parameter; }) == 8 ? 2 : 1)
#endif

// The thread may have asked for its handlers to start in dual issue. This has the same meaning in both modes.
#ifdef __XS1B__
#define _INTERRUPT_SINGLE_ISSUE ""
#else
#define _INTERRUPT_SINGLE_ISSUE "ENTSP_lu6 0\n"
#endif

// clang-format on
