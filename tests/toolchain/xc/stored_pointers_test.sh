#!/usr/bin/env bash
# A safe pointer keeps its bounds in memory and as a result, and is never held to those of something else.
source "$(dirname "$0")/common.sh"

outside='out of bounds pointer access'

# ends_at_two DECLARATIONS SETTING POINTER: the pointer reaches two elements and no more.
ends_at_two() {
  traps "$outside" <<<"$1 int main(void) { $2; $3[1] = 7; printint($3[1]); $3[2] = 0; return 0; }"
  has out 7Unhandled
}

ends_at_two 'int a[2]; int *p = a;' '' p
ends_at_two 'int a[3], b[9]; int *table[2][2] = {{b}, {b, a}}; int k;' 'table[1][1]++' 'table[1][++k > 0]'
ends_at_two 'int a[2]; struct S { char c; int *p; } s[2] = {{0}, {1, a}};' 'struct S copy = s[1]' copy.p
ends_at_two 'struct Node { struct Node *next; int *data; };' \
  'int a[2]; struct Node last = {null, a}, first; first.next = &last' 'first.next->data'
ends_at_two 'int *pick(int *alias p, int *alias q, int which) { return which ? p : q + 1; }' 'int a[9], b[3]' 'pick(a, b, 0)'
ends_at_two 'int a[9], b[2]; void swap(int *movable &p, int *movable &q) { int *movable t = move(p); p = move(q); q = move(t); }' \
  'int *movable p = a, *movable q = b; swap(p, q)' p
ends_at_two 'int a[2]; int *movable spare = a; interface I { int *movable take(void); void give(int *movable &p); };' \
  'interface I i; int *movable p, *movable q;
   par { { p = i.take(); i.give(p); }
         { select { case i.take() -> int *movable r: r = move(spare); break; }
           select { case i.give(int *movable &r): q = move(r); break; } } }' q

# An array of pointers lends its bounds to a function, which passes them on, reads them and sets them.
traps "$outside" <<'EOF'
int a[2], b[9];
int *table[2][2] = {{b, b}, {b, a}};
void inner(int *row[n], unsigned n) { row[0][8] = row[1][1] = 7; printint(a[1]); row[1][2] = 0; }
void outer(int *rows[][2]) { inner(rows[1], 2); }
int main(void) { outer(table); return 0; }
EOF
has out 7Unhandled
ends_at_two 'int a[2], b[9]; void set(int *row[]) { row[1] = a; }' 'int *row[2] = {b, b}; set(row)' 'row[1]'

# Another file of XC sees a global's bounds.
echo 'int a[2]; int *p = a;' >other.xc
xcc_options=(other.xc)
ends_at_two 'extern int *p;' '' p

# C shares globals and the structs of headers as they are, and may change any pointer.
echo 'struct Text { const char *start; int length; };' >text.h
cat >c.c <<'EOF'
#include "text.h"
extern int *shared;
int last_of(int *rows[2]);
int last_from_c(void) { int a[1], b[3] = {1, 2, 3}; return last_of((int *[]){a, b}); }
int size_in_c(void) { static int many[9]; shared = many; return sizeof(struct Text); }
EOF
xcc_options=(c.c)
passes <<'EOF'
#include <string.h>
#include "text.h"
int size_in_c(void);
int last_from_c(void);
int last_of(int *rows[2]) { return rows[1][2]; }
int few[1];
int *shared = few;
int main(void) {
  CHECK(size_in_c() == sizeof(struct Text) && sizeof(int *) == 4);
  shared[8] = 1;
  CHECK(last_from_c() == 3);
  char one[1], digits[] = "12 and more";
  char *end = one;
  CHECK(strtol(digits, &end, 10) == 12 && end[7] == 'r');
  char *list[2] = {one, digits};
  memcpy(&list[0], &list[1], sizeof list[0]);
  CHECK(list[0][3] == 'a');
  return 0;
}
EOF
