#!/usr/bin/env bash
# ring.sh TILES WORDS NAME: builds NAME.xe, in which a ring of XS1-L tiles passes so many words in all.
set -euo pipefail
tiles=$1 words=$2 name=$3

{
  echo '<Network><Name>Ring</Name><Nodes>'
  for ((n = 0; n < tiles; n++)); do echo "<Node Id='$n' Type='XS1-L1A'/>"; done
  echo '</Nodes><Links>'
  for ((n = 0; n < tiles; n++)); do
    echo "<Link Encoding='5wire' Delays='0,1'>"
    echo "<LinkEndpoint NodeId='$n' Link='XLA'/><LinkEndpoint NodeId='$(((n + 1) % tiles))' Link='XLB'/></Link>"
  done
  echo '</Links></Network>'
} >"$name.xn"

{
  echo '#include <ring.c>'
  for ((n = 0; n < tiles; n++)); do echo "TILE_CHANNEL(to_$n, $n, from_$(((n + 1) % tiles)), $(((n + 1) % tiles)));"; done
  for ((n = 0; n < tiles; n++)); do
    echo "static void relay_$n(void) { relay(from_$n, to_$n); } ON_TILE($n, relay_$n);"
  done
} >"$name.c"

xcc -O2 -I "$(dirname "$0")" -DTILES="$tiles" -DWORDS="$words" "$name.xn" "$name.c" -o "$name.xe"
