// qsort as a heapsort: n log n at worst, and a small fixed stack, which the mapper can bound.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>

typedef struct {
  char* base;
  size_t size;
  int (*compare)(const void*, const void*);
  int (*compare_with)(const void*, const void*, void*);
  void* context;
} Array;

static void swap(const Array* array, size_t i, size_t j) {
  typedef uint32_t __attribute__((may_alias)) Word;
  char *a = array->base + i * array->size, *b = array->base + j * array->size;
  if (((uintptr_t)a | array->size) % sizeof(Word) == 0) {
    for (size_t n = array->size / sizeof(Word); n--;) {
      const Word kept = ((Word*)a)[n];
      ((Word*)a)[n] = ((Word*)b)[n];
      ((Word*)b)[n] = kept;
    }
    return;
  }
  for (size_t n = array->size; n--;) {
    const char kept = a[n];
    a[n] = b[n];
    b[n] = kept;
  }
}

static int less(const Array* array, size_t i, size_t j) {
  const char *a = array->base + i * array->size, *b = array->base + j * array->size;
  return (array->compare ? array->compare(a, b) : array->compare_with(a, b, array->context)) < 0;
}

static size_t parent(size_t node) { return (node - 1) / 2; }

// An element from the bottom of the heap usually belongs near it. So this follows the larger children all the
// way down and then looks upwards, which takes half the comparisons of testing it at each level.
static void sift_down(const Array* array, size_t root, size_t count) {
  size_t place = root;
  for (size_t child; (child = 2 * place + 1) < count;) {
    place = child + (child + 1 < count && less(array, child, child + 1));
  }
  while (place != root && less(array, place, root)) place = parent(place);
  for (; place != root; place = parent(place)) swap(array, root, place);
}

static void sort(const Array* array, size_t count) {
  for (size_t root = count / 2; root--;) sift_down(array, root, count);
  while (count > 1) {
    swap(array, 0, --count);
    sift_down(array, 0, count);
  }
}

void qsort(void* base, size_t count, size_t size, int (*compare)(const void*, const void*)) {
  sort(&(Array){.base = base, .size = size, .compare = compare}, count);
}

void qsort_r(void* base, size_t count, size_t size, int (*compare)(const void*, const void*, void*),
             void* context) {
  sort(&(Array){.base = base, .size = size, .compare_with = compare, .context = context}, count);
}
