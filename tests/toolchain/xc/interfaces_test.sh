#!/usr/bin/env bash
# Interfaces: calls, results, references, notifications and guards, on one tile and between two.
source "$(dirname "$0")/common.sh"

xcc_options=(-target=XCORE-200-EXPLORER)

# near_and_far TEXT: the program prints that with FAR as the first tile, and as the second.
near_and_far() {
  local program tile
  program=$(cat)
  for tile in 0 1; do
    printf '#include <platform.h>\n#define FAR tile[%d]\n%s\n' "$tile" "$program" | prints "$1"
  done
}

# Arguments and results of every kind, and a client's memory as the server sees it.
near_and_far '' <<'EOF'
#include <string.h>
struct Pair { char tag; int x : 5; long long wide; };
typedef interface store_if {
  {char, long long, float} mix(short a, struct Pair p, double d);
  void scale(int a[], int &total, int &?unused);
  void copy(unsigned char to[n], unsigned n, const char from[4]);
  struct Pair change(struct Pair &p, int grid[2][3]);
  void stop();
} store_if;
extends client interface store_if : {
  inline int sum(client store_if self, int x) { int a[2] = {x, x}, total; self.scale(a, total, null); return total; }
}
static void bump(int &x) { x++; }
void serve(server store_if i) {
  while (1) select {
    case i.mix(short a, struct Pair p, double d) -> {char c, long long wide, float f}:
      c = p.tag; wide = p.wide + a; f = d / 2;
      { int c = 0; if (!c) break; }
      break;
    case i.scale(int a[], int &total, int &?unused):
      CHECK(isnull(unused));
      total = 0;
      for (unsigned k = 0; k < sizeof a / sizeof(int); k++) total += a[k] *= 2;
      bump(total);
      break;
    case i.copy(unsigned char to[n], unsigned n, const char from[4]):
      memcpy(to, "abcdefghij", n);
      memcpy(&to[1], from + 1, 2);
      break;
    case i.change(struct Pair &p, int grid[2][3]) -> struct Pair old:
      old = p; p.x++; p.wide = grid[1][2]--;
      break;
    case i.stop(): return;
  }
}
void use(client store_if i) {
  struct Pair p = {'t', 3, 1ll << 40};
  char c; long long wide; float f;
  {c, wide, f} = i.mix(-1, p, 3.0);
  CHECK(c == 't' && wide == (1ll << 40) - 1 && f == 1.5);
  int a[3] = {1, 2, 3}, total, grid[2][3] = {{0}, {0, 0, 9}};
  i.scale(a, total, null);
  CHECK(total == 13 && a[2] == 6 && i.sum(5) == 21);
  unsigned char text[12] = "...........";
  i.copy(text, 9, "WXY");
  CHECK(!memcmp(text, "aXYdefghi..", 11));
  struct Pair old = i.change(p, grid);
  CHECK(old.x == 3 && p.x == 4 && p.wide == 9 && grid[1][2] == 8);
  i.stop();
}
int main(void) {
  store_if i;
  par { on tile[0]: use(i); on FAR: serve(i); }
  return 0;
}
EOF

# A notification is seen once, however often it is sent, and a clearing call drops one that was not seen.
# A guard holds one client back while others are served. A select function can be a case.
near_and_far '' <<'EOF'
interface queue_if {
  [[guarded]] void put(int x);
  [[clears_notification]] int get(void);
  [[notification]] slave void ready(void);
  void stop(void);
};
select control(server interface queue_if q[n], unsigned n, int &running) {
  case q[int k].stop(): running--; break;
}
void queue(server interface queue_if q[n], unsigned n) {
  int value, is_full = 0, running = n;
  while (running) select {
    case (unsigned k = 0; k < n; k++) !is_full => q[k].put(int x):
      value = x + 100 * k; is_full = 1; q[0].ready(); q[0].ready();
      break;
    case q[0].get() -> int x: x = value; is_full = 0; break;
    case control(q, n, running);
  }
}
void produce(client interface queue_if q) { for (int x = 0; x < 5; x++) q.put(x); q.stop(); }
void consume(client interface queue_if q) {
  int next[3] = {0};
  for (int k = 0; k < 10; k++) {
    select { case q.ready(): break; }
    select { case q.ready(): CHECK(0); break; default: break; }
    int x = q.get();
    CHECK(x % 100 == next[x / 100]++);
  }
  q.put(7);
  CHECK(q.get() == 7);
  select { case q.ready(): CHECK(0); break; default: break; }
  q.stop();
}
int main(void) {
  interface queue_if q[3];
  par { on FAR: queue(q, 3); on tile[0]: consume(q[0]); on tile[0]: produce(q[1]); on tile[1]: produce(q[2]); }
  return 0;
}
EOF

