typedef struct Node { struct Node *next; union { int i; char b[4]; }; unsigned f : 3; } Node;
enum { a, b = 4 };
static const short table[][2] = {1, 2, [2] = {3}};
extern int open[];
int op(int x, unsigned &y) __attribute__((instruction("add %[r], %[a], %[b]", 3)));
{int, char} two(int list[], int n, int sized[n]) { return {list[n] + sized[0], sizeof list}; }
#pragma stackfunction 9
int f(Node &n, int (&?list)[], ...) {
  int x = 0, *q = &x, &r = x;
  streaming chan c;
  {x, void} = two(open, 1, (n.b, int[]));
  for (int i = 0; i < 3; i++) switch (i) { case a: continue; default: goto end; }
  par { c <: n; { c :> long long y; r = y ? *q : 1.5f; } }
#pragma stackcalls 4
  do x += f(n, null, "text" "\n", (Node){0}.i); while (({ x--; }) && !isnull(list));
end:
  asm volatile("mov %0, %1" : "=r"(x) : "r"(table[x][1]) : "memory");
  return x;
}
