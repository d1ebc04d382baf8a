#!/bin/sh
# XMOS's name for gprof, which reads the files that `xsim --gprof` writes.
if [ "${1-}" = --help ]; then
  echo "usage: xgprof [OPTION...] IMAGE PROFILE...

Shows a profile, as in \`xgprof image_n0c0.elf 'tile[0]_core0.gprof'\`. It runs gprof with the same arguments."
  exit
fi
exec gprof "$@"
