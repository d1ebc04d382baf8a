static tileref tile[2] = {0, 1};
struct Pair { out port a; clock k; };
struct { struct Pair pair; in buffered port:8 c; } pins = {on tile[1]: {0x10200, 0x106}, on tile[0]: 0x10000};
int total;
void bump(void) { total++; }
void (*const jobs[2])(void) = {bump, &bump};
void fill(int n, int a[n], void (*job)(void)) { job(); asm("zext %0, 8" : "=r"(a[n - 1])); }
int ready(int &n) { return n << 1; }
select any(chanend c[], int &n) { case (int i = 0; i < n; i++) ready(n) => c[i] :> n: break; }
void serve(chanend c[2]) {
  int a[2], n = __builtin_transfer_width(pins.c);
  fill(n + 1, a, jobs[n]);
  select { case any(c, n); case pins.c when pinseq(1) :> >> n @ a[0]: return; n => default: break; }
}
int main(void) {
  chan c[2];
  par { on tile[0]: serve(c); par (int i = 0; i < 2; i++) on tile[1]: c[i] <: i; on tile[1]: pins.pair.a <: 1; }
  return 0;
}
