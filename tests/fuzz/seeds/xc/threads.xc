static tileref tile[2] = {0, 1};
on tile[1]: out buffered port:32 p = 0x80000;
struct { in buffered port:8 a; clock k; } pins = {on tile[0]: 0x10200, 0x106};
transaction pair(chanend c, int &x) { c :> x; c <: (char)x; }
#pragma select handler
void take(chanend c, int &?x) { c :> x; }
select any(chanend c[], int &x) { case (int i = 0; i < 2; i++) x => c[i] :> x: break; }
void serve(chanend c[2]) {
  timer t;
  int x;
#pragma ordered
  select {
    case any(c, x): return;
    case take(c[0], x): break;
    case pair(c[1], x): break;
    case t when timerafter(x + 1) :> int now: break;
    case pins.a @ 3 when pinseq(1) :> >> x @ x: break;
    default: break;
  }
}
int main(void) {
  chan c[2];
  par {
    on tile[0]: serve(c);
    par (int i = 0; i < 2; i++) on tile[i]: master { c[i] <: i; }
    on tile[1]: p @ 5 <: 1;
  }
  return 0;
}
