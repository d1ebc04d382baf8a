#!/bin/sh
# XMOS's name for addr2line. Images are ELF files with DWARF, so the host's serves.
if [ "${1-}" = --help ]; then
  echo "usage: xaddr2line [OPTION...] -e IMAGE [ADDRESS...]

Gives the source line of each address, as in \`xaddr2line -e image_n0c0.elf 0x40120\`. It runs addr2line with the same arguments."
  exit
fi
exec addr2line "$@"
