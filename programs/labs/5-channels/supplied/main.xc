// Tests channels.xc. Build with -DRING or -DSERVER.
#include <print.h>

#include "lab.h"

#ifdef RING

void ask(int id, chanend left, chanend right, int &sum) { sum = ring_sum(id, 1 << (4 * id), left, right); }

int main(void) {
  chan links[NODES];
  int a, b, c, d;
  par {
    ask(0, links[3], links[0], a);
    ask(1, links[0], links[1], b);
    ask(2, links[1], links[2], c);
    ask(3, links[2], links[3], d);
  }
  printhexln(a);
  printhexln(b);
  printhexln(c);
  printhexln(d);
  return 0;
}

#else

// The clients take turns, which they pass to each other. Each holds its turn for `requests` requests.
void client(chanend server, chanend other, int goes_first, int requests) {
  int total;
  for (int turn = 0; turn < 2; turn++) {
    if (turn > 0 || !goes_first) other :> int _;
    for (int i = 1; i <= requests; i++) {
      server <: i;
      server :> total;
    }
    printintln(total);
    if (turn == 0 || goes_first) other <: 0;
  }
  server <: 0;
}

int main(void) {
  chan a, b, between;
  par {
    serve(a, b);
    client(a, between, 0, 2);
    client(b, between, 1, 3);
  }
  return 0;
}

#endif
