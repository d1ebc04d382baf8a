#!/usr/bin/env bash
# What a migration costs, in instructions of the simulated cores, and that other code pays nothing.
source "$(dirname "$0")/common.sh"

"$root/programs/bench/migration/run.sh" 1 100 300 >costs
instructions() { awk -v key="$*" '$1 " " $2 " " $3 == key { print $4 }' costs; }
for to in rv32 xs1; do
  first=$((($(instructions $to eager 100) - $(instructions $to eager 1)) / 99))
  later=$((($(instructions $to eager 300) - $(instructions $to eager 100)) / 200))
  ((first > 8 && later <= 1500 && later * 100 <= first * 105)) || die "to $to, a frame takes $first, then $later"
  same "$(instructions $to on-demand 300)" "$(instructions $to on-demand 100)"
done
xcc -O2 "$root/programs/bench/migration/depth.c"
same "$(xobjdump --migration a.xe | awk -v RS= '/^descend/ { print gsub(/\n  live /, "") }' | sort -u)" 8

# A function that cannot reach a migration point has the instructions that it has on a board with no RV32 core.
cat >work.c <<'END'
__attribute__((noinline)) static int leaf(int* p, int n) { return p[n & 3] * n; }
int work(int n) {
  int own[4] = {n, 2, 3, 4}, sum = 0;
  for (int i = 0; i < n; ++i) sum += leaf(own, i);
  return n > 0 ? sum ^ work(n - 1) : 0;
}
END
cat >main.c <<'END'
int work(int), migrate(int);
int main(void) {
#ifdef __XSIM_RV32__
  migrate(1);
  work(3);
  migrate(0);
#endif
  return work(20) == 1;
}
END
executed() {
  xcc -O2 -target="$1" main.c work.c
  xsim -t a.xe | grep -E '\((work|leaf) ' | awk -F' : ' '{ split($2, words, " "); print words[1] }'
}
executed XS1-L-LARGE >plain
executed XS1-RV32 | cmp - plain
(($(wc -l <plain) > 1000))
