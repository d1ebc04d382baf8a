#!/usr/bin/env bash
# A thread that is far ahead of the present is interrupted in the right cycle by another tile, over a link or a wire.
# shellcheck source=../../support/boards.sh
source "$(dirname "$0")/../../support/boards.sh"

# count(resource, times) counts in a loop, and returns a hash of the counts at which it was interrupted.
cat >count.S <<'EOF'
#include <xs1.h>
    .globl count
count:
    ldap r11, handler
    setv res[r0], r11
    setc res[r0], XS1_SETC_IE_MODE_INTERRUPT
    eeu res[r0]
    ldc r2, 0
    ldc r3, 0
    setsr XS1_SR_IEBLE_MASK
1:  add r2, r2, 1
    bt r1, 1b
    clrsr XS1_SR_IEBLE_MASK
    mov r0, r3
    retsp 0
handler:
    in r11, res[r0]
#ifdef PIN
    setd res[r0], r11
    setc res[r0], XS1_SETC_COND_NEQ
#else
    out res[r0], r2
#endif
    shl r11, r3, 5
    sub r3, r11, r3
    add r3, r3, r2
    sub r1, r1, 1
    kret
EOF

cat >main.txt <<'EOF'
unsigned count(unsigned resource, unsigned times);
TILE_CHANNEL(to, 1, from, 0);
static void poke(void) {
  port_enable(XS1_PORT_1A);
  for (unsigned i = 1; i <= 12; ++i) {
    for (volatile unsigned j = 0; j < 100 + i * i * 37; ++j) continue;
#ifdef PIN
    port_out(XS1_PORT_1A, i);
#else
    chanend_out_word(to, i);
    printintln(chanend_in_word(to));
#endif
  }
}
ON_TILE(1, poke);
int main(void) {
#ifdef PIN
  const unsigned resource = XS1_PORT_1B;
  port_enable(resource);
  port_set_trigger_in_not_equal(resource, 0);
#else
  const unsigned resource = from;
#endif
  printhexln(count(resource, 12));
  _Exit(0);
}
EOF

for way in LINK PIN; do
  build main -target=XC-1A -D$way count.S <main.txt
  run --max-cycles 2000000 --plugin LoopbackPort.dll '-port tile[1] XS1_PORT_1A 1 0 -port tile[0] XS1_PORT_1B 1 0' main.xe
done
