// Three tiles that never wait. One watches the clock and sends a word every millisecond, one counts while it polls
// for those words, and one polls buttons that nobody presses until the second tells it to stop.
#include <platform.h>
#include <stdlib.h>

on stdcore[0]: in port buttons = PORT_BUTTON;
enum { words = 500, millisecond = 100000 };

static void send(chanend to) {
  timer t;
  unsigned deadline, now;
  t :> deadline;
  for (int i = 1; i <= words; i++) {
    deadline += millisecond;
    do t :> now; while ((int)(now - deadline) < 0);
    to <: i;
  }
}

static void count(chanend from, chanend to) {
  unsigned turns = 0;
  for (int word = 0; word < words; turns++)
    select {
      case from :> word: break;
      default: break;
    }
  to <: turns;
}

static void watch(chanend from) {
  unsigned turns = 0, pressed;
  while (turns == 0)
    select {
      case buttons when pinsneq(15) :> pressed: exit(1); break;
      case from :> turns: break;
      default: break;
    }
  // A turn takes between 4 and 32 slots, each as long as a tick.
  if (turns < words * millisecond / 32 || turns > words * millisecond / 4) exit(2);
}

int main(void) {
  chan words_to_count, result;
  par {
    on stdcore[0]: watch(result);
    on stdcore[1]: count(words_to_count, result);
    on stdcore[2]: send(words_to_count);
  }
  return 0;
}
