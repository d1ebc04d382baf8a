// Exit handlers: the 32 that the C standard promises, in static memory.
#include <stdlib.h>
#include <sys/lock.h>

enum { capacity = 32 };

static void (*handlers[capacity])(void);
static unsigned count;

int atexit(void (*handler)(void)) {
  __library_lock_acquire();
  const int full = count == capacity;
  if (!full) handlers[count++] = handler;
  __library_lock_release();
  return full;
}

void __run_exit_handlers(void) {
  while (count > 0) handlers[--count]();
}
