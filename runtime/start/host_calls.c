// The calls of <syscall.h>, by the numbers that XMOS's simulator and debugger give them.
#include <syscall.h>

enum Call {
  call_exit = 0,
  call_open = 3,
  call_close = 4,
  call_read = 5,
  call_write = 6,
  call_done = 7,
  call_lseek = 8,
  call_rename = 9,
  call_time = 10,
  call_remove = 11,
  call_system = 12,
  call_arguments = 13,
  call_is_simulation = 99,
  call_load_image = 101,
};

int _DoSyscall(enum Call call, ...);

int _open(const char* path, int flags, int mode) { return _DoSyscall(call_open, path, flags, mode); }
int _close(int file) { return _DoSyscall(call_close, file); }
int _read(int file, void* buffer, unsigned size) { return _DoSyscall(call_read, file, buffer, size); }
int _write(int file, const void* buffer, unsigned size) { return _DoSyscall(call_write, file, buffer, size); }
long _lseek(int file, long offset, int whence) { return _DoSyscall(call_lseek, file, offset, whence); }
int _rename(const char* from, const char* to) { return _DoSyscall(call_rename, from, to); }
int _remove(const char* path) { return _DoSyscall(call_remove, path); }
int _system(const char* command) { return _DoSyscall(call_system, command); }
int _get_cmdline(void* buffer, unsigned size) { return _DoSyscall(call_arguments, buffer, size); }
int _is_simulation(void) { return _DoSyscall(call_is_simulation); }

int _load_image(void* to, unsigned from, unsigned size) {
  return _DoSyscall(call_load_image, to, from, size);
}

// The host would store 32 bits, which is only half of a time_t.
long long _time(long long* result) {
  const long long now = (unsigned)_DoSyscall(call_time, 0);
  if (result) *result = now;
  return now;
}

void _exit(int status) {
  for (;;) _DoSyscall(call_exit, status);
}

// Other tiles may still be at work, so the thread waits for an event that cannot come, and costs nothing.
void _done(void) {
  for (;;) {
    _DoSyscall(call_done);
    __asm__ volatile("clre\n\twaiteu");
  }
}
