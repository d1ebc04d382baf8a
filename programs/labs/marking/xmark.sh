#!/usr/bin/env bash
# Starts a lab, checks one submission, or marks a class. docs/marking.md is the manual.
#
# A class is copied to a scratch folder under plain numbers, and GNU parallel runs one job for each number, here
# or on other machines. So a student's choice of names never reaches a command line, and a job that goes wrong
# takes no other with it.
# shellcheck disable=SC2154  # plan.jq sets the variables of a lab and its cases
set -euo pipefail
shopt -s nullglob
export LC_ALL=C

bin=$(dirname "$(realpath "$0")")
labs=$(realpath "$bin/../share/xsim/labs")
PATH=$bin:$PATH
version="xmark @PROJECT_VERSION@"

usage() {
  cat <<EOF
Usage: xmark start LAB FOLDER
  or:  xmark check LAB [SUBMISSION]
  or:  xmark class LAB FOLDER [OPTION...]
Start a lab, check a submission, or mark a class.

LAB is a number from 1 to 8, or the folder of an assignment of your own.

Commands:
  start                 make FOLDER, with the handout and the starter code
  check                 mark one submission, by default the current folder, and explain
                        each failure; the status is 0 only for full marks
  class                 mark each folder or file in FOLDER, and print CSV

Options:
  -o, --output FILE     write the CSV to FILE
  -j, --jobs N          mark N submissions at once on each machine (default: one a core)
  -S, --sshlogin HOSTS  mark on these machines, named as for GNU parallel; each needs xmark
  --cycles N            limit each run to N simulated cycles
  --seconds N           limit each build and run to N seconds of processor time
  --megabytes N         limit each build and run to N megabytes of the host's memory
  --unconfined          let builds read any file, where bubblewrap cannot run
  -h, --help            print this
  --version             print the version
EOF
}

die() {
  echo "xmark: $*" >&2
  exit 2
}

# shellcheck source=submission.sh
source "$labs/marking/submission.sh"

