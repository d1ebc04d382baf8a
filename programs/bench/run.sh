#!/usr/bin/env bash
# Times xsim on the workloads named, or on all of them. Times are given over Q, the time that qemu-riscv32 takes
# on yardstick.s in this same run, so that they mean much the same on any machine. Each is the least processor
# time of several runs.
set -euo pipefail
cd "$(dirname "$0")"
PATH=${XSIM_BUILD:-$PWD/../../build}/bin:$PATH
repeats=${REPEATS:-3}
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# Prints the least time in seconds.
seconds() {
  local TIMEFORMAT='%3U %3S' i
  for ((i = 0; i < repeats; i++)); do
    { time "$@" >/dev/null 2>"$out/errors" </dev/null; } 2>&1 || {
      echo "failed: $*" | cat - "$out/errors" >&2
      return 1
    }
  done >"$out/times"
  awk '{ t = $1 + $2; if (NR == 1 || t < least) least = t } END { print (least > 0.001 ? least : 0.001) }' "$out/times"
}

least() { xargs -n1 <<<"$1" | sort -g | sed -n 1p; }

# Runs xsim once, and prints its instruction count and its peak memory in MB.
size() {
  command time -f %M -o "$out/memory" xsim --json "$out/report.json" "$@" >/dev/null </dev/null
  echo "$(jq '[.cores[].instructions] | add' "$out/report.json") $(($(<"$out/memory") / 1024))"
}

# for_workloads FUNCTION [NAME...]: builds each workload named, or each of all, and calls the function with its
# name and the arguments that xsim needs for it.
for_workloads() {
  local name flags more build options
  while IFS='|' read -r name flags more; do
    name=${name%% *}
    [[ $name && $name != '#' && ($# == 1 || " ${*:2} " == *" $name "*) ]] || continue
    read -ra build <<<"$flags"
    mapfile -t options < <(xargs -rn1 printf '%s\n' <<<"$more")
    xcc "${build[@]}" -o "$out/$name.xe"
    "$1" "$name" "${options[@]}" "$out/$name.xe"
  done <workloads
}

measure() {
  local name=$1 options=("${@:2}") turn default='' unchecked='' interpreted=''
  # The three ways take turns, so that a change in the machine's speed falls on all alike.
  for ((turn = 0; turn < repeats; turn++)); do
    default+=" $(repeats=1 seconds xsim "${options[@]}")"
    unchecked+=" $(repeats=1 seconds xsim --stack-check=off "${options[@]}")"
    interpreted+=" $(repeats=1 seconds xsim --engine interpreter "${options[@]}")"
  done
  default=$(least "$default") unchecked=$(least "$unchecked") interpreted=$(least "$interpreted")
  size "${options[@]}" | awk -v name="$name" -v q="$q" -v t="$default" -v u="$unchecked" -v i="$interpreted" '{
    printf "%-14s %10.1f %8.2f %11.0f %+8.0f%% %12.2f %6d\n", name, $1 / 1e6, t / q, $1 / 1e6 / (t / q), 100 * (t / u - 1), i / q, $2
  }'
}

"clang-$(<../../.llvm-version)" --target=riscv32 -march=rv32im -nostdlib -fuse-ld=lld yardstick.s -o "$out/yardstick"
q=$(seconds qemu-riscv32 "$out/yardstick")
echo "Q = $q s"
printf '%-14s %10s %8s %11s %9s %12s %6s\n' workload 'M instr.' 'time/Q' 'M instr./Q' checker interpreter MB
for_workloads measure "$@"

if [[ $# == 0 || " $* " == *" checks "* ]]; then
  for name in sort soft_float; do
    xcc -O2 $name.c -lm -o "$out/checked.xe"
    for option in --check-memory --check-races; do
      read -r count megabytes < <(size $option "$out/checked.xe")
      awk -v t="$(seconds xsim $option "$out/checked.xe")" -v n="$count" -v q="$q" -v m="$megabytes" -v text="$option on $name" \
        'BEGIN { printf "%s: %.0f M instructions in Q, %d MB\n", text, n / t * q / 1e6, m }'
    done
  done
fi

# shellcheck source=boards.sh
[[ $# != 0 && " $* " != *" boards "* ]] || source boards.sh
# shellcheck source=watching.sh
[[ $# != 0 && " $* " != *" watching "* ]] || source watching.sh
# shellcheck source=profiles.sh
[[ $# != 0 && " $* " != *" profiles "* ]] || source profiles.sh
# shellcheck source=stepping.sh
[[ $# != 0 && " $* " != *" stepping "* ]] || source stepping.sh

(($# == 0)) || exit 0
xcc -O2 trivial.c -o "$out/trivial.xe"
read -r _ megabytes < <(size "$out/trivial.xe")
awk -v t="$(seconds xsim "$out/trivial.xe")" -v m="$megabytes" 'BEGIN { printf "A trivial program: %.0f ms, %d MB\n", 1000 * t, m }'

xcc fib.S -DTHREADS=8 -DN=25 -DRESULT=75025 -o "$out/traced.xe"
read -r lines _ < <(size "$out/traced.xe")
awk -v t="$(seconds xsim --trace-to /dev/null "$out/traced.xe")" -v n="$lines" -v q="$q" \
  'BEGIN { printf "--trace-to: %.1f M lines a second, %.1f M in Q\n", n / t / 1e6, n / t * q / 1e6 }'
