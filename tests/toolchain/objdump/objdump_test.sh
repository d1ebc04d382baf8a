#!/usr/bin/env bash
# What xobjdump shows of an executable, and what it says of a file that is not one.
# shellcheck source=../../support/common.sh
source "$(dirname "$0")/../../support/common.sh"

cat >'my program.s' <<'END'
    .globl main
    .type main, @function
main:
    ldw r0, dp[answer]  // the result
    bt r0, done
    ldc r0, 1000
done:
    retsp 0
    .size main, . - main
    .data
    .globl answer
answer:
    .word 42
END
xcc 'my program.s' -o 'a b.xe'

xobjdump -d 'a b.xe' >code
has code 'Loadable 1 for tile[0] (node "0", tile 0):'
grep -qE '0x0001[0-9a-f]{4}: 0f f0 28 68: ldc \(lru6\) +r0, 0x3e8$' code
grep -qE 'bt \(ru6\) +r0, 0x2  # 0x1[0-9a-f]{4} <done>$' code
grep -qE 'ldw \(ru6\) +r0, dp\[0x[0-9a-f]+\]  # 0x1[0-9a-f]{4} <answer>$' code
lacks code '<answer>:'

xobjdump -D 'a b.xe' -o all
grep -A1 -F '<answer>:' all | grep -qE '2a 00 00 00: \.word +0x2a$'
xobjdump -S 'a b.xe' >lines
has lines 'my program.s:4      ldw r0, dp[answer]  // the result'

# The image that is split out is ELF to other tools, and they find the same symbols in it.
xobjdump --sector-info 'a b.xe' >sectors
same "$(sed -nE 's/^[0-9]+: ([A-Za-z]+) sector.*/\1/p' sectors | paste -sd' ')" 'NODEDESC ELF GOTO SYSCONFIG Last'
xobjdump --split --split-dir 'the parts' 'a b.xe' >written
has 'the parts/config.xml' '<XSystem'
image='the parts/image_n0c0.elf'
address=$(llvm-readelf -s "$image" | awk '$8 == "main" { print $2 }')
xobjdump -t 'a b.xe' >symbols
has symbols "0x$address g F .text            0x0000000a main"
diff <(xobjdump -d "$image" | grep ' 0x0') <(grep ' 0x0' code)

refuses() {
  fails xobjdump "${@:2}"
  same "$(wc -l <err)" 1
  has err "$1"
}
head -c 1000 'a b.xe' >cut.xe
refuses cut.xe -d cut.xe
cp 'a b.xe' corrupt.xe
printf '\xff\xff\xff' | dd of=corrupt.xe bs=1 seek=300 conv=notrunc status=none
refuses CRC -d corrupt.xe
refuses 'my program.s' -d 'my program.s'
refuses 'absent.xe: cannot read' -t absent.xe
refuses 'has no sectors' --split "$image"
refuses 'say what to show' 'a b.xe'
refuses 'the output would replace it' -d 'a b.xe' -o 'a b.xe'

cat >sized.s <<'EOF'
.globl _start
_start: ldaw r0, dp[one]; ldaw r1, dp[zeros]; ldc r2, 42
stop: bu stop
.section .dp.data, "awd", @progbits
.align 4
one: .word 1
.section .dp.bss, "awd", @nobits
.align 4
zeros: .space 40
EOF
xcc -nostdlib sized.s -o sized.xe
same "$(xobjdump --size sized.xe | tail -n 1 | tr -s ' ')" ' 8 4 40 52'
xobjdump --strip sized.xe >written
xobjdump --split --split-dir stripped sized.xb >written
same "$(wc -c <stripped/image_n0c0.bin)" 52
fails xsim --max-cycles 40 -t sized.xb
has out 'r2(0x2a)'

# Two builds of one program become one, with a tile from each.
cat >tiles.xc <<'EOF'
#include <platform.h>
#include <print.h>
int main(void) {
  chan c;
  par {
    on tile[0]: { int theirs; c :> theirs; printintln(10 * BUILD + theirs); }
    on tile[1]: c <: BUILD;
  }
  return 0;
}
EOF
for build in 1 2; do xcc -target=XK-EVK-XU316 -DBUILD=$build tiles.xc -o build$build.xe; done
xobjdump --split --split-dir second build2.xe >written
xobjdump build1.xe -r 0,1,second/image_n0c1_2.elf >written
same "$(xsim build1.xe)" 12
xcc -c sized.s
refuses 'no ELF image for tile 2 of node 0' build1.xe -r 0,2,second/image_n0c1_2.elf
refuses 'absent.elf: cannot read' build1.xe -r 0,1,absent.elf
refuses 'tiles.xc' build1.xe -r 0,1,tiles.xc
refuses 'nothing to load' build1.xe -r 0,1,sized.o
same "$(xsim build1.xe)" 12

# A tile's program is its second image, even if no code to set up channels comes first.
xcc -target=XK-EVK-XU316 -x c - -o alone.xe <<<'int main(void) { return 0; }'
xobjdump --split --split-dir alone alone.xe >written
cmp alone/image_n0c0.elf alone/image_n0c0_2.elf
