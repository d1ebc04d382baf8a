#!/usr/bin/env bash
# xmake builds projects whose Makefiles were written for XMOS's.
source "$(dirname "$0")/../support/common.sh"

# put FILE: writes the standard input there.
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }

# makefile FOLDER LINE...
makefile() {
  # shellcheck disable=SC2016
  printf '%s\r\n' "${@:2}" 'XMOS_MAKE_PATH ?= ../..' \
    '-include $(XMOS_MAKE_PATH)/xcommon/module_xcommon/build/Makefile.common' | put "$1/Makefile"
}

mkdir 'my projects' && cd 'my projects'
makefile sw_demo/app_one 'TARGET = XK-1A ' 'APP_NAME =' 'USED_MODULES = module_text(>=1.0)' \
  'XCC_FLAGS_Debug = -O0 -g -DLEVEL=1' 'XCC_FLAGS_Release = -O2 -DLEVEL=2' 'XCC_FLAGS_own.c = -DLEVEL=7' \
  'EXCLUDE_FILES = broken.xc'
put sw_demo/app_one/src/main.xc <<'EOF'
#include <print.h>
#include "text.h"
int own(void);
int main(void) { printint(LEVEL); printint(own()); show(); return 0; }
EOF
put sw_demo/app_one/src/deep/own.c <<<'int own(void) { return LEVEL; }'
put sw_demo/app_one/src/broken.xc <<<'not XC'
put sw_demo/app_one/src/deep/text_conf.h <<<'#define WORD "mine"'
put sc_text/module_text/module_build_info <<'EOF'
OPTIONAL_HEADERS += text_conf.h absent.h
DEPENDENT_MODULES = module_number
MODULE_XCC_FLAGS = $(XCC_FLAGS) -DEXTRA=4
EOF
put sc_text/module_text/api/text.h <<<'void show(void);'
put sc_text/module_text/src/text.xc <<'EOF'
#include <print.h>
#if defined(__text_conf_h_exists__) && !defined(__absent_h_exists__)
#include "text_conf.h"
#endif
int number(void);
void show(void) { printstr(WORD); printint(EXTRA + LEVEL); printintln(number()); }
EOF
put sc_text/module_number/module_build_info </dev/null
put sc_text/module_number/number.S <<'EOF'
#ifdef EXTRA
#error the flags of one module reached another
#endif
    .globl number
number:
    ldc r0, 9
    retsp 0
EOF
makefile sw_demo/app_two 'TARGET = board' 'APP_NAME = two' "XCC_FLAGS = -DTEXT='\"a b\"'"
sed 's/<?xml/<? xml/' "$build/lib/xsim/targets/XC-1A.xn" | put sw_demo/app_two/src/board.xn
put sw_demo/app_two/src/two.xc <<'EOF'
#include <platform.h>
#include <print.h>
int main(void) { par { on tile[3]: printstrln(TEXT); } return 0; }
EOF
put sw_demo/Makefile <<'EOF'
BUILD_SUBDIRS = all
XMOS_MAKE_PATH ?= ..
include $(XMOS_MAKE_PATH)/xcommon/module_xcommon/build/Makefile.toplevel
EOF

xmake -C sw_demo -j2 >log
same "$(xsim sw_demo/app_two/bin/two.xe)" 'a b'
cd sw_demo/app_one
same "$(xsim bin/Debug/app_one_Debug.xe)" 17mine59
same "$(xsim bin/Release/app_one_Release.xe)" 27mine69

# Only what is out of date is built again: after a header changes, and after a flag does.
xmake >log
lacks log Compiling
echo '#define WORD "new"' >src/deep/text_conf.h
xmake CONFIG=Debug >log
same "$(grep Compiling log)" 'Compiling text.xc'
xmake CONFIG=Debug XCC_FLAGS_Debug=-DLEVEL=3 >log
same "$(xsim bin/Debug/app_one_Debug.xe)" 37new79

touch bin/results.txt
xmake clean
same "$(find bin -type f)" bin/results.txt

fails xmake CONFIG=Fast
has err "no configuration 'Fast'"
fails xmake USED_MODULES=module_absent
has err 'cannot find the module module_absent'
touch 'src/Copy of main.xc'
fails xmake
has err "'src/Copy of main.xc'"

