// Three functions for par.S to run at once. Each fills an array on its stack, waits for the other two to have
// done the same, and then looks whether the array is still as it left it. -DG_WORDS=N sets the size of g's.
#include <print.h>

#ifndef F_WORDS
#define F_WORDS 2
#endif
#ifndef G_WORDS
#define G_WORDS 2
#endif
#ifndef H_WORDS
#define H_WORDS 2
#endif

static volatile int filled[3], intact[3];

#define WORK(number, words)                                              \
  volatile int array[words];                                             \
  for (int i = 0; i < (words); i++) array[i] = 1000 * (number + 1) + i;  \
  filled[number] = 1;                                                    \
  for (int tries = 0; !(filled[0] && filled[1] && filled[2]); tries++) { \
    if (tries == 50000) return;                                          \
  }                                                                      \
  intact[number] = 1;                                                    \
  for (int i = 0; i < (words); i++) intact[number] &= array[i] == 1000 * (number + 1) + i;

void f(void) { WORK(0, F_WORDS) }
void g(void) { WORK(1, G_WORDS) }
void h(void) { WORK(2, H_WORDS) }

void three(void);

int main(void) {
  // Many times, so that a synchroniser that is not freed is missed.
  for (int round = 0; round < 8; round++) {
    for (int i = 0; i < 3; i++) filled[i] = intact[i] = 0;
    three();
    if (!(intact[0] && intact[1] && intact[2])) {
      printstrln("f, g and h did not all run at once, or one found its array changed");
      return 1;
    }
  }
  printstrln("f, g and h ran at once, and their arrays are intact");
  return 0;
}
