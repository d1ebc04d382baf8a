#!/usr/bin/env bash
# The C library does what the host's does, and leaves room for a program.
source "$(dirname "$0")/../support/common.sh"

cat >library.c <<'EOF'
#include <complex.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void formats(void) {
  printf("%f %.3e %g %g %.17g %a %Lf\n", 3.14159, 12345.678, 1e-5, 1e300, 0.1, 1.5, 2.5L);
  printf("%lld %llx %" PRId64 " %zu %hhd %5s|%-5c|%+05d\n", -1234567890123LL, ~0ULL, INT64_MIN, sizeof(int), 300, "ab", 'c', 7);
  char word[8], text[8];
  long long big;
  double real;
  const int count = sscanf("abc -9000000000 6.25e-2", "%7s %lld %lf", word, &big, &real);
  printf("%d %s %lld %g %d %s\n", count, word, big, real, snprintf(text, sizeof text, "%f", 1234.5678), text);
  printf("%.17g %lld\n", strtod("2.2250738585072014e-308", NULL), strtoll("-0x123456789", NULL, 0));
  const time_t moment = 1000000000;
  printf("%s", asctime(gmtime(&moment)));
}

static void mathematics(volatile double x) {
  printf("%.12f %.12f %.12f %.12f %.12f\n", sin(x), exp(x), log(x), pow(x, 0.3), atan2(x, 3));
  printf("%.17g %g %g %.5f\n", sqrt(x), floor(-x), fmod(x, 0.75), cosf(x));
  const double complex z = (x + 2 * I) / (3 - x * I) * (1 + x * I);
  printf("%.12f %.12f\n", creal(z), cimag(z));
}

static void files(void) {
  FILE* file = fopen("data.txt", "w+");
  for (int i = 0; i < 300; ++i) fprintf(file, "line %03d\n", i);
  char line[20];
  fseek(file, 9 * 200, SEEK_SET);
  printf("%s", fgets(line, sizeof line, file));
  printf("at %ld\n", ftell(file));
  fclose(file);
  file = fopen("data.txt", "a");
  fputs("end", file);
  printf("at %ld\n", ftell(file));
  fclose(file);
  printf("%d\n", rename("data.txt", "moved.txt"));
  printf("%d\n", !fopen("moved.txt", "wx") && errno == EEXIST);
  printf("%d\n", remove("moved.txt"));
  printf("%d\n", !fopen("moved.txt", "r") && errno == ENOENT);
  file = tmpfile();
  fputs("kept", file), rewind(file);
  puts(fgets(line, sizeof line, file));
  int first, second;
  if (scanf("%d %d", &first, &second) == 2) printf("sum %d\n", first + second);
}

static int by_value(const void* a, const void* b) { return *(int*)a - *(int*)b; }
static int by_bytes(const void* a, const void* b) { return memcmp(a, b, 3); }

static void sorting(void) {
  for (int count = 0; count < 40; count += 1 + count / 4) {
    int numbers[40];
    char triples[121] = "";
    for (int i = 0; i < count; ++i) numbers[i] = i * i * 7 % 23;
    for (int i = 0; i < 3 * count; ++i) triples[i] = 'a' + i * i % 11;
    qsort(numbers, count, sizeof(int), by_value);
    qsort(triples, count, 3, by_bytes);
    for (int i = 0; i < count; ++i) printf("%d ", numbers[i]);
    puts(triples);
  }
}

static jmp_buf escape;
static void descend(int depth, int value) { depth ? descend(depth - 1, value) : longjmp(escape, value); }

static void goodbye(void) { printf("no newline at exit"); }

int main(void) {
  atexit(goodbye);
  formats();
  mathematics(2.5);
  files();
  sorting();
  switch (setjmp(escape)) {
    case 0: descend(5, 0);
    case 1: puts("zero became one"), descend(9, 42);
    case 42: puts("jumped");
  }
  static atomic_int counter = 5;
  int expected = 7;
  atomic_fetch_add(&counter, 2);
  const int swapped = atomic_compare_exchange_strong(&counter, &expected, 9);
  printf("%d %d\n", swapped, counter);
  static _Atomic struct Triple { int a, b, c; } triple;
  struct Triple one = {1, 2, 3}, two = {4, 5, 6};
  triple = one;
  two = atomic_exchange(&triple, two);
  printf("%d", two.c);
  printf(" %d", atomic_compare_exchange_strong(&triple, &one, one));
  printf(" %d\n", one.c);
}
EOF
gcc -w library.c -lm -latomic -o host
./host <<<'20 22' >expected
xcc -w -O2 -target=XS1-L-LARGE library.c -lm
xsim --max-cycles 1000000000 a.xe <<<'20 22' >actual
diff expected actual

# A program that prints a double leaves 24 KiB free.
cat >room.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  printf("%f\n", 0.1);
  printf("%d\n", malloc(24 * 1024) != NULL);
}
EOF
xcc room.c
same "$(xsim --max-cycles 10000000 a.xe)" $'0.100000\n1'

cat >print.c <<'EOF'
#include <print.h>
int main(void) {
  printintln(-2147483647 - 1), printuintln(-1), printhexln(0xbeef), printint(0), printcharln('!');
  printllongln(-9223372036854775807 - 1), printullongln(-1), printllonghexln(0x100000000);
  printstr("a"), printstrln("b");
  return printstrln(LONG);
}
EOF
long=$(printf '%0100d' 7)
xcc -DLONG="\"$long\"" print.c
xsim --max-cycles 1000000 a.xe >actual || status=$?
same "$status" 101
printf '%s\n' -2147483648 4294967295 BEEF '0!' -9223372036854775808 18446744073709551615 100000000 ab "$long" |
  diff - actual

printf '#include <assert.h>\nint main(int argc, char** argv) {\n  assert(argc == 5);\n}\n' >check.c
xcc check.c
fails xsim --max-cycles 1000000 a.xe
has err 'check.c:3: main: assertion failed: argc == 5'