# Ends that are used in a branch itself, split between inner threads, null, or unsafe. An interface that
# is declared in a loop gives its channel ends back, even with a notification unread.
passes <<'EOF'
interface I { int id(void); [[notification]] slave void done(void); };
void one(server interface I i, int k) { select { case i.id() -> int r: r = k; i.done(); break; } }
void split(server interface I i[2], server interface I ?none) {
  par (int k = 0; k < 2; k++) one(i[k], k);
  select { case !isnull(none) => none.id() -> int r: CHECK(0); break; default: break; }
}
unsafe client interface I kept;
int main(void) {
  for (int turn = 0; turn < 40; turn++) {
    interface I i[2], j;
    par {
      split(i, null);
      { CHECK(i[1].id() == 1 && i[0].id() == 0); unsafe { kept = j; CHECK(kept.id() == 9); } }
      select { case j.id() -> int r: r = 9; break; }
    }
  }
  return 0;
}
EOF

traps 'out of bounds array access' <<'EOF'
#include <platform.h>
interface I { void f(int a[]); };
int main(void) {
  interface I i;
  par { on tile[0]: { int a[2]; i.f(a); } on tile[1]: select { case i.f(int a[]): a[2] = 0; break; } }
  return 0;
}
EOF

# A deadlock is told in the program's own names, however the call was made.
for place in 'tile[0]' 'tile[1]' 'tile[0].core[0]'; do
  cat >a.xc <<EOF
#include <platform.h>
interface I { void read(void); void write(int x); };
[[combinable]] void deaf(server interface I i) { while (1) select { case i.read(): break; } }
[[combinable]] void talk(client interface I i) { i.write(1); while (1) select {} }
int main(void) { interface I bus; par { on $place: deaf(bus); on tile[0].core[0]: talk(bus); } return 0; }
EOF
  xcc -O2 "${xcc_options[@]}" a.xc
  fails xsim a.xe
  has err "for \`bus.write\` to be served by \`deaf\`"
  ! grep __xc_ err || die "the report shows the runtime"
done
cat >a.xc <<'EOF'
#include <platform.h>
interface I { void read(void); };
[[combinable]] void serve(server interface I i) { while (1) select { case i.read(): break; } }
void idle(client interface I i, client interface I j) { select {} }
int main(void) { interface I p, q; par { on tile[0].core[0]: serve(p); on tile[0].core[0]: serve(q); on tile[1]: idle(p, q); } return 0; }
EOF
xcc "${xcc_options[@]}" a.xc
fails xsim a.xe
has err "nothing is on its way through the interface \`q\`"
lacks err 'the server is busy'

declared='interface I { int f(int x); void p(int *q); [[notification]] slave void n(void); };'
refused "only the client can call 'f', and this is the server end" '^' <<<"$declared void g(server interface I i) { i.f(1); }"
refused "only the server can send 'n'" <<<"$declared void g(client interface I i) { i.n(); }"
refused "interface 'I' has no function 'h'" <<<"$declared void g(client interface I i) { i.h(); }"
refused 'expected 1, have 2' <<<"$declared void g(client interface I i) { i.f(1, 2); }"
refused "say 'client' or 'server'" <<<"$declared void g(interface I i);"
refused "this is 'float', but the interface has 'int'" <<<"$declared
  void g(server interface I i) { select { case i.f(float x) -> int y: break; } }"
refused "'f' returns 'int', but this case names 0 results" <<<"$declared
  void g(server interface I i) { select { case i.f(int x): break; } }"
refused "'i' has two clients in this par" <<<"$declared void s(server interface I i);
  int main(void) { interface I i; par { s(i); i.f(1); i.f(2); } }"
refused "'i' is used in two threads" <<<"$declared void g(client interface I i) { par { i.f(1); i.f(2); } }"
refused "the ends of 'i' are on different tiles" 'passes a pointer' <<<"#include <platform.h>
  $declared void s(server interface I i); int main(void) { interface I i; par { on tile[1]: s(i); on tile[0]: i.f(1); } }"

