// The ending that runs no handlers and flushes nothing.
#include <stdlib.h>
#include <syscall.h>

void _Exit(int status) { _exit(status); }
