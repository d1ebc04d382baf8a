// The inside of LFORK2: the code that each fork leaves in its function. Include <lazy.h>, not this.
//
// The fork and both calls are one assembly statement. The compiler then keeps nothing in a register across
// the calls, so it saves none, and the only live value that a thief needs is the second child's argument. The
// preserved registers are saved only if the parent has to wait, by __lazy_join.
//
// A taken branch costs no more than one that is not taken, so the rare paths lie in line and the common one
// jumps over them. Loads and stores alternate with other instructions where they can, because two in one word
// cost a fetch no-op.
#ifndef LAZY_FORK_H
#define LAZY_FORK_H

#include <lazy/layout.h>

typedef unsigned lazy_word;
typedef lazy_word (*lazy_function)(lazy_word);
typedef struct {
  lazy_word first, second;
} lazy_pair;

lazy_word __lazy_run(int hardware_threads, lazy_function root, lazy_word argument);
lazy_word __lazy_call(unsigned words, lazy_function f, lazy_word x);
lazy_pair __lazy_fork_pointers(lazy_function f, lazy_word x, lazy_function g, lazy_word y);

// clang-format off
#define LAZY_QUOTE_(text) #text
#define LAZY_NUMBER_(macro) LAZY_QUOTE_(macro)
#define LAZY_FORK_AT_(field) "sp[" LAZY_NUMBER_(LAZY_FORK_##field) "]\n"
#define LAZY_WORKER_AT_(field) "r2[" LAZY_NUMBER_(LAZY_WORKER_##field) "]\n"
#define LAZY_SEED_AT_(field) "r3[" LAZY_NUMBER_(LAZY_SEED_##field) "]\n"

// On entry r0 = x and r1 = y; on exit r1 = f(x) and r0 = g(y). %2 is f and %3 is g.
#define LAZY_FORK_CODE_                                                                        \
  /* One comparison stands for every reason to leave the fast path. */                         \
  "  get r11, id\n"                                                                            \
  "  ldaw r2, dp[__lazy_workers]\n"                                                            \
  "  extsp " LAZY_NUMBER_(LAZY_FORK_WORDS) "\n"                                                \
  "  ldw r2, r2[r11]\n"                                                                        \
  "  ldaw r11, sp[0]\n"                                                                        \
  "  ldw r3, " LAZY_WORKER_AT_(FLOOR)                                                          \
  "  lsu r3, r11, r3\n"                                                                        \
  "  stw r1, " LAZY_FORK_AT_(SECOND)                                                           \
  "  bf r3, .Llazy_push%=\n"                                                                   \
  /* The commonest reason is that seeds are being counted. */                                  \
  "  ldw r3, " LAZY_WORKER_AT_(COUNTING_FLOOR)                                                 \
  "  lsu r3, r11, r3\n"                                                                        \
  "  ldw r1, " LAZY_WORKER_AT_(COUNTDOWN)                                                      \
  "  bt r3, .Llazy_admit%=\n"                                                                  \
  "  sub r1, r1, 1\n"                                                                          \
  "  stw r1, " LAZY_WORKER_AT_(COUNTDOWN)                                                      \
  "  bt r1, .Llazy_push%=\n"                                                                   \
  /* The runtime pushes the seed (r1 = 0), refuses it (1) or runs the fork elsewhere (2). */   \
  ".Llazy_admit%=:\n"                                                                          \
  "  stw r0, " LAZY_FORK_AT_(FIRST)                                                            \
  "  mov r0, r11\n"                                                                            \
  "  ldap r11, .Llazy_resume%=\n"                                                              \
  "  mov r1, r11\n"                                                                            \
  "  ldap r11, %2\n"                                                                           \
  "  mov r2, r11\n"                                                                            \
  "  ldap r11, %3\n"                                                                           \
  "  mov r3, r11\n"                                                                            \
  "  bl __lazy_admit\n"                                                                        \
  "  bf r1, .Llazy_first%=\n"                                                                  \
  "  sub r1, r1, 1\n"                                                                          \
  "  bt r1, .Llazy_joined%=\n"                                                                 \
  "  bl %2\n"                                                                                  \
  ".Llazy_first_done%=:\n"                                                                     \
  "  stw r0, " LAZY_FORK_AT_(FIRST)                                                            \
  ".Llazy_join%=:\n"                                                                           \
  "  bl __lazy_join\n"                                                                         \
  "  bf r1, .Llazy_joined%=\n"                                                                 \
  "  bu .Llazy_second%=\n"                                                                     \
  /* Whoever takes the seed comes here, on its system stack, with the frame in r0. */          \
  ".Llazy_resume%=:\n"                                                                         \
  "  ldap r11, %3\n"                                                                           \
  "  mov r1, r11\n"                                                                            \
  "  ldap r11, .Llazy_pop%=\n"                                                                 \
  "  mov r2, r11\n"                                                                            \
  "  ldap r11, .Llazy_first_done%=\n"                                                          \
  "  mov r3, r11\n"                                                                            \
  "  bl __lazy_promote\n"                                                                      \
  "  .align 4\n"                                                                               \
  ".Llazy_push%=:\n"                                                                           \
  "  ldw r3, " LAZY_WORKER_AT_(TOP)                                                            \
  "  add r1, r3, " LAZY_NUMBER_(LAZY_SEED_BYTES) "\n"                                          \
  "  stw r11, " LAZY_SEED_AT_(FRAME)                                                           \
  "  ldap r11, .Llazy_resume%=\n"                                                              \
  "  stw r11, " LAZY_SEED_AT_(RESUME)                                                          \
  "  stw r1, " LAZY_WORKER_AT_(TOP)                                                            \
  ".Llazy_first%=:\n"                                                                          \
  "  bl %2\n"                                                                                  \
  /* Lower the top and then read the head. A thief raises the head and then reads the top. */  \
  ".Llazy_pop%=:\n"                                                                            \
  "  get r11, id\n"                                                                            \
  "  ldaw r2, dp[__lazy_workers]\n"                                                            \
  "  ldw r2, r2[r11]\n"                                                                        \
  "  ldw r3, " LAZY_WORKER_AT_(TOP)                                                            \
  "  sub r3, r3, " LAZY_NUMBER_(LAZY_SEED_BYTES) "\n"                                          \
  "  stw r3, " LAZY_WORKER_AT_(TOP)                                                            \
  "  ldw r1, " LAZY_WORKER_AT_(HEAD)                                                           \
  "  lsu r3, r3, r1\n"                                                                         \
  "  stw r0, " LAZY_FORK_AT_(FIRST)                                                            \
  "  bf r3, .Llazy_second%=\n"                                                                 \
  "  bl __lazy_reclaim\n"                                                                      \
  "  bt r0, .Llazy_second%=\n"                                                                 \
  "  bu .Llazy_join%=\n"                                                                       \
  "  .align 4\n"                                                                               \
  ".Llazy_second%=:\n"                                                                         \
  "  ldw r0, " LAZY_FORK_AT_(SECOND)                                                           \
  "  bl %3\n"                                                                                  \
  ".Llazy_joined%=:\n"                                                                         \
  "  ldw r1, " LAZY_FORK_AT_(FIRST)                                                            \
  "  ldaw sp, " LAZY_FORK_AT_(WORDS)

