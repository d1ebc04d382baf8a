#!/usr/bin/env bash
# shellcheck disable=SC2016 # the messages hold backquotes
# Where the instructions alone give no bound: recursion, alloca, pragmas, and calls through pointers.
source "$(dirname "$0")/../../support/common.sh"

# Builds the standard input, whose function `job` is then run as a child.
build() {
  cat >job.c
  cat >main.c <<'END'
#include <xcore/parallel.h>
void job(void*);
static void rest(void* p) {}
int main(void) { PAR_FUNCS(PFUNC(rest, 0), PFUNC(job, 0)); }
END
  xcc main.c job.c "$@"
}

# It runs within its stack, and contradicts nothing.
runs() {
  xsim --stack-report --json run.json a.xe >out 2>err || die "$(<err)"
  same "$(jq -c .stack_warnings run.json)" '[]'
}
reserved() { jq '.stacks[] | select(.entry == "job") | .reserved_words' run.json; }

recursive='static int odd(int);
static int __attribute__((noinline)) even(int n) { volatile int k = n; return n ? odd(n - 1) + k : 0; }
static int __attribute__((noinline)) odd(int n) { volatile int k = n; return n ? even(n - 1) + k : 0; }
void job(void* p) { even(6 + (int)p); }'

fails build -O2 <<<"$recursive"
same "$(<err)" 'xcc: main.c:4: cannot size the stack of job: it has no bound
  job calls even at job.c:4
  even calls odd at job.c:2
  odd calls even at job.c:3, which makes a cycle
  put `#pragma stackfunction N` before even (job.c:2), where N is the most words that it and its callees need'
[[ ! -e a.xe ]]

# The pragma is read as the preprocessor reads it, and holds on a function that would be inlined.
for level in -O0 -O2; do
  build $level <<'END'
#define WORDS (60)
#if 0
#pragma stackfunction 1
#endif
/* #pragma stackfunction 2 */
const char* text = "#pragma stackfunction 3";
_Pragma("stackfunction WORDS") struct between { int i; };
static inline int count(int n);
void job(void* p) { volatile int n = count(3 + (int)p); }
static inline int count(int n) { char a[4 * n + 1]; __asm__("" : : "r"(a)); return n ? count(n - 1) + 1 : 0; }
END
  runs
  (($(reserved) > 60 && $(reserved) < 70))
done

# A declaration in another file will do, and so will a source that was only preprocessed.
printf '#pragma stackfunction 77\r\nvoid job(void*);\r\n' >promise.c
xcc -E promise.c -o promise.i
build promise.i <<<"$recursive"
runs
same "$(reserved)" 77

for bad in '#pragma stackfunction' '#pragma stackfunction many' '#pragma stackfunction -1' \
  $'void f(void) {\n#pragma stackfunction 4\n}' '__attribute__((fptrgroup(3)))'; do
  fails build <<<"$bad"$'\nvoid job(void* p) {}'
  has err 'job.c:'
done

fails build <<<'void job(void* p) { volatile char a[(int)p + 1]; a[0] = 0; }'
has err 'as alloca and variable-length arrays do, at job.c:1'

# A call still counts after a block of fixed size is given back through memory.
cat >block.s <<'END'
    .globl block
block: entsp 3; stw r10, sp[1]; ldaw r10, sp[0]; stw r10, r10[2]
    ldc r0, 20; ldaw r0, r10[-r0]; set sp, r0
    ldw r0, r10[2]; set sp, r0
    bl large
    set sp, r10; ldw r10, sp[1]; retsp 3
large: entsp 100; retsp 100
END
build block.s <<<'void block(void); void job(void* p) { block(); }'
runs

fails build <<'END'
#include <xcore/parallel.h>
static void rest(void* p) {}
void job(void* p) { if (p) PAR_FUNCS(PFUNC(rest, 0), PFUNC(job, 0)); }
END
has err 'job starts job at job.c:3'
has err '#pragma stackfunction'

cat >par.xc <<'END'
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(void) {
  par { fib(3); fib(4); }
  return 0;
}
END
fails xcc par.xc
has err 'par.xc:3: cannot size the stack of'
has err 'before fib (par.xc:1)'

