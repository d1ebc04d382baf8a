# shellcheck shell=bash
# GCC's self-checking programs, changing ISA at every migration point.
source "$(dirname "${BASH_SOURCE[0]}")/migrating.sh"

# Those that fail on XS1 alone are left out.
cases() {
  build_mode_reader && torture_programs | sed 's/.*/& -O0\n& -O2/' |
    awk 'NR == FNR { known[$1, $2]; next } !(($1, $2) in known || ($1, "*") in known)' \
      "$(dirname "${BASH_SOURCE[0]}")/torture_known.txt" -
}

run_case() {
  local flags
  mapfile -t flags < <(torture_flags "$1")
  build_and_migrate "$2" "${flags[@]}" "$(torture_source "$1")"
}
