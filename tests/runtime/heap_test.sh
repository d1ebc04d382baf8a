#!/usr/bin/env bash
# The allocator keeps what it is given, gives everything back, and stops short of the stack.
source "$(dirname "$0")/../support/common.sh"

cat >churn.c <<'EOF'
#include <assert.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct { unsigned char* bytes; unsigned size; } slots[40];

int main(void) {
  const char* const bottom = sbrk(0);
  unsigned seed = 1, refusals = 0;
  for (int step = 0; step < 3000; ++step) {
    seed = seed * 1103515245 + 12345;
    const unsigned n = (seed >> 8) % 40, action = (seed >> 16) % 5, size = (seed >> 19) % (step % 4 ? 90 : 20000);
    unsigned char* bytes = slots[n].bytes;
    unsigned kept = slots[n].size;
    if (action == 0) {
      bytes = realloc(bytes, size + 1);
      if (!bytes) continue;
      if (kept > size) kept = size;
    }
    for (unsigned i = 0; i < kept; i += 1 + kept / 16) assert(bytes[i] == n);
    if (action != 0) {
      free(bytes);
      bytes = action == 1 ? calloc(size, 1) : action == 2 ? memalign(64, size) : malloc(size);
      assert((uintptr_t)bytes % (action == 2 ? 64 : 8) == 0);
      if (action == 1 && bytes && size) assert(bytes[0] == 0 && bytes[size - 1] == 0);
    }
    refusals += !bytes;
    slots[n].bytes = bytes, slots[n].size = bytes ? size : 0;
    if (bytes) memset(bytes, n, size);
  }
  for (int n = 0; n < 40; ++n) free(slots[n].bytes);
  assert(refusals > 0);
  assert(mallinfo().uordblks == 0 && (char*)sbrk(0) - bottom < 8);
  assert(!calloc(0x10000, 0x10001) && !malloc(-1) && !malloc(-9));
}
EOF
xcc -O1 -fno-builtin churn.c
xsim --max-cycles 500000000 a.xe

# With the heap full, the deepest call still has its stack; whether or not the mapper could bound that.
cat >full.c <<'EOF'
#include <print.h>
#include <stdlib.h>
#include <string.h>

static int deep(int n) {
  volatile char frame[FRAME];
  memset((char*)frame, 1, sizeof frame);
  return frame[0] + MORE;
}

int main(void) {
  unsigned total = 0;
  char *last = 0, *block;
  for (unsigned size = 4096; size >= 8; size /= 2) {
    while ((block = malloc(size))) last = memset(block, 7, size), total += size;
  }
  deep(3);
  return total < 48 * 1024 || last[0] != 7;
}
EOF
xcc -DFRAME=5000 -DMORE=0 full.c
xsim --max-cycles 10000000 a.xe
xcc -DFRAME=100 -DMORE='(n ? deep(n - 1) : 0)' full.c
xsim --max-cycles 10000000 a.xe

printf '#include <stdlib.h>\nint main(void) {\n  char *a = malloc(9), *b = malloc(9);\n  free(a);\n  free(a);\n}\n' >twice.c
xcc twice.c
fails xsim --max-cycles 1000000 a.xe
has err twice.c:5
