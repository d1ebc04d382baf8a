#!/usr/bin/env bash
# When XS2's instructions issue, as its trace shows. The gaps expected are those that the same patterns have in XMOS's
# traces; those of priority threads follow from the rule in docs/xs2.md.
# shellcheck source=../../support/common.sh
source "$(dirname "$0")/../../support/common.sh"

# Runs the lines, which start at a multiple of 16 with one word buffered, and leaves their trace in `lines`.
trace() {
  printf '%s\n' '.globl main; .align 4; main: ENTSP_lu6 20; bl under_test; ldc r0, 0; retsp 20' \
    '.align 16; under_test:' "$@" >t.s
  xcc -target=XCORE-200-EXPLORER t.s -o t.xe
  xsim --trace-to all t.xe
  grep -F 'tile[0]' all | sed -n '/(under_test/,/(main /p' >lines
}
gaps() { sed 's/.*@//' "${1:-lines}" | uniq | awk 'NR > 1 { printf "%s%d", (NR > 2 ? " " : ""), $1 - last } { last = $1 }'; }

trace 'ldc r0, 0; ldc r0, 0; retsp 0'
same "$(head -n 1 all | sed 's/.*@//')" 6
same "$(gaps)" '5 5 5'

# Only a return that loads its address needs a slot to fetch.
trace 'entsp 1; retsp 1'
same "$(gaps)" '5 10'

# Sixteen bytes of loads, stores and branches that are not taken empty the buffer. Anything else refills it.
load='ldw r0, sp[0]'
trace 'DUALENTSP_lu6 2' "$load; $load; $load; $load" 'retsp 2'
same "$(gaps)" '5 5 5 10 5 10'
trace 'DUALENTSP_lu6 2' "{ ldc r1, 0; $load }; bt r1, under_test; $load; $load" 'retsp 2'
same "$(gaps)" '5 5 5 10 5 10'
trace 'DUALENTSP_lu6 2' "$load; ldc r1, 0; $load; $load" 'retsp 2'
same "$(gaps)" '5 5 5 5 5 10'

# A bundle is two lines in one cycle, and the mark is that of the mode in which the instruction issued.
trace '.issue_mode dual; dualentsp 0' '{ ldc r0, 7; retsp 0 }'
same "$(sed -E 's/^tile.0.@0- -(..) .*\((under_test|main) +\+ +(.)\) : ([a-z]+).*/\1 \3 \4/' lines | paste -sd,)" \
  'SI 0 nop,SI 2 dualentsp,DI 4 ldc,DI 6 retsp,SI 6 ldc'
same "$(gaps)" '5 5 5'

# Eight threads that spin, of which the first HIGH ask for priority.
spin() {
  cat >spin.S <<'END'
    .globl main
main:
    ldc r0, 7
1:  getr r1, 4; ldap r11, 2f; init t[r1]:pc, r11; start t[r1]; sub r0, r0, 1; bt r0, 1b
2:  get r11, id; ldc r0, HIGH; lsu r0, r11, r0; bf r0, 3f; setsr 0x400
3:  bu 3b
END
  xcc -target=XCORE-200-EXPLORER -DHIGH="$1" spin.S -o spin.xe
  fails xsim --max-cycles 20000 --trace-to all spin.xe
  for thread in 0 7; do
    grep -F "tile[0]@$thread" all | tail -n 2 >last
    printf '%s ' "$(gaps last)"
  done
}
same "$(spin 4)" '5 20 '
same "$(spin 6)" '7 14 '
same "$(spin 0)" '8 8 '

# The tool that scores the rules against XMOS's traces finds no fault with one of ours, and finds one that is put there.
trace 'DUALENTSP_lu6 2' "{ sub r1, r1, 1; $load }; $load; $load; $load; $load" 'retsp 2'
"$build/tests/bin/replay_trace" lines >score
same "$(<score)" '7 gaps: 7 right, 0 wrong, 0 waits'
sed -i '$s/@[0-9]*$/@99999/' lines
"$build/tests/bin/replay_trace" lines >score
has score '6 right, 1 wrong'
