#!/usr/bin/env bash
# A call from another file reaches a version of the function that is compiled for its `static const` arguments.
source "$(dirname "$0")/../../support/common.sh"

cat >ring.xc <<'EOF'
int ring(static const int n) {
  chan c[n + 1];
  int last[n + 1];
  par (int i = 0; i < n; i++) { c[i] <: i + 1; c[i] :> last[i]; }
  return last[n - 1];
}
int corner(int a[2][n], static const int n) { return a[1][n - 1]; }
EOF
cat >twice.xc <<'EOF'
int ring(static const int n);
static int rings(static const int n) { return ring(n) + ring(n + 2); }
int twice(static const int n) { return rings(n); }
EOF
cat >main.xc <<'EOF'
#include <stdio.h>
int twice(static const int n), ring(static const int n), corner(int a[2][n], static const int n);
int main(void) {
  int a[2][3] = {{0}, {1, 2, 7}};
  int length[2];
  par (int i = 0; i < 2; i++) length[i] = ring(i + 1);
  printf("%d %d %d\n", twice(2), length[0] + length[1], corner(a, 3));
  return 0;
}
EOF
builds() { xcc "$@" && same "$(xsim a.xe)" '6 3 7'; }

# A chain of calls, from sources, from objects whose sources have gone, and from archives in either order.
builds main.xc twice.xc ring.xc
mkdir elsewhere
cp ./*.xc elsewhere
(cd elsewhere && xcc -O2 -c -fkeep-source ./*.xc && mv ./*.o ..)
rm -r elsewhere
builds ring.o twice.o main.o
xmosar rcs libring.a ring.o
xmosar rcS libtwice.a twice.o
builds libring.a main.o libtwice.a
builds -target=XCORE-200-EXPLORER main.o -L. -ltwice -lring

# An object is the same from one run to the next.
for object in one.o two.o; do xcc -c -fkeep-source -include platform.h ring.xc -o $object; done
cmp one.o two.o

# Such a function has no general form for other calls to reach.
needs="'ring' needs its 'static const' arguments as true constants"
fails xcc -x c - -x none libring.a <<<'int ring(int); int main(void) { return ring(2); }'
has err "$needs"
xcc -c -g ring.xc -o closed.o
xmosar rcs libclosed.a closed.o
fails xcc main.o twice.o libclosed.a
has err "$needs"
has err 'compile libclosed.a(closed.o) with -fkeep-source'
fails xcc -x xc - -x none ring.o <<<'int ring(static const int n); int main(void) { return ring(-2); }'
has err 'ring.xc:2:9: error: the length of an array cannot be negative'
has err "in 'ring', for a call with n = -2"
fails xcc main.o
has err "undefined reference to 'twice'"

# Only an object that was asked to holds any of the source, and an executable never does.
holds_source() { grep -qF 'c[i] :> last[i]' "$1"; }
holds_source ring.o
builds -g -fkeep-source main.o twice.o ring.o -o a.xe
mkdir temps
xcc -g -save-temps=obj main.xc twice.xc ring.xc -o temps/b.xe
for file in closed.o libclosed.a a.xe temps/{b.xe,ring.o}; do
  if [[ ! -s $file ]] || holds_source "$file"; then die "$file is missing, or holds the source"; fi
done

cat >uart.h <<'EOF'
interface uart_if { unsigned ticks(void); };
[[distributable]] void uart(server interface uart_if i, static const unsigned baud);
int element(int *p, static const int index);
EOF
cat >uart.xc <<'EOF'
#include "uart.h"
int calls;
[[distributable]] void uart(server interface uart_if i, static const unsigned baud) {
  while (1) select { case i.ticks() -> unsigned ticks: ticks = 100000000 / baud; break; }
}
int element(int *p, static const int index) {
  ++calls;
  return p[index];
}
EOF
cat >user.xc <<'EOF'
#include <stdio.h>
#include "uart.h"
int main(void) {
  interface uart_if slow, fast;
  int two[2] = {4, 5};
  par {
    uart(slow, 9600);
    uart(fast, 1000000);
    printf("%u %u %d\n", slow.ticks(), fast.ticks(), element(two, 1));
  }
  return element(two, 2);
}
EOF

# runs XE: it has the same results, and the same fault under the source's own names, with versions or without.
runs() {
  fails xsim "$1"
  has out '10416 100 5'
  grep -Eq '#[01] element +uart.xc:8' err || die "$(<err)"
  lacks err __version
}

# The versions divide nothing, and the general form takes no room.
xcc -O2 -c -Xcompiler-xc -analysis -Xcompiler-xc pca.xml uart.xc user.xc
xcc user.o uart.o -o versions.xe
runs versions.xe
xobjdump -d versions.xe | awk '/<.*>:$/ { is_ours = /<uart/ } is_ours' >code
has code uart__version_9600
lacks code divu
lacks code '<uart__task'

# Calls go to the general form if there is no source, or no compiler; and a definition in C wins over a library's.
xcc -O2 -c uart.xc -o closed.o
xcc user.o closed.o -o general.xe
runs general.xe
lacks <(xobjdump -t general.xe) __version
xmap "$build/lib/xsim/lib/crt0.o" user.o uart.o "$build"/lib/xsim/lib/*.a -o mapped.xe
runs mapped.xe
xmosar rcs libuart.a uart.o
echo 'int element(int *p, int index) { return index == 1 ? 77 : 0; }' >own.c
xcc -x xc - -x none own.c libuart.a <<<$'#include "uart.h"\nint main(void) { int a[2]; return element(a, 1) - 77; }'
xsim a.xe

# The rules of par follow a call either way.
for object in uart.o closed.o; do
  fails xcc -x xc - -x none "$object" <<<$'#include "uart.h"\nint main(void) { int a[2], b[2]; par { element(a, 0); element(b, 1); } }'
  has err "'calls' is written in one thread"
done

# A case's own n hides the task's. The largest array that any file asks a case for is then known, and needs no frame.
cat >sum.h <<'EOF'
interface sum_if { int add(char a[n], static const int n); };
void sum(server interface sum_if i[n], static const int n);
int many(client interface sum_if i, static const int n);
EOF
cat >sum.xc <<'EOF'
#include "sum.h"
void sum(server interface sum_if i[n], static const int n) {
  if (n > 1) { int spare[n - 2]; }
  for (int turn = 0; turn < 2; turn++) select {
    case i[int k].add(char a[n], static const int n) -> int total:
      int copy[2 * n] = {0};
      copy[n] = a[n - 1];
      total = copy[n] + copy[2 * n - 1] + sizeof copy;
      break;
  }
}
EOF
cat >many.xc <<'EOF'
#include "sum.h"
int many(client interface sum_if i, static const int n) { char a[2][n]; a[1][n - 1] = 3; return i.add(a[1], n); }
EOF
cat >adder.xc <<'EOF'
#include <print.h>
#include "sum.h"
int main(void) {
  interface sum_if i[COUNT];
  char a[2] = {1, 2};
  par { sum(i, COUNT); printintln(i[0].add(a, 2) * 1000 + many(i[0], 50)); }
  return 0;
}
EOF
xcc -O2 -DCOUNT=2 adder.xc sum.xc many.xc
same "$(xsim a.xe)" 18403
xobjdump -t a.xe >symbols
has symbols sum__version_2
lacks symbols __frame

# A version that would not compile is left out, and -v says why.
xcc -v -DCOUNT=1 adder.xc sum.xc many.xc 2>err
has err 'sum__version_1 is not made'
has err 'sum.xc:3:25: error: the length of an array cannot be negative'
same "$(xsim a.xe)" 18403
