#!/usr/bin/env bash
# What cannot move is refused, and the thread goes on where it is.
source "$(dirname "$0")/common.sh"

cat >pinned.c <<'END'
#include <migrate.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <xcore/hwtimer.h>
#define APART __attribute__((noinline))
APART static void try(const char* name) {
  const int before = current_isa(), status = migrate(!before);
  printf("%s: %s\n", name, status == MIGRATE_PINNED && current_isa() == before ? "pinned"
                           : status == MIGRATE_OK && current_isa() != before ? "moved" : "wrong");
}
APART static void with_assembly(void) {
  int five;
  __asm__ volatile("ldc %0, 5" : "=r"(five));
  try("assembly");
  if (five != 5) abort();
}
APART static void with_timer(void) {
  const hwtimer_t timer = hwtimer_alloc();
  try("timer");
  hwtimer_free(timer);
}
APART static void with_setjmp(void) {
  static jmp_buf buffer;
  if (setjmp(buffer)) return;
  try("setjmp");
  longjmp(buffer, 1);
}
static int compare(const void* a, const void* b) { return try("library"), 0; }
void from_assembly(void (*)(const char*), const char*);
int main(void) {
  for (int round = 0; round < 2; ++round) {
    with_assembly();
    with_timer();
    with_setjmp();
    qsort((int[]){1, 2}, 2, sizeof(int), compare);
    from_assembly(try, "no metadata");
    try("free");
  }
  return migrate(2) != MIGRATE_INVALID || migrate(-1) != MIGRATE_INVALID;
}
END
cat >caller.S <<'END'
    .text
    .globl from_assembly
    .type from_assembly, @function
from_assembly:
    entsp 1
    mov r2, r0
    mov r0, r1
    bla r2
    retsp 1
END
for level in -O0 -O2; do
  xcc $level pinned.c caller.S 2>warnings
  has warnings "pinned.c:15: warning: during this call migrate() will return MIGRATE_PINNED, because 'with_assembly' has inline assembly at pinned.c:14"
  has warnings "pinned.c:20: warning"
  has warnings "pinned.c:26: warning"
  xsim a.xe | uniq >out
  for _ in 1 2; do printf '%s: pinned\n' assembly timer setjmp library "no metadata" && echo "free: moved"; done | diff - out
done

# A return address is the same each time, so whatever asks for one pins its caller.
cat >caller.c <<'END'
__attribute__((noinline)) static void* whence(void) { return __builtin_return_address(0); }
static void* (*volatile pointer)(void) = whence;
__attribute__((noinline)) static void* directly(void) { return whence(); }
__attribute__((noinline)) static void* indirectly(int unused) { return pointer(); }
static volatile int rounds = 4;
int main(void) {
  void *const first = directly(), *const second = indirectly(0);
  for (int i = 0; i < rounds; ++i)
    if (directly() != first || indirectly(i) != second) return 1;
}
END
xcc -fmigration-points -fmigrate-stress caller.c
xsim --json run.json a.xe
(($(rewrites) > 0))

# RV32's frames are the larger, so a depth that fits the XS1 half may not fit the other.
cat >deep.c <<'END'
#include <migrate.h>
#include <stdio.h>
#include <stdlib.h>
static volatile int status, source = 1;
__attribute__((noinline)) static int descend(int depth) {
  const int kept = source;
  if (depth == 0) return status = migrate(ISA_RV32), 0;
  return descend(depth - 1) * source + kept;
}
int main(int argc, char** argv) {
  const int sum = descend(atoi(argv[1]));
  printf("%d %s %d\n", sum, status == MIGRATE_NO_ROOM ? "no room" : status ? "wrong" : "moved", current_isa());
  return migrate(ISA_RV32);
}
END
xcc -O2 -fmigrate-stack=8192 -fmigrate-stress deep.c
same "$(xsim --args a.xe 100)" "100 moved 1"
same "$(xsim --trace-to trace --args a.xe 600)" "600 no room 0"
# Until the thread is back in its frames, nothing has been stored in the RV32 half, which lies above theirs.
awk '/migrate.movable/ && /stw +lr/ && !low { match($0, /S\[0x[0-9a-f]+/); low = substr($0, RSTART + 2, RLENGTH - 2) }
     low && /__migrate_enter/ { exit }
     low && match($0, /S\[0x[0-9a-f]+/) { print low, substr($0, RSTART + 2, RLENGTH - 2) }' trace >stores
[[ -s stores ]]
while read -r sp address; do
  ((address < sp + 4 || address >= sp + 8192 + 600 * 8)) || die "a store to $address, with sp at $sp"
done < <(sort -u stores)
xcc -O2 -fmigrate-stack=8192 -fmigrate=on-demand deep.c
same "$(xsim --args a.xe 600)" "600 moved 1"

cat >array.c <<'END'
#include <migrate.h>
int main(int argc, char** argv) {
  volatile char bytes[argc * 200000];
  bytes[0] = migrate(ISA_RV32);
  return bytes[0];
}
END
xcc array.c
fails xsim a.xe
has err "the data stack has overflowed; make it larger with -fmigrate-stack=BYTES"
xcc array.c -fmigrate-stack=300000
xsim a.xe
xcc array.c -fmigrate-stack=3000000
fails xsim a.xe
has err "no memory for a movable thread's stacks"

fails xcc -target=XK-1A array.c
has err "build with -target=XS1-RV32"
fails xcc -target=XK-1A -fmigration-points array.c
has err "this board has no RV32 core"
fails xcc -fmigrate-stack=12k array.c
has err "give a whole number"
fails xcc -fmigrate=lazy array.c
has err "unknown option"
xcc -c array.c
fails xcc -target=XK-1A array.o
has err "array.o: it was compiled for a board with an RV32 core"

# The code generator can divide these only while it does not optimise.
cat >vectors.c <<'END'
typedef short Shorts __attribute__((vector_size(16)));
void divide(Shorts* x) { *x = *x / (Shorts){1, 4, 2, 8, 16, 64, 32, 128}; }
int main(void) {
  static Shorts x = {9, 9};
  divide(&x);
  return x[1] != 2;
}
END
xcc -fmigration-points -fmigrate-stress vectors.c
xsim a.xe
