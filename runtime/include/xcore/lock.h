// Hardware locks. A tile has four, and the C library takes one if the program uses the heap or stdio.
// A thread that waits for a lock is paused, and so takes no issue slots from the others.
#pragma once

#include <xcore/resource.h>

typedef resource_t lock_t;

_XCORE_INLINE lock_t lock_alloc(void) { return _XCORE_GETR(XS1_RES_TYPE_LOCK); }

// The lock must not be held.
_XCORE_INLINE void lock_free(lock_t lock) { _xcore_freer(lock); }

// On XS1, a thread that asks for a lock that it holds waits for ever. On later chips it goes on, but nothing
// counts its claims, so the first release frees the lock.
_XCORE_INLINE void lock_acquire(lock_t lock) { _xcore_in(lock); }
_XCORE_INLINE void lock_release(lock_t lock) { _xcore_out(lock, lock); }
