#!/usr/bin/env bash
# xcc behaves as a gcc user expects, with good input and bad.
source "$(dirname "$0")/../../support/common.sh"

status_of() { xsim --max-cycles 1000000 "$1" && echo 0 || echo $?; }

mkdir 'my headers' lib out.d temporary
export TMPDIR=$PWD/temporary
echo '#define BASE 40' >'my headers/base.h'
printf '#include "base.h"\nint extra(void);\nint main(void) { return BASE + extra(); }\n' >'the main.c'
printf '#include <xs1.h>\n.globl extra\nextra: ldc r0, EXTRA + XS1_CT_END\nretsp 0\n' >extra.S
flags=(-I 'my headers' -DEXTRA=1)

# In one step, and in each of the steps.
xcc "${flags[@]}" 'the main.c' extra.S
same "$(status_of a.xe)" 42
xcc "${flags[@]}" -E 'the main.c' -o main.i
has main.i 'return 40 + extra()'
xcc -S -O2 main.i
has main.s 'bl extra'
xcc "${flags[@]}" -c main.s extra.S
llvm-ar rc lib/libextra.a extra.o
xcc main.o -Llib -lextra -o linked.xe
same "$(status_of linked.xe)" 42
xcc -x c - -x none lib/libextra.a -o piped.xe <<<'int extra(void); int main(void) { return extra(); }'
same "$(status_of piped.xe)" 2

# The same sources give the same bytes, however they were saved.
cp a.xe first.xe
sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' extra.S
xcc "${flags[@]}" 'the main.c' extra.S
cmp first.xe a.xe

xcc "${flags[@]}" -c -MMD -MP 'the main.c' -o out.d/main.o
has out.d/main.d 'out.d/main.o: the\ main.c my\ headers/base.h'
same "$(xcc "${flags[@]}" -MM -MT all 'the main.c')" 'all: the\ main.c my\ headers/base.h'
same "$(xcc -MM -MG 'the main.c')" 'the\ main.o: the\ main.c base.h'
printf 'ab' >table.bin
echo '.incbin "table.bin"' >table.s
xcc -c -MMD table.s
same "$(<table.d)" 'table.o: table.s table.bin'
xcc "${flags[@]}" -save-temps -v 'the main.c' extra.S 2>commands
has commands "'my headers'"
ls 'the main'.{i,s,o} extra.s >/dev/null

printf '.globl _start, _DoSyscall\n_start: ldc r0, 0\nldc r1, 7\nbl _DoSyscall\n_DoSyscall: retsp 0\n' >bare.s
xcc -nostdlib bare.s
same "$(status_of a.xe)" 7
printf '#include <stdlib.h>\nint main(int argc, char** argv) { return atoi(argv[0]); }\n' >needs.c
fails xcc -nodefaultlibs needs.c
has err atoi

printf '#include <platform.h>\nint main(void) { return PORT_LED != XS1_PORT_4F; }\n' >board.c
xcc -target=XK-1A board.c
same "$(status_of a.xe)" 0
cp "$build/lib/xsim/targets/XK-1A.xn" MINE.XN
xcc MINE.XN board.c
xcc -target=MINE board.c
fails xcc -target=XK-9 board.c
has err XK-1A

# The supplied libraries do not say where they were built.
fails grep -rlP "(?<!/usr/src)(\\Q$root/runtime/\\E|\\Q$build/\\E)" "$build/lib/xsim/lib"

# -march picks a board if nothing else does, and must not contradict one.
echo 'int main(void) { __asm__("gettime r0" : : : "r0"); }' >later.c
xcc -march=xs2a -flto later.c -o later.xe
xsim later.xe
fails xcc -march=xs2a -target=XK-1A later.c
has err 'XS1 board'
fails xcc -march=xs4a later.c
has err 'xs1b, xs2a and xs3a'

# A failure names its cause, and neither leaves an output nor harms an input.
printf '#define ONE 1\n\n  frob r0, ONE\n' >bad.S
fails xcc -c bad.S
has err 'bad.S:3:3: error'
echo 'int main(void) { return missing; }' >bad.c
fails xcc bad.c -o bad.xe
has err 'bad.c:1:25: error'
fails xcc -fsyntax-only bad.c
has err 'bad.c:1:25: error'
same "$(xcc -fsyntax-only needs.c)" ''
mkdir -p from_windows/Inc
printf '#include "inc\\pgmio.h"\n' >from_windows/outer.h
touch from_windows/Inc/pgmIO.h
echo '#include <outer.h>' >windows.c
fails xcc -Ifrom_windows -c windows.c
has err "outer.h:1: note: capitals and slashes count here, so write 'Inc/pgmIO.h'"
fails xcc absent.c -o bad.xe
has err absent.c
fails xcc main.o -lnothing -o bad.xe
has err nothing
[[ ! -e bad.o && ! -e bad.xe ]]
fails xcc needs.c -o ./needs.c
has err 'would replace it'
fails xcc -o needs.c main.o extra.o
has needs.c atoi
fails xcc
has err 'no input files'
same "$(ls temporary)" ''
