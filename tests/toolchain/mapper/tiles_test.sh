#!/usr/bin/env bash
# One image a tile, from the same objects, with channels between them.
source "$(dirname "$0")/../../support/common.sh"

cat >tiles.c <<'END'
#include <print.h>
#include <xcore/channel.h>
__asm__(".tile_channel out, 0, in, 1; .tile_channel reply, 1, answer, 0; .on_tile doubler, 1; .on_tile owned, 1");
extern const chanend_t out, in, reply, answer;
int owned = 2, copied = 1;
int doubler(void) {
  copied = 100;
  chan_out_word(reply, owned * chan_in_word(in));
  return 0;
}
int main(void) {
  chan_out_word(out, 21);
  const int result = chan_in_word(answer);
  printintln(result + copied + EXTRA);
}
END
for target in SLICEKIT-L16 XC-1A; do
  xcc -target=$target tiles.c -DEXTRA=0 -report -Xmapper --map -Xmapper map >report
  same "$(xsim --max-cycles 100000 a.xe)" 43
  same "$(grep -c 'Chanends available:        32,   used:          2 ' report)" 2
  same "$(grep -c ' doubler ' map) $(grep -c ' printintln ' map) $(grep -c ' copied ' map)" '1 1 2'
done

fails xcc -target=XC-1A tiles.c -DEXTRA=owned
has err "tiles.c:14: 'owned' is used here, but it belongs to"
fails xcc -target=XC-1A tiles.c -DEXTRA=in
has err "tiles.c:14: the channel end 'in' is used here, but it belongs to tile[1]"
fails xcc tiles.c -DEXTRA=0
has err 'there is no tile[1]'

echo '.on_tile other, 1; .globl other; other: retsp 0' >second.s
fails xcc -target=XC-1A tiles.c second.s -DEXTRA=0
has err 'both doubler and other are to run on'
echo '.tile_channel a, 0, b, 3' >idle.s
fails xcc -target=XC-1A tiles.c idle.s -DEXTRA=0
has err 'where no function is placed'

# Tile 0 may have nothing to do.
echo '.on_tile only, 1; only: ldc r0, 0; retsp 0' >only.s
xcc -target=SLICEKIT-L16 only.s
xsim --max-cycles 100000 a.xe
same "$(xobjdump --sector-info a.xe | grep -c GOTO)" 1
