// From the first C function to main and back: arguments, the C library's lock and constructors.
#include <stdlib.h>
#include <syscall.h>

#include "free_ram.h"

typedef void Function(void);

extern Function *_ctors_start[], *_ctors_end[];
extern char *__heap_floor, *__heap_break;

int main(int argc, char** argv);
void __finish_program(void);

// The C library replaces this if the program uses a part of it that needs the lock.
__attribute__((weak)) void __create_library_lock(void) {}

__attribute__((noinline)) void __run_constructors(void) {
  __attribute__((fptrgroup(".ctors"))) Function** entry = _ctors_end;
  while (entry != _ctors_start) (*--entry)();
}

// The arguments take as much of the bottom of the heap as they need. Returns how many there are.
__attribute__((noinline)) static int fetch_arguments(char** argv) {
  enum { too_long = -2, stack_room = 256 };
  char* const start = (char*)argv;
  char* volatile limit = heap_limit;
  if (!limit) limit = (char*)&limit - stack_room;

  const int argc = _get_cmdline(argv, limit > start ? limit - start : 0);
  if (argc == too_long) {
    static const char message[] = "the program's arguments do not fit in its free memory\n";
    _write(2, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
  }

  char* end = (char*)&argv[1];
  if (argc > 0) {
    for (end = argv[argc - 1]; *end++;) continue;
  } else {
    argv[0] = NULL;
  }
  __heap_floor = __heap_break = start + ((end - start + 7) & ~7);
  return argc > 0 ? argc : 0;
}

// Returning zero from main ends this tile alone. Any other ending stops the whole board.
void __run_program(void) {
  char** argv = (char**)heap_start;
  const int argc = fetch_arguments(argv);
  __create_library_lock();
  __run_constructors();
  const int status = main(argc, argv);
  __finish_program();
  if (status == 0) _done();
  _exit(status);
}
