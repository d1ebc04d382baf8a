# shellcheck shell=bash disable=SC2154
# The part of run.sh that asks what a profile costs.

# profiled NAME ARGUMENTS...: the time of a run with both options, over that of a plain run beside it.
profiled() {
  local turn plain='' with=''
  for ((turn = 0; turn < repeats; turn++)); do
    plain+=" $(repeats=1 seconds xsim "${@:2}")"
    with+=" $(cd "$out" && repeats=1 seconds xsim --gprof --coverage profile.info "${@:2}")"
  done
  awk -v name="$1" -v p="$(least "$plain")" -v w="$(least "$with")" 'BEGIN { printf "  %-14s %5.2f\n", name, w / p }'
}

echo 'Time with --gprof and --coverage, over that of a plain run'
for_workloads profiled
