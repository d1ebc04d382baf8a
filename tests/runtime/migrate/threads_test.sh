#!/usr/bin/env bash
# Threads ask each other to move, take turns on the one RV32 core, and share the heap and the console.
source "$(dirname "$0")/common.sh"

cat >asked.c <<'END'
#include <migrate.h>
#include <stdio.h>
#include <xcore/hwtimer.h>
#include <xcore/parallel.h>
static volatile int worker_number = -1, finished;

DECLARE_JOB(work, (void));
void work(void) {
  worker_number = __builtin_getid();
  for (int last = ISA_XS1; !finished;) {
    const int isa = current_isa();
    if (isa != last) printf("%d", last = isa);
  }
}

DECLARE_JOB(ask, (void));
void ask(void) {
  const hwtimer_t timer = hwtimer_alloc();
  for (int turn = 1; turn <= 6; ++turn) {
    hwtimer_delay(timer, 20000);
    if (turn < 6) migrate_request(worker_number, turn % 2);
  }
  hwtimer_free(timer);
  finished = 1;
}

int main(void) { PAR_JOBS(PJOB(ask, ()), PJOB(work, ())); }
END
for level in -O0 -O2; do
  xcc $level -fmigration-points asked.c
  same "$(xsim a.xe)" 10101
done
xcc -O2 asked.c
same "$(xsim a.xe)" "" # with no points, nobody listens

xcc -O2 -fmigration-points "$root/programs/examples/time_slices.c"
[[ $(xsim a.xe) =~ ^1229\ primes:\ [1-9][0-9]*\ on\ XS1\ and\ [1-9] ]]

cat >crowd.c <<'END'
#include <migrate.h>
#include <stdio.h>
#include <stdlib.h>
#include <xcore/parallel.h>
static volatile int moves, refusals;
DECLARE_JOB(work, (int));
void work(int name) {
  for (int i = 0; i < 30; ++i) {
    int* const block = malloc(40);
    *block = 100 * name + i;
    const int status = migrate((i / 5 + name) % 3 == 0 ? ISA_XS1 : ISA_RV32);
    if (status == MIGRATE_BUSY) refusals = 1;
    if (status == MIGRATE_BUSY ? current_isa() != ISA_XS1 : status != MIGRATE_OK) abort();
    if (current_isa() == ISA_RV32) moves |= 1 << name;
    printf("%d\n", *block);
    free(block);
  }
}
int main(void) {
  PAR_JOBS(PJOB(work, (1)), PJOB(work, (2)), PJOB(work, (3)));
  return !refusals || (moves & (moves - 1)) == 0;
}
END
for mode in eager on-demand; do
  xcc -O2 -fmigrate=$mode crowd.c
  xsim a.xe | sort -n | diff - <(seq 100 129 && seq 200 229 && seq 300 329)
done
xsim --stats --engine reference a.xe >by_reference
xsim --stats a.xe >by_fast
cmp by_fast by_reference
