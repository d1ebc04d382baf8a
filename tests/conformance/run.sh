#!/usr/bin/env bash
# Runs programs that we did not write through the whole toolchain and the simulator.
#
#   run.sh [SUITE [NAME...]]
#
# A suite is a file *_suite.sh here. It defines `cases`, which prints a line of words for each case, and
# `run_case WORD...`, which prints one of the verdicts below and leaves its evidence in the working directory.
# The first word names the case. A failure must be listed, with its cause, in SUITE_known.txt.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=common.sh
source "$here/common.sh"

# Prints the case and its verdict. Only a failure keeps its folder.
judge() {
  local suite=$1 folder verdict
  shift
  folder=$work/$suite/$(tr ' /' '__' <<<"$*")
  mkdir -p "$folder"
  # shellcheck source=/dev/null
  verdict=$(cd "$folder" && source "$here/${suite}_suite.sh" && run_case "$@" </dev/null 2>>log) || verdict=broken
  [[ $verdict != @(passed|not-compiled) ]] || rm -rf "$folder"
  echo "$* $verdict"
}

# A line of the list is "NAME VARIANT cause", where the variant is the case's second word, or * for any.
summarise() {
  awk -v suite="$1" -v folder="$work/$1" '
    FILENAME == ARGV[1] { if (NF && !/^#/) listed[$1, $2]; next }
    { known = ($1, $2) in listed || ($1, "*") in listed }
    $NF == "not-compiled" { ++rejected; next }
    $NF == "passed" && known { print "listed, but passes:", $0; ++wrong; next }
    $NF == "passed" { ++passed; next }
    known { ++excused; next }
    { print "FAILED:", $0; ++wrong }
    END {
      printf "%s: %d passed, %d listed with a cause, %d not compiled by clang, %d unexpected\n",
             suite, passed, excused, rejected, wrong
      if (wrong) print "The files of each failure are in " folder
      exit wrong || !passed
    }' "$here/$1_known.txt" <(sort "$work/$1.txt")
}

run_suite() {
  local suite=$1 list
  shift
  rm -rf "${work:?}/$suite"
  # shellcheck source=/dev/null
  list=$(source "$here/${suite}_suite.sh" && cases) || return
  awk -v names=" $* " 'names == "  " || index(names, " " $1 " ")' <<<"$list" |
    xargs -r -L1 -P"${JOBS:-$(nproc)}" "$here/run.sh" --case "$suite" >"$work/$suite.txt"
  summarise "$suite"
}

mkdir -p "$work"
if [[ ${1:-} == --case ]]; then
  judge "${@:2}"
elif (($#)); then
  run_suite "$@"
else
  status=0
  for file in "$here"/*_suite.sh; do run_suite "$(basename "$file" _suite.sh)" || status=1; done
  exit $status
fi
