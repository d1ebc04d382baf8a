// The heap grows up from the end of the image, and thread 0's stack down from the end of RAM. All other
// stacks lie within one of the two, or in the image. `sbrk` keeps them apart.
//
// When the mapper could bound the stack, `_heap_limit` is the lowest address that it can reach. When it could
// not, the heap must stay a margin below where the stack has got to. A thread that runs on that stack goes by
// its own sp; but the master of a `par` runs below its children, and no thread can read another's sp, so the
// others also look for words that the stack has written.
#include <stddef.h>
#include <stdint.h>
#include <xsim/stack.h>

#include "free_ram.h"

char* __heap_floor = _heap_start;  // above the program's arguments
char* __heap_break = _heap_start;  // the simulator's stack checker reads this

// A scheduler may put thread 0's sp here while that thread runs on other stacks, which spares all the search.
char* __parked_sp;

enum { stack_margin = 1024 };

static char* highest_break;  // what lies below this may hold the heap's own leavings

static int never_written(const char* from, const char* to) {
  for (const volatile uint32_t* word = (uint32_t*)(((uintptr_t)from + 3) & ~3u); (char*)word < to; ++word) {
    if (*word) return 0;
  }
  return 1;
}

static int has_room(size_t size) {
  char* volatile bound = heap_limit;
  char* const sp = __parked_sp ? __parked_sp : (char*)&bound;
  const int on_last_stack = sp > __heap_break;

  // A pragma may have promised too little, and then the stack is already past its bound.
  if (bound && !(on_last_stack && sp < bound))
    return bound >= __heap_break && size <= (size_t)(bound - __heap_break);

  const size_t gap = (on_last_stack ? sp : ram_end) - __heap_break;
  if (gap < stack_margin || size > gap - stack_margin) return 0;
  if (on_last_stack && (__parked_sp || __builtin_getid() == 0)) return 1;
  return never_written(highest_break > __heap_break ? highest_break : __heap_break,
                       __heap_break + size + stack_margin);
}

// The caller holds the library's lock.
void* _sbrk(ptrdiff_t change) {
  char* const old_break = __heap_break;
  if (change > 0 ? !has_room(change) : change < __heap_floor - old_break) return (void*)-1;
  __heap_break += change;
  if (__heap_break > highest_break) highest_break = __heap_break;
  XSIM_HEAP(heap_start, __heap_break);
  return old_break;
}