# A server can raise all seven notifications twice over before its client looks.
near_and_far 'abcd' <<'EOF'
#define NOTIFICATION(name) [[notification]] slave void name(void);
interface I { NOTIFICATION(a) NOTIFICATION(b) NOTIFICATION(c) NOTIFICATION(d) NOTIFICATION(e) NOTIFICATION(f) NOTIFICATION(g)
  [[clears_notification]] void clear(void); };
void raise_all(server interface I i) { i.g(); i.f(); i.e(); i.d(); i.c(); i.b(); i.a(); }
void serve(server interface I i) { raise_all(i); select { case i.clear(): raise_all(i); break; } }
void use(client interface I i) {
  i.clear();
  select { case i.a(): printchar('a'); break; }
  select { case i.b(): printchar('b'); break; }
  select { case i.c(): printchar('c'); break; }
  select { case i.d(): printchar('d'); break; }
}
int main(void) { interface I i; par { on tile[0]: use(i); on FAR: serve(i); } return 0; }
EOF

for copy in 'memcpy(own, a, n)' 'memcpy(a + 1, large, n)'; do
  traps 'this has fewer bytes than the call asks for' <<EOF
#include <platform.h>
#include <string.h>
interface I { void put(char a[n], unsigned n); };
void serve(server interface I i) { char own[4], large[99]; select { case i.put(char a[n], unsigned n): $copy; break; } }
int main(void) { interface I i; par { on tile[0]: serve(i); on tile[1]: { char a[8]; i.put(a, 8); } } return 0; }
EOF
done

refused "expected ';' after '}'" <<<'interface I { void f(); } void g(void);'
refused "write 'interface I'" <<<'interface I { void f(); }; void g(client I i);'
refused "unknown interface name 'I'" <<<'void g(client I i);'
refused 'choose one with a subscript' <<<'interface I { void f(); }; void g(client interface I i[2]) { i.f(); }'

# A service is outside the program. Its branch takes no thread, and nothing comes from it.
cat >board.xn <<'EOF'
<Network>
  <Declarations><Declaration>tileref tile[1]</Declaration></Declarations>
  <Nodes>
    <Node Id="0" Type="XS1-L1A"><Tile Number="0" Reference="tile[0]"/></Node>
    <Node Id="1" Type="device:" RoutingId="0x8000">
      <Service Id="0" Proto="xscope_host_data(chanend c);"><Chanend Identifier="c" end="3"/></Service>
    </Node>
  </Nodes>
</Network>
EOF
for board in board.xn -target=XCORE-200-EXPLORER; do
  xcc_options=("$board")
  passes <<'EOF'
#include <platform.h>
#include <xscope.h>
void listen(chanend c) {
  char bytes[256];
  int size;
  xscope_connect_data_from_host(c);
  select { case xscope_data_from_host(c, bytes, size): CHECK(0); break; default: break; }
}
int main(void) {
  chan c;
  par { xscope_host_data(c); on tile[0]: listen(c); par (int i = 0; i < 7; i++) on tile[0]: delay_ticks(1); }
  return 0;
}
EOF
done

# The elements of an array share a channel end. A select over only some of them, or one whose guard is shut, holds
# the other calls for a later select.
passes <<'EOF'
interface I { [[guarded]] int f(int x); };
int take(server interface I i[n], unsigned n, int from) {
  select { case (int k = 0; k < n; k++) k >= from => i[k].f(int x) -> int r: CHECK(x == 10 * k); r = x + 1; return k; }
}
void serve(server interface I i[4]) {
  CHECK(take(i, 1, 0) == 0);
  CHECK(take(i, 4, 3) == 3);
  CHECK(take(i, 4, 0) == 1 && take(i, 4, 0) == 2);
  for (int k = 0; k < 4; k++) CHECK(take(i, 4, 0) == k);
}
void ask(client interface I i, int k) {
  delay_microseconds(k == 0 ? 60 : k == 3 ? 120 : 10 * k);
  CHECK(i.f(10 * k) == 10 * k + 1);
  delay_microseconds(200 + 100 * k);
  CHECK(i.f(10 * k) == 10 * k + 1);
}
int main(void) { interface I i[4]; par { serve(i); par (int k = 0; k < 4; k++) ask(i[k], k); } return 0; }
EOF
