# shellcheck shell=bash
# Random C programs, which must print the same checksum as on the host.

cases() { csmith_seeds | sed 's/.*/& -O0\n& -O2/'; }

run_case() {
  local verdict
  csmith_program "$1" || return
  verdict=$(build_and_run "$2" -I/usr/include/csmith program.c)
  if [[ $verdict == passed ]] && ! cmp -s expected actual; then verdict=wrong-output; fi
  echo "$verdict"
}
