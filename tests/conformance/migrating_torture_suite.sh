# shellcheck shell=bash
# GCC's self-checking programs, changing ISA at every migration point.
source "$(dirname "${BASH_SOURCE[0]}")/migrating.sh"

cases() { build_mode_reader && torture_programs | sed 's/.*/& -O0\n& -O2/'; }

run_case() {
  local flags
  mapfile -t flags < <(torture_flags "$1")
  build_and_migrate "$2" "${flags[@]}" "$(torture_source "$1")"
}
