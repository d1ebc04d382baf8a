#!/usr/bin/env bash
# A seeded sample of the conformance suite: random programs give the host's checksum, moving at every point.
source "$(dirname "$0")/common.sh"
source "$root/tests/conformance/common.sh"
source "$root/tests/conformance/migrating.sh"
work=$scratch generated=$scratch/generated

build_mode_reader
for seed in 1 3; do
  csmith_program $seed
  for level in -O0 -O2; do
    same "$(build_and_migrate $level -I/usr/include/csmith program.c)" passed
    (($(rewrites) > 100))
  done
done
