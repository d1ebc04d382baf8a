# shellcheck shell=bash
# What the tests of XC share. Each function takes the program on its standard input.
source "$(dirname "${BASH_SOURCE[0]}")/../../support/common.sh"

xcc_options=()
xsim_options=()

write_program() {
  cat >a.xc
  cat >prelude.h <<'EOF'
#ifdef __XC__
#include <print.h>
#include <stdlib.h>
#include <xs1.h>
#endif
#define CHECK(holds) do { if (!(holds)) { printstr("failed at line "); printintln(__LINE__); _Exit(1); } } while (0)
EOF
}

# prints TEXT: the program succeeds and prints that, unoptimised and optimised. It may use CHECK(condition).
prints() {
  write_program
  local level
  for level in -O0 -O2; do
    xcc "$level" -include prelude.h "${xcc_options[@]}" a.xc || die "it does not build at $level"
    xsim --max-cycles 100000000 "${xsim_options[@]}" a.xe >out || die "it fails at $level: $(<out)"
    same "$(<out)" "$1"
  done
}

passes() { prints ''; }

# traps TEXT: the program ends in an exception whose report holds the text.
traps() {
  write_program
  local level
  for level in -O0 -O2; do
    xcc "$level" -include prelude.h "${xcc_options[@]}" a.xc
    fails xsim a.xe
    has err "$1"
  done
}

# refused TEXT...: compiling fails with each of these in the messages, which are left in `err`.
refused() {
  cat >a.xc
  fails xcc -c "${xcc_options[@]}" a.xc
  local text
  for text; do has err "$text"; done
}
