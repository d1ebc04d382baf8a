out port p = 0x10200;
struct Box { int *movable inside; unsafe chanend c; };
int table[3];
unsafe { int *unsafe anywhere = table; }
interface P { void give(int *movable q, char *alias text); } [[sametile]];
int other(int *restrict a, int b[]);
int *movable twice(int *movable q) { q[1] *= 2; return move(q); }
void f(server interface P i, chanend c) {
  [[aligned(4)]] int a[4];
  int *movable owner = a, *walker = owner + 2;
  struct Box box;
  box.c = c;
  box.inside = twice(move(owner));
  *walker++ = other(table, walker - 1);
  out port *movable plain = &p;
  out buffered port:32 *movable wide = reconfigure_port(move(plain), out buffered port:32);
  [[ordered]] select { case i.give(int *movable q, char *alias text): *wide <: *text; owner = move(q); break; }
}
