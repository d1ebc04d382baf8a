#!/usr/bin/env bash
# Runs the README's first block of commands, and compares what the last one prints with the block that follows.
#
#   readme_example.sh          in a clone, which the commands build
#   readme_example.sh PREFIX   with only the xcc and xsim commands, and the tools and README installed there
set -euo pipefail

if (($#)); then
  PATH=$1/bin:/usr/bin:/bin
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cp -rL "$1"/share/doc/xsim/{README.md,programs} "$folder"
  cd "$folder"
  wanted=(-E '^(xcc|xsim) ')
else
  wanted=(-vE '^(git clone|cd) ')
fi

# block N prints the Nth fenced block, counting from the first of shell commands.
block() { awk -v n="$1" '/^```sh$/ || (fences && /^```/) { fences++; next } fences == 2 * n - 1' README.md; }

commands=$(block 1 | grep "${wanted[@]}")
eval "$(head -n -1 <<<"$commands")"
if report=$(eval "$(tail -n 1 <<<"$commands")" 2>&1); then
  echo "the README's example should overflow its stack" >&2
  exit 1
fi

# The cycle moves with every change to the start-up code, and is no part of what the example shows.
any_cycle() { sed -E 's/cycle [0-9]+/cycle N/'; }
diff -u --label README.md --label xsim <(block 2 | any_cycle) <(any_cycle <<<"$report")
echo "The README's example is right with $(command -v xsim)"