find_lab() {
  local stock=("$labs/$1"-*)
  if [[ $1 =~ ^[0-9]+$ ]]; then
    ((${#stock[@]})) || die "there is no lab $1; write ./$1 for a folder of that name"
    lab=${stock[0]}
  else
    lab=$(realpath -m -- "$1")
  fi
  [[ -f $lab/marking.json ]] || die "$1 has no marking.json"
}

# Copies what a job needs of the lab into $scratch/lab, with marking.json checked and turned into shell.
stage_lab() {
  local part problem name
  mkdir -p "$scratch"/lab/{supplied,expected}
  problem=$(jq -rs --argjson overrides "{${overrides%,}}" -f "$labs/marking/plan.jq" <"$lab/marking.json" \
    2>&1 >"$scratch/lab/plan.sh") || die "$lab/marking.json: ${problem#jq: error (*): }"
  for part in supplied expected; do
    [[ ! -d $lab/$part ]] || cp -rL --no-preserve=mode "$lab/$part" "$scratch/lab"
  done
  # shellcheck source=/dev/null
  source "$scratch/lab/plan.sh"
  for name in "${needed[@]}"; do
    [[ -f $scratch/lab/$name ]] || die "$lab/marking.json names $name, which is not there"
  done
  for name in "${rules[@]}"; do
    jq "$name" </dev/null 2>/dev/null || die "$lab/marking.json: '$name' is not a jq expression"
  done
}

# A supplied source is the same for a whole class, so it is compiled once, into supplied/.objects. One that includes
# a student's file fails here, and is left to each build.
compile_supplied() (
  cd "$scratch/lab/supplied"
  for number in "${!names[@]}"; do
    "case_$number"
    ((build_number == number)) || continue
    mkdir -p ".objects/$number"
    flags=() sources=()
    for word in "${build[@]}"; do
      if [[ $word =~ \.(c|xc|S|s)$ ]]; then sources+=("$word"); else flags+=("$word"); fi
    done
    for word in "${sources[@]}"; do
      [[ ! -f $word ]] || xcc "${flags[@]}" -c "$word" -o ".objects/$number/$word.o" 2>/dev/null || true
    done
  done
)

# stage_submission FROM TO copies the files that the lab asks for. Students nest folders, so each is the one of
# its name that is nearest the top. Links are not followed.
stage_submission() {
  local from=$1 to=$2 pattern file
  mkdir "$to"
  if [[ ! -d $from && ${#files[@]} == 1 && ${files[0]} != *'*'* ]]; then
    find "$from" -type f -size -10M -exec cp --no-preserve=mode {} "$to/${files[0]}" ';'
    return
  fi
  for pattern in "${files[@]}"; do
    while IFS= read -rd '' file; do
      [[ -e $to/${file##*/} ]] || cp --no-preserve=mode "${file#* }" "$to" || true
    done < <(find "$from" -mindepth 1 -name '.*' -prune -o -type f -name "$pattern" -size -10M -printf '%d %p\0' |
      sort -zn)
  done
}

start() {
  local part
  [[ -d $lab/starter ]] || die "$lab has no starter folder"
  [[ ! -e $1 ]] || die "$1 already exists; name a new folder"
  mkdir -p -- "$1"
  for part in starter/. supplied/. README.md; do
    [[ ! -e $lab/$part ]] || cp -rL --no-preserve=mode -- "$lab/$part" "$1"
  done
  echo "Made $1. Begin with README.md there."
}

check() {
  [[ -e $1 ]] || die "$1 does not exist"
  stage_lab
  stage_submission "$(realpath -- "$1")" "$scratch/submission"
  mark_submission "$scratch/lab" "$scratch/submission" explain_case
  echo "$mark of $out_of"
  ((mark == out_of))
}

explain_case() {
  if [[ -z $fault ]]; then
    echo "pass  $name ($cycles_taken cycles)"
  else
    echo "FAIL  $name: $fault"
    [[ $detail == "${last_detail-}" || -z $detail ]] || printf '      %s\n' "${detail//$'\n'/$'\n'      }"
    last_detail=$detail
  fi
}

# A spreadsheet would run a cell that looks like a formula.
text_cell() {
  local text=${1//[[:cntrl:]]/ }
  [[ ! $text =~ ^\ *[-=+@] ]] || text=\'$text
  printf '"%s"' "${text//\"/\"\"}"
}

add_cells() {
  cells+=",$earned,$cycles_taken"
  [[ -n $fault ]] || return 0
  # The compiler's complaint is given once.
  [[ $fault != 'does not build'* || $notes != *"$fault"* ]] || fault='does not build'
  notes+="${notes:+; }$name: $fault"
}

# job NUMBER SCRATCH prints the submission's number and the rest of its row. Another machine is given a copy of
# the class's scratch folder to work in, and this one uses the folder itself.
job() {
  local cells='' notes=''
  [[ -d lab ]] || cd "$2"
  [[ -n $unconfined ]] || confine_builds
  mark_submission "$PWD/lab" "$PWD/$1" add_cells
  echo "$1 $mark,$out_of$cells,$(text_cell "$notes")"
}

# Left alone, parallel starts each job with $SHELL, and fails without a word where that is not set.
in_parallel() { PARALLEL_SHELL=/bin/bash parallel --will-cite --plain --quote "$@"; }

# Another version might count other cycles.
check_hosts() {
  local host list answer
  IFS=, read -ra list <<<"$hosts"
  for host in "${list[@]}"; do
    answer=$(in_parallel --sshlogin "$host" --nonall xmark --version </dev/null | tail -n 1) || true
    [[ $answer == "$version" ]] || die "$host must have $version on its path, and answers '$answer'"
  done
}

run_jobs() {
  local options=(--jobs "$jobs") command=$bin/xmark
  if [[ -n $hosts ]]; then
    options+=(--sshlogin "$hosts" --workdir ... --transferfile lab --transferfile {} --cleanup --retries 2)
    command=xmark
  fi
  [[ ! -t 2 ]] || options+=(--bar)
  (cd "$scratch" && seq "$1" | in_parallel "${options[@]}" "$command" ${unconfined:+--unconfined} job {} "$scratch")
}

class() {
  [[ -d $1 ]] || die "$1 is not a folder"
  [[ -z $output || -w $output || (! -e $output && -w $(dirname -- "$output")) ]] || die "cannot write $output"
  local entries=("$(realpath -- "$1")"/*) submissions=() rows=() entry number row name unmarked=0 gaps=,
  for entry in "${entries[@]}"; do
    [[ $entry -ef $output || $entry -ef /dev/stdout ]] || submissions+=("$entry")
  done
  ((${#submissions[@]})) || die "$1 holds no submissions"
  [[ -n $unconfined$hosts ]] || confine_builds
  stage_lab
  check_hosts
  compile_supplied
  for number in "${!submissions[@]}"; do
    stage_submission "${submissions[number]}" "$scratch/$((number + 1))" || true
  done
  run_jobs ${#submissions[@]} >"$scratch/rows" || true
  while read -r number row; do
    [[ ! $number =~ ^[1-9][0-9]*$ ]] || rows[number - 1]=$row
  done <"$scratch/rows"

  {
    printf 'submission,mark,out of'
    for name in "${names[@]}"; do
      printf ',%s,%s' "$(text_cell "$name")" "$(text_cell "$name cycles")"
      gaps+=,,
    done
    echo ,notes
    for number in "${!submissions[@]}"; do
      [[ -v rows[number] ]] || ((++unmarked))
      echo "$(text_cell "${submissions[number]##*/}"),${rows[number]-$gaps,not marked}"
    done
  } >"$scratch/marks.csv"
  if [[ -n $output ]]; then cat "$scratch/marks.csv" >"$output"; else cat "$scratch/marks.csv"; fi
  ((unmarked == 0)) || die "$unmarked of ${#submissions[@]} submissions were not marked, because their jobs failed"
}

parsed=$(getopt -n xmark -o ho:j:S: -l help,version,output:,jobs:,sshlogin:,cycles:,seconds:,megabytes:,unconfined \
  -- "$@") || exit 2
eval "set -- $parsed"
output='' jobs=100% hosts='' overrides='' unconfined='' confinement=()
while [[ $1 != -- ]]; do
  case $1 in
    -h | --help) usage && exit ;;
    --version) echo "$version" && exit ;;
    --unconfined) unconfined=yes && shift && continue ;;
    -o | --output) output=$2 ;;
    -S | --sshlogin) hosts+=${hosts:+,}$2 ;;
    *)
      [[ $2 =~ ^[1-9][0-9]{0,14}$ ]] || die "$1 needs a positive whole number, not '$2'"
      if [[ $1 == -j || $1 == --jobs ]]; then jobs=$2; else overrides+="\"${1#--}\":$2,"; fi
      ;;
  esac
  shift 2
done
shift

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
case ${1-}:$# in
  start:3 | check:2 | check:3 | class:3)
    find_lab "$2"
    "$1" "${3-.}"
    ;;
  job:3) job "$2" "$3" ;;
  *)
    usage >&2
    exit 2
    ;;
esac
