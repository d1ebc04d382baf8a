// Parallel loops. A range is halved until it is no longer than the grain, so the oldest seed, which is the
// one that a thief takes, is always the largest piece of work.
#include <lazy.h>

typedef struct {
  unsigned grain;
  int (*body)(int, void*);
  void* context;
  int (*combine)(int, int);
} Loop;

// Never empty.
typedef struct {
  const Loop* loop;
  int begin, end;
} Range;

static int reduce_in_order(const Range* range) {
  const Loop* loop = range->loop;
  int result = loop->body(range->begin, loop->context);
  for (int i = range->begin + 1; i < range->end; i++)
    result = loop->combine(result, loop->body(i, loop->context));
  return result;
}

static int reduce(const Range* range) {
  const unsigned length = (unsigned)range->end - (unsigned)range->begin;
  if (length == 1 || length <= range->loop->grain) return reduce_in_order(range);
  const int middle = range->begin + (int)(length / 2);
  const Range lower = {range->loop, range->begin, middle}, upper = {range->loop, middle, range->end};
  int left, right;
  LFORK2(left, reduce, &lower, right, reduce, &upper);
  return range->loop->combine(left, right);
}

int lazy_reduce(int begin, int end, unsigned grain, int (*body)(int, void*), void* context,
                int (*combine)(int, int), int identity) {
  if (begin >= end) return identity;
  const Loop loop = {grain, body, context, combine};
  return reduce(&(Range){&loop, begin, end});
}

typedef struct {
  void (*body)(int, void*);
  void* context;
} Effect;

static int perform(int i, void* context) {
  const Effect* effect = context;
  effect->body(i, effect->context);
  return 0;
}

static int ignore(int left, int right) { return left | right; }

void lazy_for(int begin, int end, unsigned grain, void (*body)(int, void*), void* context) {
  lazy_reduce(begin, end, grain, perform, &(Effect){body, context}, ignore, 0);
}
