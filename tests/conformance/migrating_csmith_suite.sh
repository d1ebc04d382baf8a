# shellcheck shell=bash
# Random C programs, which must print the host's checksum although they change ISA at every migration point.
source "$(dirname "${BASH_SOURCE[0]}")/migrating.sh"

cases() { build_mode_reader && csmith_seeds | sed 's/.*/& -O0\n& -O2/'; }

run_case() {
  local verdict
  csmith_program "$1" || return
  verdict=$(build_and_migrate "$2" -I/usr/include/csmith program.c)
  if [[ $verdict == passed ]] && ! jq -e '.event_counts.migration > 0' run.json >&2; then verdict=never-moved; fi
  echo "$verdict"
}
