// A failed assertion is reported without printf, which would add kilobytes to the program and to each stack.
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <syscall.h>

static void say(const char* text) { _write(FD_STDERR, text, strlen(text)); }

void __assert_func(const char* file, int line, const char* function, const char* condition) {
  char number[sizeof "4294967295"];
  say(file);
  say(":");
  say(__utoa(line, number, 10));
  if (function) {
    say(": ");
    say(function);
  }
  say(": assertion failed: ");
  say(condition);
  say("\n");
  abort();
}

void __assert(const char* file, int line, const char* condition) {
  __assert_func(file, line, NULL, condition);
}
