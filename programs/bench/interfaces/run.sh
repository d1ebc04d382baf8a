#!/usr/bin/env bash
# Prints the manual's figures for interface calls. They are simulated cycles, the same on every host.
set -euo pipefail
cd "$(dirname "$0")"
PATH=${XSIM_BUILD:-$PWD/../../../build}/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# measure WHERE CLIENTS TASKS
measure() {
  local notify row="| $1 |"
  for notify in 0 1; do
    xcc -O2 -target=XCORE-200-EXPLORER -DNOTIFY=$notify -DCLIENTS="$2" -DTASKS="$3" calls.xc -o "$scratch/bench.xe"
    row+=" $(xsim "$scratch/bench.xe") |"
  done
  echo "$row"
}

own='on tile[0]:' first='on tile[0].core[1]:' second='on tile[0].core[2]:'
echo '| The server is | A call | A notification and two calls |'
echo '|---|---|---|'
measure 'distributed' 1 "$own sum(i, 1); $own user(i[0]);"
measure 'distributed, with a lock' 2 "$own sum(i, 2); $own user(i[0]); $own bystander(i[1]);"
measure 'combined with the client' 1 "$first sum(i, 1); $first user(i[0]);"
measure 'on another thread' 1 "$first sum(i, 1); $own user(i[0]);"
measure 'on another thread, combined with a task that has a timer' 1 "$first sum(i, 1); $first bystander(null); $own user(i[0]);"
measure 'on another thread, and the client is combined with such a task' 1 "$first sum(i, 1); $second bystander(null); $second user(i[0]);"
measure 'on another tile' 1 "on tile[1]: sum(i, 1); $own user(i[0]);"
