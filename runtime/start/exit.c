// The end of a program: exit handlers, destructors and the last flush.
//
// RAM is small, so nothing here may pull in a part of the C library that the program does not use. Each
// optional step has an empty weak definition, which the real one replaces if something else links it in.
#include <stdlib.h>
#include <syscall.h>

typedef void Function(void);

extern Function *_dtors_start[], *_dtors_end[];

__attribute__((weak)) void __run_exit_handlers(void) {}
__attribute__((weak)) void __flush_streams(void) {}

// A destructor may call exit, and must not then be run again.
__attribute__((noinline)) void __run_destructors(void) {
  __attribute__((fptrgroup(".dtors"))) static Function** next = _dtors_start;
  while (next != _dtors_end) (*next++)();
}

void __finish_program(void) {
  __run_exit_handlers();
  __run_destructors();
  __flush_streams();
}

__attribute__((weak)) void exit(int status) {
  __finish_program();
  _exit(status);
}