// The assembly can call a function only by its name. Anything else goes through the library.
#define LAZY_IS_NAME_(f) \
  (__builtin_types_compatible_p(__typeof__(f), __typeof__(*(f))) && (#f)[0] != '*' && (#f)[0] != '(')

#define LAZY_FORK_(results, f, x, g, y)                                                        \
  do {                                                                                         \
    const lazy_word __lazy_x = LAZY_ARGUMENT_(f, x);                                           \
    const lazy_word __lazy_y = LAZY_ARGUMENT_(g, y);                                           \
    if (LAZY_IS_NAME_(f) && LAZY_IS_NAME_(g)) {                                                \
      register lazy_word __lazy_r0 __asm__("r0") = __lazy_x;                                   \
      register lazy_word __lazy_r1 __asm__("r1") = __lazy_y;                                   \
      __asm__ __volatile__(LAZY_FORK_CODE_ : "+r"(__lazy_r0), "+r"(__lazy_r1) : "i"(f), "i"(g) \
                           : "r2", "r3", "r11", "lr", "memory");                               \
      results.first = __lazy_r1;                                                               \
      results.second = __lazy_r0;                                                              \
    } else {                                                                                   \
      results = __lazy_fork_pointers(LAZY_FUNCTION_(f), __lazy_x, LAZY_FUNCTION_(g), __lazy_y);\
    }                                                                                          \
  } while (0)

#define LAZY_FUNCTION_(f) ((lazy_function)(void (*)(void))(f))

// The compiler does not see the call, so these two convert as it would have: x to the type of f's parameter and
// then to a register's bits, and a register's bits to f's result. `1 ? v : v` widens a small integer and turns
// an array into a pointer. `!v` refuses a structure, which does not travel in a register.
#define LAZY_IF_TAKES_(f, x, type) __typeof__((f)(x)) (*)(type): (type)0
#define LAZY_PARAMETER_TYPE_(f, x)                                                             \
  __typeof__(_Generic(&*(f),                                                                   \
      LAZY_IF_TAKES_(f, x, _Bool), LAZY_IF_TAKES_(f, x, char),                                 \
      LAZY_IF_TAKES_(f, x, signed char), LAZY_IF_TAKES_(f, x, unsigned char),                  \
      LAZY_IF_TAKES_(f, x, short), LAZY_IF_TAKES_(f, x, unsigned short),                       \
      LAZY_IF_TAKES_(f, x, int), LAZY_IF_TAKES_(f, x, unsigned),                               \
      LAZY_IF_TAKES_(f, x, long), LAZY_IF_TAKES_(f, x, unsigned long),                         \
      LAZY_IF_TAKES_(f, x, long long), LAZY_IF_TAKES_(f, x, unsigned long long),               \
      LAZY_IF_TAKES_(f, x, float), LAZY_IF_TAKES_(f, x, double),                               \
      LAZY_IF_TAKES_(f, x, long double), default: 1 ? (x) : (x)))

#define LAZY_ARGUMENT_(f, x)                                                                   \
  __extension__({                                                                              \
    LAZY_PARAMETER_TYPE_(f, x) __lazy_value = (x);                                             \
    _Static_assert(sizeof __lazy_value <= 4 && sizeof !__lazy_value,                           \
                   "a lazy thread's argument must fit in a word: pass a pointer");             \
    __builtin_bit_cast(lazy_word, 1 ? __lazy_value : __lazy_value);                            \
  })

#define LAZY_RESULT_(f, x, bits)                                                               \
  __extension__({                                                                              \
    union {                                                                                    \
      lazy_word word;                                                                          \
      __typeof__(__builtin_choose_expr(                                                        \
          __builtin_types_compatible_p(__typeof__((f)(x)), void), 0, (f)(x))) value;           \
    } __lazy_result = {(bits)};                                                                \
    _Static_assert(sizeof __lazy_result == 4 && sizeof !__lazy_result.value,                   \
                   "a lazy thread's result must fit in a word: return a pointer");             \
    (__typeof__((f)(x)))__lazy_result.value;                                                   \
  })
// clang-format on

#endif
