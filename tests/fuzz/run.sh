#!/usr/bin/env bash
# Builds and runs libFuzzer targets: run.sh [SECONDS [NAME...]], by default each of them for a minute.
# A target starts from seeds/NAME. What it learns, and any input that breaks it, is kept in build-fuzz/NAME.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=${XSIM_BUILD:-$here/../../build-fuzz}

seconds=${1:-60}
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(basename -s _fuzzer.cpp "$here"/*_fuzzer.cpp)

for name in "${names[@]}"; do
  cmake --build "$build" --parallel "$(nproc)" --target "${name}_fuzzer"
  mkdir -p "$build/$name/corpus"
  (cd "$build/$name" && "../bin/${name}_fuzzer" -max_total_time="$seconds" -max_len=2048 -timeout=20 \
    -close_fd_mask=3 -verbosity=0 -print_funcs=0 -print_final_stats=1 corpus "$here/seeds/$name")
done
