#!/usr/bin/env bash
# Random call graphs with nested `par`s, in C and assembly. The simulator measures what each thread really
# uses, and that is the reference for the mapper's bounds. SEEDS chooses other programs.
source "$(dirname "$0")/../../support/common.sh"

# Sets `r` to a number below $1.
roll() {
  state=$(((state * 1103515245 + 12345) % 2147483648))
  r=$((state / 65536 % $1))
}

# Each generator defines the function $1, which may use $2 threads and nest $3 deep.
leaf_in_c() {
  roll 80
  echo "NOINLINE void $1(void* p) { volatile int a[$((r + 1))]; a[0] = a[$r] = (int)p; }" >>program.c
}

leaf_in_assembly() {
  local words
  roll 90 && words=$r
  printf '%s\n' ".globl $1" "$1: extsp $words" "stw r0, sp[0]" "ldaw sp, sp[$words]" "retsp 0" >>program.S
}

# Sets `made` to a new function, or sometimes to one that already has a caller and starts no thread.
callee() {
  roll 3
  if ((r == 0 && ${#shared[@]} > 0)); then
    roll ${#shared[@]}
    made=${shared[r]}
  else
    generate "$@"
  fi
}

# A bit of `mask` decides whether each call is made.
caller_in_c() {
  local body='' calls
  roll 3
  for ((calls = r + 1; calls > 0; --calls)); do
    callee "$2" "$3"
    roll 16
    body+="if (mask & $((1 << r))) "
    roll 3
    case $r in
      0) body+="$made(p); " ;;
      1) body+="{ void (*volatile pointer)(void*) = $made; pointer(p); } " ;;
      2) body+="((void (*)(void*, int, int, int, int, int))$made)(p, 1, 2, 3, 4, 5); " ;;
    esac
  done
  roll 70
  echo "NOINLINE void $1(void* p) { volatile int a[$((r + 1))]; a[$r] = 0; $body a[0] = 1; }" >>program.c
}

caller_in_assembly() {
  local body='' calls
  roll 3
  for ((calls = r + 1; calls > 0; --calls)); do
    callee "$2" "$3"
    roll 16
    body+="ldw r0, dp[mask]; ldc r1, $((1 << r)); and r0, r0, r1; bf r0, 1f"$'\n'
    roll 70
    body+="extsp $r; bl $made; ldaw sp, sp[$r]; 1:"$'\n'
  done
  roll 70
  printf '%s\n' ".globl $1" "$1: entsp $((r + 1))" "$body" "retsp $((r + 1))" >>program.S
}

# Sets `jobs` to the branches of a par that shares out $1 threads.
branches() {
  local spare count list=()
  roll $(($1 > 4 ? 3 : $1 - 1))
  count=$((r + 2)) spare=$(($1 - count))
  while ((count-- > 0)); do
    roll $((spare + 1))
    spare=$((spare - r))
    generate $((r + 1)) "$2"
    list+=("$made")
  done
  jobs=("${list[@]}")
  children+=("${list[@]:1}")
}

par_in_c() {
  branches "$2" "$3"
  local list
  printf -v list 'PFUNC(%s, p), ' "${jobs[@]}"
  echo "NOINLINE void $1(void* p) { PAR_FUNCS(${list%, }); }" >>program.c
}

par_in_assembly() {
  branches "$2" "$3"
  local top=0 job starts=''
  for job in "${jobs[@]:1}"; do
    top+="+$job.nstackwords"
    starts+="getst r0, res[r4]; ldaw r11, sp[$top]; init t[r0]:sp, r11; ldap r11, $job; init t[r0]:pc, r11"$'\n'
    starts+="ldap r11, __job_done; init t[r0]:lr, r11"$'\n'
  done
  printf '%s\n' ".globl $1" "$1: entsp $top+2; stw r4, sp[$top+1]; getr r4, 3" "$starts" \
    "msync res[r4]; bl ${jobs[0]}; mjoin res[r4]; freer res[r4]; ldw r4, sp[$top+1]; retsp $top+2" >>program.S
}

# generate THREADS DEPTH: sets `made` to a new function.
generate() {
  local name=f$((++functions)) kinds=(leaf_in_c leaf_in_c leaf_in_assembly)
  (($2 == 0)) || kinds=(leaf_in_c caller_in_c caller_in_assembly)
  (($2 == 0 || $1 == 1)) || kinds=(caller_in_c par_in_c par_in_c par_in_assembly par_in_assembly)
  echo "void $name(void*);" >>program.h
  roll ${#kinds[@]}
  "${kinds[r]}" "$name" "$1" $(($2 - 1))
  made=$name
}

# link MASK [DIRECTIVE]
link() {
  printf '%s\n' .section\ .dp.data ".globl mask" "mask: .word $1" "${2:-}" >extra.s
  xcc in_c.o in_assembly.o extra.s
}

children_checked=0 leaves_checked=0
for seed in ${SEEDS:-1 2 3 4 5 6 7 8}; do
  state=$((seed * 7919)) functions=0 children=() shared=()
  echo '#include <xcore/parallel.h>
#define NOINLINE __attribute__((noinline))
extern volatile int mask;' >program.h
  echo '#include "program.h"' >program.c
  : >program.S

  # A few functions are called from many places. None of them is a child, so each child has one stack size.
  for _ in 1 2 3; do
    generate 1 2
    shared+=("$made")
  done
  branches 8 3
  printf -v list 'PFUNC(%s, 0), ' "${jobs[@]}"
  echo "int main(void) { PAR_FUNCS(${list%, }); }" >>program.c
  xcc -c "-O$((seed % 2 * 2))" program.c -o in_c.o
  xcc -c program.S -o in_assembly.o

  roll 65536
  for mask in "$r" 65535; do
    link "$mask"
    xsim --stack-report --json run.json a.xe >out 2>err || die "seed $seed: $(<err)"
    same "$(jq '[.stacks[] | select(.bound_words and .peak_words > .bound_words)]' run.json)" '[]'
  done

  # Every path has now run.
  same "$(jq '.stacks[] | select(.thread == 0) | .bound_words - .peak_words' run.json)" 0
  for child in "${children[@]}"; do
    read -r threads bound < <(jq -r --arg f "$child" '[.stacks[] | select(.entry == $f)] |
      select(length > 0 and all(.peak_words == .bound_words and .reserved_words == .bound_words)) |
      "\(map(.thread) | tojson) \(.[0].bound_words)"' run.json) || die "seed $seed: the bound of $child is not its peak"
    link 65535 ".stackfunction $child, $((bound - 1))"
    fails xsim --json short.json a.xe
    same "$(jq -c --arg f "$child" --argjson threads "$threads" '.overflows[0] |
      [(.thread | IN($threads[])), any(.backtrace[]; .function == $f), .reserved_words]' short.json)" \
      "[true,true,$((bound - 1))]"
    ((++children_checked))
    ! grep -q "void $child(.* = (int)p" program.c || ((++leaves_checked))
  done
done
echo "$children_checked children, of which $leaves_checked are leaf functions in C"
((leaves_checked > 0))