# The last stack needs no bound.
echo "$recursive int main(void) { job(0); }" | xcc -x c - -report >report
has report MAYBE
has report 'thread 0: no bound'
xsim a.xe

# The library's own indirect calls, and callbacks that call back into it, need no annotation.
for level in -O0 -O2; do
  build $level <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int compare(const void* a, const void* b) { return printf(".") * (*(int*)a - *(int*)b); }
static void farewell(void) { puts("bye"); }
static void finish(void) { exit(0); }
static void __attribute__((noinline)) apply(void (*action)(void)) { action(); }
void job(void* p) {
  int a[] = {2, 1}, n;
  char names[][4] = {"b", "a"};
  qsort(a, 2, sizeof *a, compare);
  qsort(names, 2, sizeof *names, (int (*)(const void*, const void*))strcmp);
  sscanf("5", "%d", &n);
  printf("%d %s %.1f\n", a[0], names[0], n / 2.0);
  atexit(farewell);
  apply(finish);
}
END
  runs
  same "$(xsim a.xe | tr -d . | xargs)" '1 a 25 bye'
done

# However a pointer travels, the function behind it is counted; one that cannot get there is not.
printf '%s\n' '.globl from_assembly; from_assembly: ldap r11, large; mov r0, r11; retsp 0' >helper.s
while IFS='|' read -r declarations statements; do
  for level in -O0 -O2; do
    build $level helper.s <<END
#include <stdarg.h>
#include <string.h>
#define APART __attribute__((noinline))
typedef void Action(void);
APART void large(void) { int a[200]; a[0] = 0; __asm__("" : : "r"(a) : "memory"); }
APART static void small(void) { __asm__(""); }
APART static void larger(void) { int a[400]; a[0] = 0; __asm__("" : : "r"(a) : "memory"); }
Action* volatile elsewhere;
$declarations
void job(void* p) { elsewhere = larger; $statements }
END
    runs
    (($(reserved) >= 200 && $(reserved) < 400)) || die "$(reserved) words for: $statements"
  done
done <<'END'
Action* table[] = {small, large};|table[!p]();
struct { int i; Action* f; } object = {1, large};|object.f();
struct A { Action* f; } a = {large}, b;|memcpy(&b, &a, sizeof a); b.f();
struct A { Action* f; } a = {large}; struct B { Action* g; };|((struct B*)&a)->g();
APART Action* pick(int n) { return n ? small : large; }|pick((int)p)();
APART void set(Action** out) { *out = large; }|Action* f; set(&f); (*f)();
void* volatile data;|data = large; ((Action*)data)();
volatile unsigned number;|number = (unsigned)large; ((int (*)(int))number)(1);
volatile union { void* data; Action* f; } both;|both.data = large; both.f();
struct A { Action* f; } a = {large}; volatile union { struct A a; struct { int (*g[1])(int); } b; } both;|both.a = a; both.b.g[0](1);
volatile union { struct { Action* f; } a; void* data; } both = {{large}};|((Action*)both.data)();
volatile union { void* data; struct { Action* f; }; } both, *where = &both;|both.data = large; where->f();
APART void each(int n, ...) { va_list l; va_start(l, n); va_arg(l, Action*)(); va_end(l); }|each(1, large);
APART void apply(Action* f) { f(); } void (*volatile outer)(Action*) = apply;|outer(large);
Action* volatile hook = large; static void inner(void) { hook(); } static void apply(Action* f) { f(); }|apply(inner);
Action* from_assembly(void);|from_assembly()();
struct A; struct B; APART void m(struct A* a) { large(); } struct V { int i; void (*f)(struct A*); } v = {0, m}; struct W { int i; void (*f)(struct B*); }; APART void use(struct W* w) { w->f(0); }|use((struct W*)&v);
struct { Action* f; } object = {large}; APART void use(void** words) { ((Action*)*words)(); }|use((void**)&object);
void* volatile data = large;|void* d = data; Action* f; memcpy(&f, &d, 4); f();
Action* volatile hook = large; int (*volatile other)(int); static void end(int* i) { hook(); }|int i __attribute__((cleanup(end))); if (other) other(1);
struct E { Action* f; }; __attribute__((section("list"), used)) static const struct E e = {large}; extern const struct E __start_list[];|__start_list[0].f();
__attribute__((section("list"), used)) static Action* const e = large; extern Action* const __start_list[];|__start_list[0]();
_Atomic(Action*) shared;|shared = large; __c11_atomic_load(&shared, __ATOMIC_SEQ_CST)();
APART void copy(void* to, void* from) { *(int*)to = *(int*)from; }|Action* f = large; int bits; copy(&bits, &f); ((Action*)bits)();
APART void copy(char* to, char* from) { for (int i = 0; i < 4; i++) to[i] = from[i]; }|void* d = large; Action* f; copy((char*)&f, (char*)&d); f();
struct A { int i; Action* f; } a = {0, large}; struct B { int i; int (*g)(int); }; APART void use(void* v) { ((struct B*)v)->g(1); }|use(&a);
struct A { int i; Action* f; } a = {0, large}; APART void use(void* v) { (*(int (**)(int))((char*)v + 4))(1); }|use(&a);
struct A { Action* f; } a; APART void fill(void* v) { *(void**)v = large; }|fill(&a); a.f();
struct A { Action* f; } a = {large}; struct B { int (*g)(int); }; volatile unsigned word;|word = (unsigned)&a; ((struct B*)word)->g(1);
END

