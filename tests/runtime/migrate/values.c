// Every kind of value that a frame can hold, kept across migrations. On the host, `hop` does nothing.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

void hop(void);  // in another file
static volatile int one = 1;

APART static long long wide(char c, long long a, short s, double d, long long b, float f, unsigned char u,
                            long long on_stack, double also, int last) {
  hop();
  const double product = d * f + also;
  hop();
  return a * b + c + s + u + on_stack / 3 + (long long)(product * 1000) + last;
}

typedef struct {
  char tag;
  long long big;
  double real;
  short small[5];
} Record;

APART static Record changed(Record r, int depth) {
  r.big += r.small[depth]++;
  hop();
  if (depth < 4) r.real += changed(r, depth + 1).big;
  return r;
}

APART static double sum_of(const char* kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  double sum = 0;
  for (const char* kind = kinds; *kind; ++kind) {
    hop();
    if (*kind == 'i') sum += va_arg(list, int);
    if (*kind == 'l') sum += va_arg(list, long long);
    if (*kind == 'd') sum += va_arg(list, double);
    if (*kind == 'p') sum += *va_arg(list, int*);
    if (*kind == 'r') sum += va_arg(list, Record).big;
  }
  sum += va_arg(copy, int);
  va_end(copy);
  va_end(list);
  return sum;
}

APART static void say(const char* format, ...) {
  va_list list;
  va_start(list, format);
  hop();
  vprintf(format, list);
  va_end(list);
}

APART static int triangle(int n) {
  int total = 0;
  for (int size = 1; size <= n; ++size) {
    int row[size];
    for (int i = 0; i < size; ++i) row[i] = i * size;
    hop();
    total += row[size - 1] + (size == 3 ? triangle(n - 2) : 0);
  }
  return total;
}

typedef struct Link {
  const struct Link* older;
  int value;
} Link;

APART static int chain(const Link* older, int length) {
  const Link link = {older, length * length};
  hop();
  if (length > 0) return chain(&link, length - 1) + link.value;
  int sum = 0;
  for (; older; older = older->older) sum = 3 * sum + older->value;
  return sum;
}

// These pointers stay in registers and arguments, so what they point to moves with the frames.
APART static int* larger(int* a, int* b, int depth) {
  int own[3] = {depth, *a, *b};
  hop();
  if (depth > 0) *a += *larger(&own[1], depth % 2 ? b : &own[2], depth - 1) + own[0];
  hop();
  return *a > *b ? a : b;
}

APART static int walk(const short* first, const short* end) {
  int sum = 0;
  for (; first != end; ++first) {
    hop();
    sum += *first;
  }
  return sum;
}

APART static int distance(void) {
  char text[20] = "a stack, rewritten";
  char* at = text;
  for (; *at != ','; ++at) hop();
  return at - text;
}

static int* remembered;
APART static void through_global(void) {
  hop();
  ++*remembered;
}

static int twice(int n) { return hop(), 2 * n; }
static int negated(int n) { return -n; }
static int (*volatile functions[])(int) = {twice, negated, abs};
static double (*volatile variadic)(const char*, ...) = sum_of;

static int by_size(const void* a, const void* b) { return hop(), *(const int*)a - *(const int*)b; }

APART static int pick(int n) {
  switch (n) {
    case 0: hop(); return 10;
    case 1: return twice(n);
    case 2: return 31;
    case 3: hop();  // fall through
    case 4: return n + 50;
    default: return -1;
  }
}

int main(void) {
  printf("%lld\n",
         wide(one, 1LL << 33, -300 * one, 2.5, -7 * one, 1.25f, 200, one * 90000000000LL, 0.125, 9));

  Record record = {'r', 1LL << 40, 0.5, {1, 2, 3, 4, 5 * one}};
  const Record after = changed(record, 0);
  printf("%c %lld %.1f %d %d\n", after.tag, after.big, after.real, after.small[0], record.small[0]);

  int local = 1000;
  printf("%.2f\n", sum_of("ildprilld", 1, 1LL << 35, 0.25, &local, record, 2, 3LL, 4LL, 0.5));
  printf("%.2f\n", variadic("il", 5, 6LL));
  say("%d %lld %s %.3f %d %d %lld %d %d\n", 1, 1LL << 36, "text", 3.25, 5, 6, -7LL, 8, 9);
  printf("%d %d %d\n", triangle(5 * one), chain(NULL, 8 * one), distance());

  int a = 3, b = 4;
  int* const winner = larger(&a, &b, 6 * one);
  hop();
  *winner += 100;
  const short row[] = {1, 20, 300, 4000 * one};
  printf("%d %d %d\n", a, b, walk(row, row + 4));

  int counted = 0;
  remembered = &counted;
  const uintptr_t as_number = (uintptr_t)&local;
  through_global();
  through_global();
  hop();
  printf("%d %d %d\n", counted, *(int*)as_number, as_number == (uintptr_t)&local);

  for (int i = 0; i < 6; ++i) {
    hop();
    printf("%d %d %d\n", functions[i % 3](-i), functions[i % 3] == twice, pick(i));
  }

  // One heap, and the library calls back.
  int* blocks[4];
  for (int i = 0; i < 4; ++i) {
    hop();
    blocks[i] = malloc(5 * sizeof(int));
    memcpy(blocks[i], (int[]){5, i, 9, -i, 2}, 5 * sizeof(int));
    qsort(blocks[i], 5, sizeof(int), by_size);
    if (i > 0) free(blocks[i - 1]);
    printf("%d %d %d\n", blocks[i][0], blocks[i][2], blocks[i][4]);
  }
  return 0;
}
