// The allocator's public names. They are weak, so that a program may define any of them for itself.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#define WEAK __attribute__((weak))

WEAK void* malloc(size_t size) { return _malloc_r(_REENT, size); }
WEAK void free(void* memory) { _free_r(_REENT, memory); }
WEAK void* calloc(size_t count, size_t size) { return _calloc_r(_REENT, count, size); }
WEAK void* realloc(void* memory, size_t size) { return _realloc_r(_REENT, memory, size); }
WEAK void* memalign(size_t boundary, size_t size) { return _memalign_r(_REENT, boundary, size); }
WEAK void* aligned_alloc(size_t boundary, size_t size) { return _memalign_r(_REENT, boundary, size); }
WEAK struct mallinfo mallinfo(void) { return _mallinfo_r(_REENT); }
WEAK size_t malloc_usable_size(void* memory) { return _malloc_usable_size_r(_REENT, memory); }

WEAK int posix_memalign(void** result, size_t boundary, size_t size) {
  void* const memory = _memalign_r(_REENT, boundary, size);
  if (memory) *result = memory;
  return memory ? 0 : errno;
}