# A structure that goes through a `void*` and back keeps its members apart, so there is no false cycle.
build -O2 <<'END'
#include <stdlib.h>
#include <string.h>
struct Device { void (*write)(char); void (*flush)(void*); };
static void write(char c) {}
static void flush(void* device) { ((struct Device*)device)->write(0); }
void job(void* p) {
  struct Device* volatile device = memset(malloc(sizeof *device), 0, sizeof *device);
  *device = (struct Device){write, flush};
  device->flush(device);
}
END
runs

# The mapper does not see what assembly does with memory. The report says so.
build <<'END'
int (*volatile copy)(int);
void large(void) { volatile int a[50]; a[0] = a[49] = 0; }
void job(void* p) { void (*f)(void) = large; __asm__("ldw r11, %0[0]; stw r11, %1[0]" : : "r"(&f), "r"(&copy) : "r11", "memory"); copy(1); }
END
fails xsim a.xe
has err 'did not expect job (job.c:3) to call large through a pointer'

# Calls through one table share a list of targets, so the executable grows in step with the program.
size_with() {
  for n in $(seq "$1"); do echo "int f$n(int i) { return table[i](i) + $n; }"; done |
    cat <(echo 'extern int (*table[])(int);') - <(echo "int (*table[])(int) = {$(seq -f 'f%g,' "$1")};") >table.c
  echo 'int main(int n) { return table[n](n); }' >>table.c
  xcc -w table.c
  stat -c %s a.xe
}
(($(size_with 800) < 9 * $(size_with 100)))

# Two fields of one type cannot be told apart, until a group does it.
layers() {
  build -O2 -D"GROUP(name)=$1" "${@:2}" <<'END'
struct Device { GROUP("writers") void (*write)(void); GROUP("flushers") void (*flush)(void); };
extern struct Device device;
GROUP("writers") static void write(void) { volatile int a[30]; a[0] = a[29] = 0; }
GROUP("flushers") static void flush(void) { device.write(); }
struct Device device = {write, flush};
void stray(void) {}
void job(void* p) {
#ifdef STRAY
  device.flush = stray;
  __asm__("" : : : "memory");
#endif
  device.flush();
}
END
}
fails layers ''
has err 'flush may call flush through a pointer at job.c:4, which makes a cycle'
has err fptrgroup
layers '__attribute__((fptrgroup(name)))'
runs
layers '__attribute__((fptrgroup(name)))' -DSTRAY
xsim --stack-report a.xe >err 2>&1
has err 'contradicts `fptrgroup("flushers")`'

optional='__attribute__((fptrgroup("typo"))) void (*volatile f)(void); void job(void* p) { if (f) f(); }'
build <<<"$optional"
fails build <<<"$optional"' __attribute__((fptrgroup("type"))) void g(void) {} void (*volatile f)(void) = g;'
has err 'fptrgroup("typo") at job.c:1, and no function is in that group'
