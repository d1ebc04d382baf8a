#!/usr/bin/env bash
# <xcore/parallel.h>: arguments of every kind reach their jobs, which run at once and are all waited for.
source "$(dirname "$0")/../support/common.sh"

cat >jobs.c <<'END'
#include <assert.h>
#include <stdio.h>
#include <xcore/channel.h>
#include <xcore/parallel.h>

typedef struct { int a, b, c; } Triple;
static unsigned threads[8];

DECLARE_JOB(none, (void));
DECLARE_JOB(untyped, (void*));
DECLARE_JOB(many, (char, long long, double, Triple, const int[], int (*)(int), short));
DECLARE_JOB(relay, (chanend_t, chanend_t));
DECLARE_JOB(ends, (chanend_t, chanend_t, int*));

static int twice(int n) { return 2 * n; }
void none(void) { ++threads[__builtin_getid()]; }
void untyped(void* p) { ++*(int*)p; }

void many(char c, long long wide, double real, Triple t, const int list[], int (*f)(int), short last) {
  printf("%c %lld %.1f %d %d %d %d\n", c, wide, real, t.c, list[1], f(4), last);
}

void relay(chanend_t in, chanend_t out) { chan_out_word(out, chan_in_word(in) + 1); }

void ends(chanend_t out, chanend_t in, int* result) {
  chan_out_word(out, *result);
  *result = chan_in_word(in);
}

// To clang this is a leaf, and so it may keep a variable at sp[0].
__attribute__((noinline)) static int leaf(void) {
  volatile int kept = 5;
  PAR_JOBS(PJOB(none, ()), PJOB(none, ()), PJOB(none, ()), PJOB(none, ()), PJOB(none, ()), PJOB(none, ()),
           PJOB(none, ()), PJOB(none, ()));
  return kept;
}

int main(void) {
  assert(leaf() == 5);
  for (int i = 0; i < 8; ++i) assert(threads[i] == 1);

  int count = 0, once = 0, list[] = {1, 2};
  PAR_JOBS(PJOB(untyped, (&count)));
  PAR_JOBS(PJOB(untyped, (&count)), PJOB(many, ('x', 1LL << 40, 1 + once++, (Triple){1, 2, 3}, list, twice, -7)));
  PAR_FUNCS(PFUNC(untyped, &count), PFUNC(untyped, &once));
  assert(count == 3 && once == 2);

  const channel_t a = chan_alloc(), b = chan_alloc(), c = chan_alloc();
  for (int turn = 0; turn < 20; ++turn) {
    PAR_JOBS(PJOB(relay, (a.end_b, b.end_a)), PJOB(ends, (a.end_a, c.end_b, &count)), PJOB(relay, (b.end_b, c.end_a)));
  }
  printf("%d\n", count);
}
END
for level in -O0 -O1 -O2 -Os; do
  xcc $level -std=c11 -pedantic -Wno-gnu-zero-variadic-macro-arguments -Wall -Wextra -Werror jobs.c
  same "$(xsim --max-cycles 10000000 a.xe | xargs)" 'x 1099511627776 1.0 3 2 8 -7 43'
done

fails xcc -x c - <<'END'
#include <xcore/parallel.h>
DECLARE_JOB(f, (int, int));
int main(void) { PAR_JOBS(PJOB(f, (1, 2)), PJOB(f, (1))); }
END
has err 'too few arguments'
