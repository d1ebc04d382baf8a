#!/usr/bin/env bash
# A pragma whose name is nearly right draws a warning, since it does nothing.
source "$(dirname "$0")/../support/common.sh"

# messages LANGUAGE PRAGMA [FLAG]
messages() { xcc -fsyntax-only "${@:3}" -x "$1" - <<<"#pragma $2"$'\nint f(void) { return 0; }' 2>&1 || echo refused; }

for language in c xc; do
  for slip in stack_function stackfuntion StackFunction 'stack function' stackfunc; do
    has <(messages $language "$slip 10") "warning: this pragma is unknown, and does nothing; did you mean '#pragma stackfunction'?"
  done
  for right in 'stackfunction 10' 'stackcalls 10' 'xta label "a"' 'unsafe arrays' 'pack(1)' 'warning disable' region; do
    same "$(messages $language "$right")" ''
  done
  same "$(messages $language 'stack_function 10' -w)" ''
  has <(messages $language 'stack_function 10' -Werror) refused
done
has <(messages xc 'unsafe array') "'#pragma unsafe arrays'"
has <(messages xc 'stack_calls 10') "'#pragma stackcalls'"
