#!/usr/bin/env bash
# The rules of the resources: breaking one traps, and the report names the rule and the resource's state.
# The rules are those of the headers of xmos/lib_xcore_c.
# shellcheck source=../../support/boards.sh
source "$(dirname "$0")/../../support/boards.sh"

# In CODE, r0 is port 1A and r1 port 4A, both switched on; r2 is clock block 1, switched on; and r3 is a channel end.
assemble() {
  cat >case.s <<EOF
.text; .globl main; .align 4
main: ldc r0, 0x102; shl r0, r0, 8; setc res[r0], 8; ldc r1, 0x400; shl r1, r1, 8; setc res[r1], 8
  ldc r2, 0x106; setc res[r2], 8; getr r3, 2
  $1
  ldc r0, 0; retsp 0
EOF
  xcc case.s -o case.xe
}

# refuses CODE TEXT...
refuses() {
  assemble "$1"
  fails xsim case.xe
  for text in "${@:2}"; do has err "$text"; done
}

buffer='setc res[r0], 0x200f' strobe='setc res[r0], 0x300f' slave='setc res[r0], 0x100f' start='setc res[r2], 0xf'
refuses 'ldc r3, 32; settw res[r0], r3' ILLEGAL_RESOURCE 'must be buffered while its transfer width' 'XS1_PORT_1A: input'
same "$(<out)" 'Unhandled exception: ILLEGAL_RESOURCE, data: 0x00010200'
refuses "$buffer; ldc r3, 16; settw res[r0], r3" '4, 8 or 32 bits'
refuses "$strobe" 'must be buffered while it has a strobe' unbuffered
refuses "$buffer; $slave" 'only a strobed port can be a slave'
refuses "$buffer; $strobe; $slave; setc res[r0], 0x3017" 'only a strobed port' 'a strobed slave'
refuses "$buffer; $strobe; $slave; setc res[r0], 0x3007" 'only a strobed port'
refuses 'setc res[r1], 0x600f' 'only a port of one bit'
refuses 'setc res[r0], 0; in r3, res[r0]' 'it is switched off'
refuses "$start; ldc r3, 0; setd res[r2], r3" 'stop it first' 'clock block 0x106: running'
refuses "$start; setclk res[r2], r0" 'stop it first'
refuses 'setclk res[r2], r1' 'or a port of one bit'
refuses 'setclk res[r2], r0; ldc r3, 2; setd res[r2], r3' 'cannot divide'
refuses 'out res[r3], r3' LINK_ERROR 'needs a destination'
refuses 'setd res[r3], r3; out res[r3], r3; setd res[r3], r3' 'while a route is open' 'route open'
refuses 'freer res[r3]; freer res[r3]' 'it has been freed'
refuses 'getr r3, 5; in r2, res[r3]; freer res[r3]' 'must be released' 'held by thread 0'
refuses 'getr r3, 1; out res[r3], r3' 'does not apply to this type'

# Two threads each repeat an instruction on one resource.
build shared <<'EOF'
#define JOB(name, text)                                                           \
  DECLARE_JOB(name, (unsigned));                                                  \
  void name(unsigned id) {                                                        \
    for (int i = 0; i < 3000; ++i) __asm__ volatile(text : : "r"(id) : "r11");    \
  }
JOB(ask, "getd r11, res[%0]")
JOB(send, "outct res[%0], 1")
JOB(receive, "chkct res[%0], 1")
JOB(claim, "in r11, res[%0]; out res[%0], r11")
int main(int argc, char** argv) {
  const unsigned end = chanend_alloc(), lock = _XCORE_GETR(XS1_RES_TYPE_LOCK);
  const unsigned ids[] = {XS1_PORT_1A, XS1_CLKBLK_1, hwtimer_alloc(), end};
  port_enable(XS1_PORT_1A), clock_enable(XS1_CLKBLK_1), chanend_set_dest(end, end);
  if (argc > 1) PAR_JOBS(PJOB(ask, (ids[atoi(argv[1])])), PJOB(ask, (ids[atoi(argv[1])])));
  PAR_JOBS(PJOB(send, (end)), PJOB(receive, (end)));
  PAR_JOBS(PJOB(claim, (lock)), PJOB(claim, (lock)));
  return 0;
}
EOF
run shared.xe
for resource in 0 1 2 3; do
  stops exception --args shared.xe $resource
  has err RESOURCE_DEP
  has err 'used in cycle'
done

# A slave can be set up again, and in an executable of release 0.1.0 it gets its strobe too late.
build again <<'EOF'
int main(void) {
  port_enable(XS1_PORT_1A), port_enable(XS1_PORT_1B), clock_enable(XS1_CLKBLK_1);
  port_protocol_in_strobed_slave(XS1_PORT_1A, XS1_PORT_1B, XS1_CLKBLK_1);
  port_protocol_out_strobed_master(XS1_PORT_1A, XS1_PORT_1B, XS1_CLKBLK_1, 0);
  return 0;
}
EOF
run again.xe
old=configure_in_port_strobed_slave
assemble "$buffer; .globl $old; .type $old, @function; $old: $slave; $strobe; .size $old, 8"
xsim case.xe

# Single-issue code that is called in dual issue.
cat >mode.s <<'EOF'
.text; .issue_mode dual; .globl main; .align 4
main: dualentsp 2; bl single; retsp 2
.issue_mode single; .align 4
single: ldw r1, sp[0]; retsp 0
EOF
xcc -target=XCORE-200-EXPLORER mode.s -o mode.xe
fails xsim mode.xe
has err 'the thread is in dual-issue mode'

# What later chips allow: to claim a lock twice, which one release then frees, and to set a pin's drive strength.
assemble 'getr r3, 5; in r2, res[r3]; in r2, res[r3]; out res[r3], r3; freer res[r3]'
fails xsim case.xe
has err 'this thread itself holds it'
xcc -march=xs2a case.s -o case.xe
xsim case.xe
refuses 'ldc r3, 0x22; shl r3, r3, 16; add r3, r3, 6; setc res[r0], r3' ILLEGAL_RESOURCE
xcc -march=xs3a case.s -o case.xe
xsim case.xe
