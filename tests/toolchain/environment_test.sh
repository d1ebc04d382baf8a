#!/usr/bin/env bash
# What other build systems need: the set-up script, the toolchain file, and the commands that XCommon CMake gives.
source "$(dirname "$0")/../support/common.sh"

mkdir -p xcommon_cmake 'my app/src'
touch xcommon_cmake/xcommon.cmake
cd 'my app'
unset XMOS_CMAKE_PATH
# shellcheck source=/dev/null
source "$build/share/xsim/SetEnv"
same "$XMOS_CMAKE_PATH" "$scratch/xcommon_cmake"
[[ -f ${XCC_EXEC_PREFIX}../lib/libxsidevice.so ]]

cat >src/main.xc <<'EOF'
#include <platform.h>
int twice(int n);
int main(void) { return twice(PLATFORM_TILE_COUNT) != 4; }
EOF
echo 'int twice(int n) { return 2 * n; }' >src/twice.c
cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.21)
project(app C ASM)
enable_testing()
add_library(twice src/twice.c)
add_executable(app src/main.xc)
target_link_libraries(app twice)
add_test(NAME app COMMAND app)
EOF
cmake -B build -G 'Unix Makefiles' --toolchain "$XSIM_TOOLCHAIN" -DXSIM_TARGET=XCORE-200-EXPLORER >log
xmake -C build >log
same "$(find . -name '*.xe')" ./build/app.xe
ctest --test-dir build --no-tests=error >log

# Only an executable's objects keep their source.
xmake -C build -B VERBOSE=1 >log
same "$(grep -o -- '-fkeep-source .* -c .*' log | grep -o '[a-z]*\.x\?c"\?$' | tr -d '"')" main.xc

# The board can change, to a file with a relative path, and outlasts the project's own flags.
cp "$build/lib/xsim/targets/XK-EVK-XU316.xn" 'my board.xn'
cmake -B build '-DXSIM_TARGET=my board.xn' -DCMAKE_C_FLAGS=-O1 >log
xmake -C build VERBOSE=1 >log
same "$(grep -c "xcc .*-target=$PWD/my board.xn" log)" 3
ctest --test-dir build --no-tests=error >log

same "$(xcc -dumpmachine -target=XK-EVK-XU316 src/main.xc)" xs3a
same "$(xcc -dumpmachine "$build/lib/xsim/targets/XCORE-200-EXPLORER.xn")" xs2a
xcc -pre-compilation-analysis src/main.xc -O2 -x none -o main.xml
"$XMOS_TOOL_PATH/libexec/xpca" 'all of/pca.xml' -deps pca.d . '""' @list
[[ -f main.xml && -f 'all of/pca.xml' ]]
same "$(<pca.d)" 'all\ of/pca.xml:'

printf '%s\n' '-target=XCORE-200-EXPLORER "src/main.xc"' "-o 'two words.xe' @further" >arguments
echo 'src/twice.c -Xcompiler-xc -analysis -Xcompiler-xc all\ of/pca.xml -fasm-linenum' >further
xcc @arguments "$XCC_LIBRARY_PATH/xs2a/libotp.a"
xsim 'two words.xe'
echo @arguments >further
fails xcc @arguments
has err 'includes itself'
