#!/usr/bin/env bash
# Times xmark on a class of lab 2, by default of 200: a quarter hand in the starter and the rest the solution.
set -euo pipefail
cd "$(dirname "$0")"
PATH=${XSIM_BUILD:-$PWD/../../build}/bin:$PATH
class=$(mktemp -d)
trap 'rm -rf "$class"' EXIT

for ((student = 0; student < ${1:-200}; student++)); do
  if ((student % 4)); then part=solution; else part=starter; fi
  cp -r "../labs/2-pipeline/$part" "$class/$student"
done
TIMEFORMAT="%R s on $(nproc) cores"
time xmark class 2 "$class" -o "$class/marks.csv"
sed 1d "$class/marks.csv" | cut -d, -f2,3 | sort | uniq -c | awk -F '[ ,]+' '{ print $2 " got " $3 " of " $4 }'
