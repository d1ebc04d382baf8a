# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../../support/common.sh"
export XCC_DEFAULT_TARGET=XS1-RV32

# The number of rewrites, and of instructions on the RV32 core, in the run that wrote run.json.
rewrites() { jq '.event_counts.migration // 0' run.json; }
rv32_instructions() { jq '.cores[] | select(.isa == "rv32").instructions' run.json; }
