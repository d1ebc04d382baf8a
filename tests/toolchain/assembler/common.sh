# shellcheck shell=bash
# What the assembler's tests share. A source is given as one argument a line.
# shellcheck source=../../support/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../support/common.sh"

march=xs1b

assemble() {
  printf '%s\n' "$@" >t.s
  xas -march="$march" t.s
}

# Prints the instructions, without their formats, with "; " between them.
code() {
  assemble "$@"
  xobjdump -d t.o | sed -nE 's/^ +0x[0-9a-f]+:[^:]+: +([^#]*[^# ]).*/\1/p' | sed -E 's/ \([a-z0-9]+\)//; s/ +/ /g' |
    paste -sd';' | sed 's/;/; /g'
}

# Prints the bytes of every section that is loaded, in hexadecimal.
bytes() {
  assemble "$@"
  xobjdump -D t.o | sed -nE 's/^ +0x[0-9a-f]+: ([^:]+):.*/\1/p' | paste -sd' '
}

# refused MESSAGE LINE...: the source gets the message, and no object is left.
refused() {
  rm -f t.o
  printf '%s\n' "${@:2}" >t.s
  fails xas -march="$march" t.s
  has err "$1"
  [[ ! -e t.o ]] || die "an object was left behind"
}
