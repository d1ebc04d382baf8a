// The one hardware lock that guards the heap and the streams. printf may call malloc while it holds the lock,
// so an owner and a count make it recursive. Only the holder writes them, and so no other thread can find its
// own number there.
#include <sys/lock.h>
#include <xcore/lock.h>

lock_t __library_lock;           // zero if the program has its own start-up code, and then nothing is locked
static volatile unsigned owner;  // the holder's number plus one
static unsigned depth;

// XMOS's RTOS drivers borrow the lock under this name.
extern lock_t __libc_hwlock __attribute__((alias("__library_lock")));

void __create_library_lock(void) { __library_lock = lock_alloc(); }

void __library_lock_acquire(void) {
  const unsigned self = __builtin_getid() + 1;
  if (owner != self) {
    if (__library_lock) lock_acquire(__library_lock);
    owner = self;
  }
  ++depth;
}

void __library_lock_release(void) {
  if (--depth > 0) return;
  owner = 0;
  if (__library_lock) lock_release(__library_lock);
}

int __library_lock_is_held(void) { return owner == __builtin_getid() + 1u; }
