// newlib's system interface, on the host's calls. The host says only that a call failed, so errno is the
// likeliest cause.
#include <errno.h>
#include <fcntl.h>
#include <reent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <syscall.h>

static int checked(struct _reent* thread, int result, int cause) {
  if (result >= 0) return result;
  thread->_errno = cause;
  return -1;
}

static int exists(const char* path) {
  const int file = _open(path, O_RDONLY, 0);
  return file >= 0 && _close(file) == 0;
}

int _open_r(struct _reent* thread, const char* path, int flags, int mode) {
  if ((flags & O_ACCMODE) == 0) flags |= O_RDONLY;
  const int known = O_ACCMODE | O_CREAT | O_TRUNC | O_APPEND | O_EXCL | O_BINARY;
  const int file = _open(path, flags & known, mode);
  if (file >= 0) return file;
  if (!exists(path)) return checked(thread, file, flags & O_CREAT ? EACCES : ENOENT);
  return checked(thread, file, flags & O_EXCL ? EEXIST : EACCES);
}

int _close_r(struct _reent* thread, int file) { return checked(thread, _close(file), EBADF); }

_ssize_t _read_r(struct _reent* thread, int file, void* buffer, size_t size) {
  return checked(thread, _read(file, buffer, size), EBADF);
}

_ssize_t _write_r(struct _reent* thread, int file, const void* buffer, size_t size) {
  return checked(thread, _write(file, buffer, size), EIO);
}

_off_t _lseek_r(struct _reent* thread, int file, _off_t offset, int whence) {
  return checked(thread, _lseek(file, offset, whence), file <= FD_STDERR ? ESPIPE : EINVAL);
}

int _unlink_r(struct _reent* thread, const char* path) { return checked(thread, _remove(path), ENOENT); }

int _rename_r(struct _reent* thread, const char* from, const char* to) {
  return checked(thread, _rename(from, to), ENOENT);
}

int _isatty_r(struct _reent* thread, int file) { return file >= 0 && file <= FD_STDERR; }
__attribute__((weak)) int isatty(int file) { return _isatty_r(_REENT, file); }

int _fstat_r(struct _reent* thread, int file, struct stat* status) {
  memset(status, 0, sizeof *status);
  status->st_mode = _isatty_r(thread, file) ? S_IFCHR : S_IFREG;
  if (S_ISCHR(status->st_mode)) return 0;
  const long position = _lseek(file, 0, SEEK_CUR);
  status->st_size = _lseek(file, 0, SEEK_END);
  return checked(thread, _lseek(file, position, SEEK_SET) < 0 ? -1 : 0, EBADF);
}

int _stat_r(struct _reent* thread, const char* path, struct stat* status) {
  const int file = _open_r(thread, path, O_RDONLY, 0);
  if (file < 0) return -1;
  const int result = _fstat_r(thread, file, status);
  _close(file);
  return result;
}

int _gettimeofday_r(struct _reent* thread, struct timeval* time, void* zone) {
  if (time) *time = (struct timeval){_time(NULL), 0};
  return 0;
}

// With no command, this asks whether there is a shell.
__attribute__((weak)) int system(const char* command) {
  return command ? checked(_REENT, _system(command), EPERM) : 0;
}

int _getpid_r(struct _reent* thread) { return 1; }
int _link_r(struct _reent* thread, const char* from, const char* to) { return checked(thread, -1, ENOSYS); }
int _mkdir_r(struct _reent* thread, const char* path, int mode) { return checked(thread, -1, ENOSYS); }
int _fcntl_r(struct _reent* thread, int file, int command, int value) { return checked(thread, -1, ENOSYS); }

// A signal that has no handler ends the program.
int _kill_r(struct _reent* thread, int process, int signal) { __builtin_trap(); }
