// Four programs on every number of threads, at many yield intervals, and with seeded delays at the start of
// their children. Each must give what is known to be the answer, and leave the heap as it found it.
#include <assert.h>
#include <lazy.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "delay.h"

static unsigned seed;

static void jitter(unsigned key) {
  if (seed) delay((key + seed) * seed * 2654435761u >> 25);
}

static int fib(int n) {
  jitter(n);
  if (n < 2) return n;
  int a, b;
  LFORK2(a, fib, n - 1, b, fib, n - 2);
  return a + b;
}

// The queens so far, and the squares of this row that are still to be tried.
typedef struct {
  unsigned columns, left, right, squares;
} Board;
enum { ROW = (1 << 6) - 1 };

static int queens(const Board* board) {
  jitter(board->squares);
  if (board->columns == ROW) return 1;
  if (!board->squares) return 0;
  const unsigned square = board->squares & -board->squares;
  Board placed = {board->columns | square, (board->left | square) << 1, (board->right | square) >> 1, 0};
  placed.squares = ROW & ~(placed.columns | placed.left | placed.right);
  Board skipped = *board;
  skipped.squares -= square;
  int a, b;
  LFORK2(a, queens, &placed, b, queens, &skipped);
  return a + b;
}

typedef struct {
  int *values, count;
} Span;

// Its buffer comes from the heap that the stacklets share.
static void sort(const Span* span) {
  jitter(*span->values);
  if (span->count < 2) return;
  const Span lower = {span->values, span->count / 2},
             upper = {span->values + lower.count, span->count - lower.count};
  LPAR2(sort, &lower, sort, &upper);
  int* merged = malloc(span->count * sizeof(int));
  assert(merged);
  for (int to = 0, i = 0, j = 0; to < span->count; to++) {
    const int from_lower = j == upper.count || (i < lower.count && lower.values[i] < upper.values[j]);
    merged[to] = from_lower ? lower.values[i++] : upper.values[j++];
  }
  memcpy(span->values, merged, span->count * sizeof(int));
  free(merged);
}

static int twig(int n) {
  jitter(n);
  return n + fib(n % 4);
}

// Deeper than a stacklet and than a seed stack. The spine is now the first child and now the second.
static int lopsided(int n) {
  if (n == 0) return 0;
  int a, b;
  if (n % 4) {
    LFORK2(a, lopsided, n - 1, b, twig, n);
  } else {
    LFORK2(a, twig, n, b, lopsided, n - 1);
  }
  return a + b;
}

static unsigned steals, promotions, extensions;

static void tally(int threads) {
  assert(lazy_statistics.hardware_threads == (unsigned)threads);
  assert(lazy_statistics.live_stacklets == 0);
  assert(threads > 1 || lazy_statistics.steals == 0);
  steals += lazy_statistics.steals;
  promotions += lazy_statistics.promotions;
  extensions += lazy_statistics.extensions;
}

static void run_all(int threads) {
  const size_t heap = mallinfo().uordblks;

  assert(lazy_run(threads, fib, 12) == 144);
  tally(threads);

  assert(lazy_run(threads, queens, (&(Board){.squares = ROW})) == 4);
  tally(threads);

  static int values[64];
  for (int i = 0; i < 64; i++) values[i] = i * 37 % 64;
  lazy_run(threads, sort, (&(Span){values, 64}));
  for (int i = 0; i < 64; i++) assert(values[i] == i);
  tally(threads);

  // The numbers from 1 to SPINE, and fib(0) + ... + fib(3), which is 4, for every four of them.
  assert(lazy_run(threads, lopsided, SPINE) == SPINE * (SPINE + 1) / 2 + SPINE);
  tally(threads);

  assert(mallinfo().uordblks == heap);
}

int main(int argc, char** argv) {
  const unsigned seeds = argc > 1 ? atoi(argv[1]) : 0;
  static const unsigned intervals[] = {0, 1, 2, 3, 5, 8, 21, 100};
  for (int threads = 1; threads <= 8; threads++) {
    seed = 0;
    for (unsigned i = 0; i < 8; i++) {
      lazy_settings.yield_interval = intervals[i];
      run_all(threads);
    }
    for (seed = 1; seed <= seeds; seed++) {
      lazy_settings.yield_interval = seed % 2 ? 0 : intervals[seed / 2 % 8];
      run_all(threads);
    }
  }
  printf("steals %u, promotions %u, extensions %u\n", steals, promotions, extensions);
  assert(steals > 1000 && promotions > 1000 && extensions > 50);
  return 0;
}