# A project's own rules: one generates a source, and others name the executable. SOURCE_DIRS goes below a folder
# only with /*, and a module can give flags by folder.
cd ../..
# shellcheck disable=SC2016
{
  makefile sw_own/app_own 'TARGET = XK-1A.xn' 'USED_MODULES = module_parts' \
    'XCC_FLAGS_Debug = -lxscope -save-temps -Xassembler -fschedule -Xmapper -Wcodes' \
    'ifeq ($(wildcard $(XMOS_MAKE_PATH)/xcommon/module_xcommon/build/Makefile.common),)' '$(error not found)' endif \
    '-include ../../xcommon/module_xcommon/build/Makefile.common'
  printf '%s\n' 'all: generate $(BIN_DIR)/$(APP_NAME).xe' $'\t@xsim $(BIN_DIR)/$(APP_NAME).xe' 'clean: clean_common' \
    'generate:' $'\t@echo "int made = 3;" >made.c' >>sw_own/app_own/Makefile
  printf '%s\n' 'SOURCE_DIRS = src src/kept/*' '$(call SET_XCC_C_FLAGS, src/kept/*, $(XCC_FLAGS) -DPART=4)' |
    put sw_own/module_parts/module_build_info
}
put sw_own/module_parts/src/other/broken.c <<<'not C'
put sw_own/module_parts/src/kept/deep/part.c <<<'int part = PART;'
put sw_own/module_parts/src/main.xc <<<$'#include <print.h>\nextern int made, part; int main(void) { printint(made * part); }'
same "$(xmake -C sw_own/app_own 2>&1 | grep -v '^C')" 12
same "$(ls sw_own/app_own)" $'Makefile\nbin\nmade.c'
xmake -C sw_own/app_own clean
[[ ! -e sw_own/app_own/bin/Debug/app_own_Debug.xe ]]
xmake -C sw_own/app_own VERBOSE=1 >log
has log 'xcc -c'

# Whatever changes, the result is that of a clean build. Each value is a digit of what the program prints.
makefile sw_fresh/app 'TARGET = XK-1A' 'USED_MODULES = module_conf' 'LIB_DIRS = ../lib' 'LIBRARIES = part'
cd sw_fresh
put module_conf/conf.h <<<'#define CONF 1'
put "app/Ada's notes/todo.txt" </dev/null
put 'app/src/main(1).c' <<'EOF'
#include <print.h>
#include "conf.h"
extern int part, included;
int main(void) { printint(100 * CONF + 10 * part + included); }
EOF
printf '.section .dp.data,"awd",@progbits\n.align 4\n.globl included\nincluded:\n.include "word.inc"\n' >app/src/word.s
echo '.word 1' >app/src/word.inc
library() { mkdir -p lib && xcc -c -x c - -o part.o <<<"int part = $1;" && llvm-ar rc lib/libpart.a part.o; }
gives() { xmake -C app >log && same "$(xsim app/bin/app.xe)" "$1"; }
library 1
gives 111
gives 111
lacks log Creating
library 2
gives 121
echo '.word 2' >app/src/word.inc
touch -d 2001-01-01 app/src/word.inc
gives 122
echo '#define CONF 2' >app/src/conf.h
gives 222
rm app/src/conf.h
gives 122

# A Makefile that make would misread is refused, with the cause.
printf 'MODULE_XCC_FLAGS\xc2\xa0= -O2\n' >module_conf/module_build_info
fails xmake -C app
has err 'module_build_info:1: this line has a no-break space'
tr -d '\n' <app/Makefile >returns && mv returns app/Makefile
fails xmake -C app
has err 'lines end in CR'

# In a repository with no .git, a module beside the application comes before one of that name far away.
mkdir -p unpacked/repo/app/src unpacked/repo/module_near other/module_near other/module_far
echo '#define NEAR 0' >unpacked/repo/module_near/near.h
echo '#define NEAR 1' >other/module_near/near.h
echo '#define FAR 0' >other/module_far/far.h
touch other/module_{near,far}/module_build_info
printf '#include "far.h"\n#include "near.h"\nint main(void) { return NEAR + FAR; }\n' >unpacked/repo/app/src/main.c
cat >unpacked/repo/app/Makefile <<'END'
TARGET = XK-1A
APP_NAME = a
USED_MODULES = module_near module_far
include $(XMOS_MAKE_PATH)/xcommon/module_xcommon/build/Makefile.common
END
xmake -C unpacked/repo/app >log
xsim unpacked/repo/app/bin/a.xe

# A `static const` argument reaches another file, which need not be built again when it changes. C++ has its own flags.
makefile rates 'TARGET = XK-1A' 'XCC_CPP_FLAGS = -DMORE=10'
put rates/src/rate.h <<<'#define RATE 2'
put rates/src/main.xc <<<$'#include "rate.h"\nint size(static const int n), more(void);\nint main(void) { return size(RATE) + more(); }'
put rates/src/size.xc <<<'int size(static const int n) { char a[2][n]; return sizeof a; }'
put rates/src/more.cpp <<<'extern "C" int more() { return MORE; }'
result() { xsim rates/bin/rates.xe || echo $?; }
xmake -C rates >log
same "$(result)" 14
xmake -C rates >log
lacks log Creating
put rates/src/rate.h <<<'#define RATE 3'
xmake -C rates >log
lacks log size.xc
same "$(result)" 16
xmake -C rates -j2 clean all >log
has log size.xc
same "$(result)" 16
