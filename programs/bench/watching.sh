# shellcheck shell=bash disable=SC2154
# The part of run.sh that asks what it costs to watch a run.

xcc -O2 sort.c -o "$out/watched.xe"
printf 'break _DoException\ncontinue\n' >"$out/commands"

# watched TEXT OPTIONS...: the time of `sort` with those options, over Q and over that of a plain run beside it.
watched() {
  local turn plain='' with=''
  for ((turn = 0; turn < repeats; turn++)); do
    plain+=" $(repeats=1 seconds xsim "$out/watched.xe")"
    with+=" $(repeats=1 seconds xsim "${@:2}" "$out/watched.xe")"
  done
  awk -v text="$1" -v q="$q" -v p="$(least "$plain")" -v w="$(least "$with")" \
    'BEGIN { printf "  %-46s %5.2f %+8.0f%%\n", text, w / q, 100 * (w / p - 1) }'
}

echo 'Watching sort: time/Q, and the cost over a plain run'
watched --html --html "$out/watched.html"
watched --check-abi --check-abi
watched 'a breakpoint that is not hit' --debug --batch --command "$out/commands"
