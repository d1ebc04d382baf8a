#!/usr/bin/env bash
# A stack that nobody declares ends where its block, row, member or local array ends, or at the next coroutine.
# shellcheck disable=SC2016
# shellcheck source=../../support/common.sh
source "$(dirname "$0")/../../support/common.sh"

cat >switch.S <<'EOF'
  .globl switch_to
  .align 4
switch_to:  // void switch_to(void** save, void* sp)
  entsp 8
  stw r4, sp[1]; stw r5, sp[2]; stw r6, sp[3]; stw r7, sp[4]; stw r8, sp[5]; stw r9, sp[6]; stw r10, sp[7]
  ldaw r2, sp[0]
  stw r2, r0[0]
  set sp, r1
  ldw r4, sp[1]; ldw r5, sp[2]; ldw r6, sp[3]; ldw r7, sp[4]; ldw r8, sp[5]; ldw r9, sp[6]; ldw r10, sp[7]
  retsp 8
EOF
cat >coroutines.c <<'EOF'
#include <stdlib.h>
#include <string.h>
void switch_to(void** save, void* sp);
void *scheduler, *left;
int depth;
__attribute__((noinline)) int deep(int n) { volatile int k = n; return n ? deep(n - 1) + k : 0; }
void body(void) { for (;;) deep(depth), switch_to(&left, scheduler); }
void* start(unsigned* stack, int words, int frames) {
  depth = frames;
  stack[words - 1] = (unsigned)body;
  switch_to(&scheduler, stack + words - 9);
  return left;
}
void resume(void* sp) { depth = 0; switch_to(&scheduler, sp); }

unsigned rows[3][64], pool[192];
struct { int results[40]; unsigned stack[64]; int id; } tasks[2];
__attribute__((noinline)) void in_frame(int frames) { unsigned local[2][64]; resume(start(local[1], 64, frames)); }
void* outermost;
void generator(void) { in_frame(10), deep(80), in_frame(10), switch_to(&left, outermost); }
int main(int argc, char** argv) {
  const int frames = atoi(argv[2]);
  if (!strcmp(argv[1], "row")) resume(start(rows[2], 64, frames));
  if (!strcmp(argv[1], "member")) resume(start(tasks[1].stack, 64, frames));
  if (!strcmp(argv[1], "local")) in_frame(frames), deep(100);
  if (!strcmp(argv[1], "block")) {
    void* volatile below = malloc(400);
    resume(start(malloc(256), 64, frames));
  }
  // The lower one is never resumed, but it ran while the upper one was there.
  if (!strcmp(argv[1], "together")) {
    void* upper = start(pool + 128, 64, 0);
    start(pool + 64, 64, 0);
    depth = frames;
    switch_to(&scheduler, upper);
  }
  if (!strcmp(argv[1], "prepared")) {
    pool[191] = (unsigned)body;
    start(pool + 64, 64, 0);
    start(pool + 128, 64, frames);
  }
  // The lower one might have finished before the upper one was made.
  if (!strcmp(argv[1], "later")) {
    void* lower = start(pool + 64, 64, 0);
    start(pool + 128, 64, frames);
    resume(lower);
  }
  if (!strcmp(argv[1], "nested")) {
    static unsigned outer[400];
    outer[399] = (unsigned)generator;
    switch_to(&outermost, outer + 391);
  }
  // The memory of finished coroutines goes to a larger one.
  if (!strcmp(argv[1], "reuse")) {
    start(pool, 96, 0), resume(start(pool, 192, frames)), resume(start(pool, 96, 1));
    unsigned *first = malloc(256), *second = malloc(256);
    start(first, 64, 0), start(second, 64, 0);
    free(first), free(second);
    resume(start(malloc(516), 129, frames));
  }
}
EOF
xcc -O1 coroutines.c switch.S
for kind in 'row:its part of `rows`' 'member:its part of `tasks`' 'local:its part of `local`, a local of in_frame' \
  'block:its block from malloc' 'together:in `pool`' 'prepared:in `pool`' 'later:when that other stack was resumed'; do
  xsim --check-memory --args a.xe "${kind%%:*}" 10
  fails xsim --json run.json --args a.xe "${kind%%:*}" 35
  has err "${kind#*:}"
  same "$(jq -r '.overflows[0] | [.reserved_words, .backtrace[0].function] | join(" ")' run.json)" '64 deep'
done
xsim --args a.xe reuse 35
xsim --args a.xe nested 0

# Advice.
cat >endless.c <<'EOF'
#include <xcore/parallel.h>
__attribute__((noinline)) int down(int n) { volatile int k = n; return k == 0 ? 0 : down(n - 2) + k; }
DECLARE_JOB(job, (int));
#pragma stackfunction 20
void job(int n) { down(n); }
int main(int argc, char** argv) { PAR_JOBS(PJOB(job, (0)), PJOB(job, (39 + argc))); }
EOF
xcc -O1 endless.c
fails xsim --args a.xe odd
has err 'the recursion may be endless'
fails xsim a.xe
lacks err 'recursion of'
lacks err 'be endless'

cat >lazy.c <<'EOF'
#include <lazy.h>
__attribute__((noinline)) int large(int n) { volatile int a[1000]; a[n] = n; return a[n]; }
int root(int n) { int a, b; LFORK2(a, large, n, b, large, n); return a + b; }
int main(void) { return lazy_run(1, root, 0); }
EOF
xcc -O1 lazy.c
fails xsim a.xe
has err 'raise `reserve_words`'

# An RTOS leaves a task by way of its kernel stack. The first task is never resumed, so the second may have its memory.
cat >kernel.S <<'EOF'
.section .dp.bss, "awd", @nobits
.type pool, @object; .size pool, 400; .align 8
pool: .space 400
.type kernel, @object; .size kernel, 80
kernel: .space 80
.text; .globl main; .align 4
main: ldaw r3, sp[0]
  ldaw r0, dp[kernel + 72]; stw r3, r0[0]; set sp, r0; krestsp 0
  ldaw r0, dp[pool + 200]; set sp, r0; extsp 10; stw r0, sp[1]
  kentsp 0
  ldaw r0, dp[pool + 392]; set sp, r0; extsp 10; stw r0, sp[1]
  kentsp 0
  ldaw r0, dp[pool + 352]; set sp, r0; extsp WORDS; stw r0, sp[1]
  set sp, r3
  ldc r0, 0; retsp 0
EOF
xcc -DWORDS=70 kernel.S
xsim a.xe
xcc -DWORDS=95 kernel.S
fails xsim a.xe
has err 'stack overflow'
