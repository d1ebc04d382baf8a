#!/usr/bin/env bash
# The rules of par: what is refused, what the message shows, and what is allowed.
source "$(dirname "$0")/common.sh"

refused <<'EOF'
int total;
void add(int &sum) { sum++; }
void count(void) { add(total); }
int show(void) { return total; }
int main(void) {
  par { count(); show(); }
  return 0;
}
EOF
same "$(grep '^a.xc' err)" "\
a.xc:6:3: error: 'total' is written in one thread of this par and used in another, which violates parallel usage rules
a.xc:2:22: note: 'total' is written here
a.xc:3:24: note: in 'add', which is given it here
a.xc:6:9: note: in 'count', which is called here
a.xc:4:25: note: 'total' is also read here
a.xc:6:18: note: in 'show', which is called here"

declarations='
#include <xs1.h>
out port p = XS1_PORT_1A;
struct { port a, b; } pins = {XS1_PORT_1B, XS1_PORT_1C};
struct Pair { int a, b; } pair;
union { int i; char c; } both;
int global;
void set(int &x) { x = 1; }
int get(int &x) { return x; }
void poke(int *x) { *x = 1; }
void elsewhere(int &x);
void look(const int &x);
int next(void) { static int n; return n++; }
void split(int &a, int &b) { par { a = 1; b = global; } }
void bump(void) { global++; }
void idle(void) {}
void run(void (*job)(void)) { job(); }
void (*const jobs[2])(void) = {bump, idle};
void use(chanend c) {}
void two(chanend c, chanend d) { par { c <: 1; d <: 1; } }'
program() { echo "$declarations void f(chanend end, int k) { int x, y, a[4]; chan c, d[2]; timer t; $1 }"; }

while read -r body; do
  program "$body" | refused 'violates parallel usage rules' || die "accepted: $body"
done <<'EOF'
par { x = 1; y = x; }
par { x++; x++; }
par { set(x); get(x); }
par { poke(&x); y = x; }
par { elsewhere(x); y = x; }
par { next(); next(); }
par { a[k] = 1; a[0] = 1; }
par { (a, char[])[0] = 1; a[1] = 1; }
par { both.i = 1; both.c = 1; }
par { pair.a = 1; { struct Pair copy = pair; } }
par (int i = 0; i < 2; i++) a[i / 2] = i;
par (int i = 0; i < 2; i++) {{ static int n; n++; }}
int &r = x; par { r = 1; y = x; }
int *q = a; par { q[1] = 1; y = a[1]; }
par { end :> x; y = x; }
par { p <: 0; p <: 1; }
par { pins.a <: 0; sync(pins.a); }
par { t :> x; t :> y; }
par { end <: 0; use(end); }
par { use(c); use(c); use(c); }
par { use(c); { x = 0; par { use(c); use(c); } } }
par { use(d[k]); use(d[1]); use(d[1]); }
split(x, x);
split(global, y);
two(c, c);
void (*job)(void) = bump; par { job(); y = global; }
void (*job)(void); job = k ? idle : &bump; par { (*job)(); y = global; }
par { run(bump); y = global; }
par { jobs[k](); y = global; }
EOF

while read -r body; do
  program "$body" >a.xc
  xcc -c a.xc || die "refused: $body"
done <<'EOF'
par { x = k; y = k; }
par { get(x); get(x); look(x); }
par { pair.a = 1; pair.b = 1; }
par { pins.a <: 0; pins.b <: 0; }
par (int i = 0; i < 4; i++) {{ int &r = a[i]; set(r); }}
par { poke(&a[0]); poke(&a[1]); }
par { use(c); use(c); } par { use(c); use(c); }
par { { x = 0; par { use(c); use(c); } } y = 0; }
par (int i = 0; i < 4; i++) use(d[i % 2]);
int *unsafe q = &x; unsafe { par { *q = 1; y = *q; } }
split(a[0], a[1]);
par { run(bump); run(idle); }
par (int i = 0; i < 2; i++) jobs[i]();
par (int i = 0; i < 3; i++) {{ if (i > 0) use(d[i - 1]); if (i < 2) use(d[i]); else x = 1; }}
EOF

# Across files, the mapper finds it. A static in one file is not the static of that name in another.
echo 'int shared; static int own; void writer(void) { own++; shared = 1; }' >one.xc
cat >two.xc <<'EOF'
extern int shared;
static int own;
static int fetch(void) { return SOURCE; }
void reader(void) { own += fetch(); }
EOF
echo 'void writer(void); void reader(void); int main(void) { par { writer(); reader(); } return 0; }' >main.xc
xcc -c -DSOURCE=shared one.xc two.xc main.xc
rm -f a.xe
fails xcc one.o two.o main.o
for text in "main.xc:1:56: error: 'shared' is written in one thread" "one.xc:1:56: note: 'shared' is written here" \
  "two.xc:3:33: note: 'shared' is also read here" "two.xc:4:28: note: in 'fetch'" "main.xc:1:72: note: in 'reader'"; do
  has err "$text"
done
[[ ! -e a.xe ]]
xcc -DSOURCE=own one.xc two.xc main.xc
xsim a.xe

# A guard may call a function in another file, and give it a reference, if it has no side effects.
cat >main.xc <<'EOF'
int ready(int &n);
int main(void) { timer t; int n = 1; select { case ready(n) => t :> void: break; } return 0; }
EOF
xcc main.xc -x xc - <<<'int ready(int &n) { return n; }'
xsim a.xe
fails xcc main.xc -x xc - <<<'int ready(int &n) { select { default: return n; } }'
has err 'main.xc:2:47: error: the guard and the resource of a case cannot use another select'

# In an unsafe block the threads may share the function's own variables, but not a global or a resource.
passes <<'EOF'
void put(int &x, chanend c) { x = 7; c <: 0; }
int main(void) { int x = 0; chan c; unsafe { par { put(x, c); { c :> int; CHECK(x == 7); } } } return 0; }
EOF
refused "'x' is written in one thread" <<<'int x; void f(void) { unsafe { par { x = 1; x = 2; } } }'
refused "'t' is used in two threads" <<<'void f(timer t) { unsafe { par { t :> void; t :> void; } } }'
