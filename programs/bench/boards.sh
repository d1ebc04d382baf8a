# shellcheck shell=bash disable=SC2154
# The part of run.sh that asks what a board costs beyond its instructions.

# cost NAME: prints the seconds and the instructions of NAME.xe, and its peak memory in MB.
cost() { echo "$(seconds xsim "$out/$1.xe") $(size "$out/$1.xe")"; }

# compare TEXT COST BASE: how long an instruction of one run takes against one of another.
compare() {
  echo "$2 $3" | awk -v text="$1" '{ printf "%-48s %5.2f\n", text, ($1 / $2) / ($4 / $5) }'
}

tiles_cost() {
  xcc -O2 -target=XC-1A tiles.c "$@" -o "$out/tiles.xe"
  cost tiles
}

ring_cost() {
  ./ring.sh "$1" 400000 "$out/ring"
  cost ring
}

echo 'Time for each instruction, over that of the smaller board:'
one=$(tiles_cost)
compare '  three idle tiles beside a busy one' "$(tiles_cost -DIDLE)" "$one"
compare '  a clock on a pin that nothing watches' "$(tiles_cost -DCLOCK=1)" "$(tiles_cost -DCLOCK=0)"
compare '  four busy tiles' "$(tiles_cost -DTILES=4)" "$one"
small=$(ring_cost 4)
large=$(ring_cost 64)
compare '  a ring of 64 tiles, over one of 4' "$large" "$small"
echo "$large" | awk '{ printf "That ring takes %d MB in all, %.2f MB a tile\n", $3, $3 / 64 }'
