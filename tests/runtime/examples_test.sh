#!/usr/bin/env bash
# The examples build cleanly and do what they say.
source "$(dirname "$0")/../support/common.sh"

run() { xcc -O2 -Wall -Wextra -Werror "$root/programs/examples/$1" && xsim --max-cycles 100000000 --args a.xe "${@:2}"; }

run hello.c >actual
has actual 'Hello from thread 0'
cp "$root/LICENSE" .
same "$(run word_count.c LICENSE)" "$(wc LICENSE | xargs)"
same "$(run sieve.c | xargs)" "$(seq 2 168 | factor | awk 'NF == 2 { print $2 }' | xargs)"
same "$(run watchdog.c | tail -n 3)" $'step 3 is done\nthe worker is late\nstep 4 is done'
same "$(run two_threads.S)" 144
fails run logger.c
has err 'put_number (logger.c:'
