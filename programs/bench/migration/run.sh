#!/usr/bin/env bash
# Prints what a migration costs at each depth: the cycles and instructions from the call to its return, and the
# cycles until the whole recursion has returned too. They are the simulated chip's, so the host does not matter.
#
#   run.sh [FRAMES...]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
PATH=${XSIM_BUILD:-$here/../../../build}/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
(($#)) || set -- 1 10 100 1000

xcc -target=XS1-RV32 -O2 "$here/depth.c" -o depth.xe
columns='%-5s %-10s %7s %13s %8s %14s\n'
# shellcheck disable=SC2059
printf "$columns" to mode frames instructions cycles until-unwound
for to in rv32 xs1; do
  for mode in eager on-demand; do
    for frames; do
      xsim --json run.json --trace-to trace --args depth.xe "$frames" $to $mode
      read -r leaving arrived unwound < <(jq -r '[.events[] | select(.name != "migration").cycle] | @tsv' run.json)
      instructions=$(awk -F@ -v from="$leaving" -v to="$arrived" \
        '$2 !~ /^.-P/ && $NF > from && $NF < to { ++n } END { print n }' trace)
      # shellcheck disable=SC2059
      printf "$columns" $to $mode "$frames" "$instructions" $((arrived - leaving)) $((unwound - leaving))
    done
  done
done
