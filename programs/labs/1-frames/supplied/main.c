// Tests the functions of frames.S. The argument names one of them.
#include <stdio.h>
#include <string.h>

int weigh(int a, int b, int c, int d, int e, int f);
int sum_of(int (*f)(int), const int* values, unsigned count);
unsigned choose(unsigned n, unsigned k);

static int failures;

static void expect(const char* call, int got, int want) {
  printf("%s = %d", call, got);
  printf(got == want ? "\n" : ", but should be %d\n", want);
  failures += got != want;
}
#define EXPECT(call, want) expect(#call, call, want)

// It uses every register that the convention lets it.
static int square(int x) {
  __asm__ __volatile__("ldc r1, 99; ldc r2, 99; ldc r3, 99; ldc r11, 99" : : : "r1", "r2", "r3", "r11");
  return x * x;
}

int main(int argc, char** argv) {
  const char* part = argc == 2 ? argv[1] : "";
  if (!strcmp(part, "weigh")) {
    EXPECT(weigh(1, 0, 0, 0, 0, 0), 1);
    EXPECT(weigh(0, 0, 0, 0, 1, 0), 16);
    EXPECT(weigh(6, 5, 4, 3, 2, -1), 56);
  } else if (!strcmp(part, "sum_of")) {
    static const int values[] = {3, 4, -5, 6};
    EXPECT(sum_of(square, values, 0), 0);
    EXPECT(sum_of(square, values, 4), 86);
  } else if (!strcmp(part, "choose")) {
    EXPECT(choose(4, 0), 1);
    EXPECT(choose(5, 2), 10);
    EXPECT(choose(12, 7), 792);
    EXPECT(choose(100, 1), 100);
  } else {
    puts("usage: xsim --args frames.xe weigh|sum_of|choose");
    return 2;
  }
  return failures;
}
