# shellcheck shell=bash
# For black-box tests of pins and links.
# shellcheck source=tests/support/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# build NAME [XCC-ARGUMENT...]: builds NAME.xe from the C on the standard input, with the usual headers.
build() {
  {
    printf '#include <%s.h>\n' platform print stdlib xcore/{assert,channel,clock,hwtimer,parallel,port,port_protocol,select,tile}
    cat
  } >"$1.c"
  xcc -O2 -Wall -Werror "$1.c" -o "$1.xe" "${@:2}"
}

# run XSIM-ARGUMENT...: runs with the default engine, and leaves its output in `out` and `err` and its ports in
# run.vcd. The reference engine, which keeps all tiles in step, must give the same. Fails as xsim does.
run() {
  local engine status
  for engine in reference fast; do
    status=0
    xsim --engine $engine --vcd-tracing "-o run.vcd -ports -pads" --json run.json "$@" >out 2>err </dev/null || status=$?
    cat out err run.vcd run.json >$engine.all
  done
  cmp -s reference.all fast.all || die "the engines differ: $(diff reference.all fast.all | head)"
  ((status == 0)) || cat err >&2
  return $status
}

# stops KIND XSIM-ARGUMENT...: as `run`, for a program that does not exit.
stops() {
  run "${@:2}" 2>/dev/null || true
  same "$(jq -r .stop run.json)" "$1"
}

# changes SIGNAL [FILE]: a line of nanoseconds and value for each change after the start.
changes() {
  awk -v name="$1" '
    $1 == "$var" && $5 == name { code = $4 }
    $1 == "$end" { started = 1 }
    /^#/ { time = substr($0, 2) / 1000 }
    started && /^[bs]/ && $2 == code { print time, substr($1, 2) }
    started && /^[01xz]/ && substr($0, 2) == code { print time, substr($0, 1, 1) }' OFMT=%.10g "${2:-run.vcd}"
}

# shape SIGNAL: its values on one line, each after the nanoseconds since the one before.
shape() { changes "$1" | awk '{ printf "%s%s", (NR > 1 ? " +" $1 - last " " : ""), $2; last = $1 }'; }

# first_change SIGNAL: in nanoseconds.
first_change() { changes "$1" | awk 'NR == 1 { print $1 }'; }

# wire PORT PORT WIDTH...: the arguments of a loopback between ports of the first tile.
wire() { printf -- '-port tile[0] XS1_PORT_%s %s 0 -port tile[0] XS1_PORT_%s %s 0 ' "$1" "$3" "$2" "$3"; (($# == 3)) || wire "${@:4}"; }
