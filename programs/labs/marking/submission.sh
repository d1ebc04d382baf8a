# shellcheck shell=bash disable=SC2034,SC2154  # plan.jq and xmark set and read the other variables
# Builds and runs one submission, case by case.
#
# Each run has a fresh folder that holds the submission and the supplied files. The guest can reach nothing
# else, so it sees neither what is expected of it nor the record of its run.

# Processor time is the limit, so that a busy machine gives the same marks. The clock only ends what is blocked.
limited() {
  timeout --foreground --kill-after=1 $((10 * seconds)) \
    prlimit --cpu="$seconds:$((seconds + 1))" --data=$((megabytes << 20)) --fsize=$((16 << 20)) --core=0 -- "$@"
} 2>>"$scratch/stderr"

# `#include` and `.incbin` can name any file. So a class is built where there is only the system, the tools and the
# job's own folder: no solution, no other submission and nothing of the lecturer's.
confine_builds() {
  confinement=(bwrap --unshare-all --die-with-parent --proc /proc --dev /dev --ro-bind /usr /usr
    --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --tmpfs "$labs"
    --ro-bind "$bin" "$bin" --ro-bind "${bin%/*}/lib/xsim" "${bin%/*}/lib/xsim" --bind "$scratch" "$scratch")
  "${confinement[@]}" true || die "cannot confine the builds on $HOSTNAME; --unconfined lets them read all that you can"
}

# Sets `fault` if the status, or what was said, shows that a limit ended the command.
find_limit() {
  if (($1 == 124 || $1 == 128 + 9 || $1 == 128 + 24)); then
    fault="over the limit of $seconds seconds"
  elif (($1 == 128 + 25)); then
    fault="wrote over 16 MB to one file"
  elif grep -qiE 'out of memory|bad_alloc|cannot allocate|failed to map' "$scratch/stderr"; then
    fault="over the limit of $megabytes megabytes"
  fi
}

fresh_folder() {
  cd "$scratch" || return
  rm -rf run
  mkdir run
  cp -r "$2/." run
  cp -r "$1/supplied/." run
  cd run || return
  : >"$scratch/stderr"
}

first_lines() { head -c 4000 "$1" | head -n 14 | tr -d '\000-\010\013-\037'; }

# Cases in a row that build the same way share the executable, or the failure.
build_program() {
  local word words=() status=0
  if [[ $build_number != "${built-}" ]]; then
    built=$build_number
    for word in "${build[@]}"; do
      if [[ $word == '*'* ]]; then
        # shellcheck disable=SC2206  # a pattern
        words+=(./$word)
      elif [[ -f .objects/$built/$word.o ]]; then
        words+=(".objects/$built/$word.o")
      else
        words+=("$word")
      fi
    done
    TMPDIR=$scratch limited "${confinement[@]}" xcc "${words[@]}" -o ../program.xe </dev/null >/dev/null || status=$?
    if ((status)); then
      find_limit $status
      detail=$(first_lines ../stderr)
      fault=${fault:-does not build: $({ grep -am1 error <<<"$detail" || head -n 1 <<<"$detail"; } | cut -c1-200)}
    fi
    build_fault=$fault build_detail=$detail
    : >../stderr
  fi
  fault=$build_fault detail=$build_detail
}

# Text is the same whatever its line ends, byte-order mark or last newline.
plain_text() { sed -e '1s/^\xef\xbb\xbf//' -e 's/\r$//' -e "\$a\\" "$1"; }

compare_outputs() {
  local name
  if [[ -n $stdout ]] && ! detail=$(diff -a -U0 <(plain_text "$1/$stdout") <(plain_text ../stdout)); then
    fault="wrong output"
    detail=$(sed -n '1,2d; s/^-/expected: /p; s/^+/got:      /p' <<<"$detail" | first_lines - || true)
    return
  fi
  for name in "${outputs[@]}"; do
    [[ -f $name ]] || fault="did not write $name"
    [[ -n $fault ]] || cmp -s -- "$name" "$1/$expected_folder$name" || fault="wrong $name"
    [[ -z $fault ]] || return 0
  done
}

run_program() {
  local status=0 stopped ended complaint
  rm -f ../run.json
  limited xsim --max-cycles "$cycles" --json ../run.json "${options[@]}" --args ../program.xe "${arguments[@]}" \
    <"$stdin" >../stdout || status=$?
  if ! { read -r stopped ended cycles_taken && read -r complaint; } < <(jq -r "$verdict" ../run.json 2>/dev/null); then
    find_limit $status
    fault=${fault:-xsim failed: $(first_lines ../stderr | head -n 1)}
  elif [[ $stopped == cycle-limit && $stop != cycle-limit ]]; then
    fault="over the limit of $cycles cycles"
  elif [[ $stopped != "$stop" ]]; then
    fault="stopped by $stopped"
  elif [[ $stop == exit && $ended != "$exit_status" ]]; then
    fault="exit status $ended"
  else
    compare_outputs "$1/expected"
    fault=${fault:-$complaint}
  fi
  [[ -z $fault || -n $detail ]] || detail=$(tail -n 8 ../stdout | cat - ../stderr | first_lines - || true)
}

find_missing() {
  local pattern
  for pattern in "${files[@]}"; do
    [[ $pattern == *'*'* || -f $1/$pattern ]] || fault="no file $pattern of under 10 MB"
  done
}

# mark_submission LAB SUBMISSION REPORT sets `mark` and `out_of`. After each case it calls REPORT, with `name`,
# `earned`, `cycles_taken`, and, for a failure, one line in `fault` and perhaps more in `detail`.
mark_submission() {
  local number
  # shellcheck source=/dev/null
  source "$1/plan.sh"
  mark=0 out_of=0
  for number in "${!names[@]}"; do
    "case_$number"
    fault='' detail='' cycles_taken='' earned=0
    fresh_folder "$1" "$2"
    find_missing "$2"
    [[ -n $fault ]] || build_program || true
    [[ -n $fault ]] || run_program "$1" || true
    [[ -n $fault ]] || earned=$marks
    mark=$((mark + earned)) out_of=$((out_of + marks))
    "$3"
  done
}
