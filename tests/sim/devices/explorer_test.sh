#!/usr/bin/env bash
# The xCORE-200 Explorer's buttons, LEDs and accelerometer. The figures are from the FXOS8700's data sheet: its
# identity is 0xC7, and at a full scale of 4 g a sample has 2048 counts to the g.
source "$(dirname "$0")/../../support/common.sh"

cat >a.xc <<'EOF'
#include <print.h>
#include <xs1.h>
port scl = XS1_PORT_1E, sda = XS1_PORT_1F;
in port buttons = XS1_PORT_4E;
out port leds = XS1_PORT_4F;

void set(port p, int level) { if (level) p :> void; else p <: 0; delay_ticks(100); }
int bit(int level) { set(sda, level); set(scl, 1); level = peek(sda); set(scl, 0); return level; }
int byte(int value) { int got = 0; for (int k = 7; k >= 0; k--) got = got << 1 | bit(value >> k & 1); return got; }
int put(int value) { byte(value); return !bit(1); }
int start(int address) { set(sda, 1); set(scl, 1); set(sda, 0); set(scl, 0); return put(address); }
void stop(void) { set(sda, 0); set(scl, 1); set(sda, 1); }
void write_register(int number, int value) { start(0x3C); put(number); put(value); stop(); }
int read_two(int number) {
  start(0x3C); put(number); start(0x3D);
  int high = byte(0xFF); bit(0);
  int low = byte(0xFF); bit(1);
  stop();
  return high << 8 | low;
}
void show(void) { for (int k = 0; k < 3; k++) { printint((short)read_two(1 + 2 * k) >> 2); printchar(' '); } }

int main(void) {
  printint(start(0x40)); stop();
  write_register(0x0E, 1);
  write_register(0x2A, 1);
  printchar(' '); printhex(read_two(0x0D)); printchar(' ');
  show();
  buttons when pinsneq(15) :> int pressed;
  leds <: pressed;
  show();
  return 0;
}
EOF
xcc -O2 -target=XCORE-200-EXPLORER a.xc
printf '5ms X 10ms\n6ms b\n' >script
xsim --buttons script --board-log log a.xe >out
same "$(tr A-F a-f <out)" '0 c701 0 0 2048 1448 0 1448 '
same "$(cut -d' ' -f2- log | head -n 3 | paste -sd,)" 'tilt X...,buttons .B,leds g.GR'
printf '5ms U 10ms\n6ms b\n' >script
xsim --buttons script a.xe >out
has out '-1448 0 1448'

fails xsim a.xe
has err 'no press is left'
echo '1s C' >script
fails xsim --buttons script a.xe
has err 'the letters ABXYUV'

# On a terminal, one key tilts the board until it is pressed again, and another presses a button.
touch screen
type_keys() {
  until grep -qF '2048' screen; do sleep 0.1; done
  printf x
  sleep 0.5
  printf b
  until grep -qF '1448' screen; do sleep 0.1; done
}
export -f type_keys
timeout 60 bash -c 'type_keys | script -qefc "xsim --play a.xe" screen' >/dev/null
has screen '1448 0 1448'

# An executable from XMOS's tools has bare pins, as in their simulator, until an option asks for the board's parts.
# To make one, hide the attribute that marks the configuration as ours. Version 1 of XE has no CRC to mend.
cat >idle.S <<'END'
#include <xs1.h>
    .globl _start
_start:
    ldc r0, XS1_CLKBLK_REF
    setc res[r0], XS1_SETC_INUSE_ON
    setc res[r0], XS1_SETC_RUN_STARTR
    ldc r0, XS1_PORT_4E >> 8
    shl r0, r0, 8
    setc res[r0], XS1_SETC_INUSE_ON
again:
    in r1, res[r0]
    bu again
END
xcc -target=XCORE-200-EXPLORER -nostdlib idle.S -o ours.xe
LC_ALL=C sed 's/detailsVersion/unknownVersion/; 1s/^XMOS\x02/XMOS\x01/' ours.xe >theirs.xe
levels() {
  fails xsim --max-cycles 20000 --trace-to trace "$@"
  sed -n 's/.* : in  *r[0-9]*(\([^)]*\)).*/\1/p' trace | tail -n 1
}
same "$(levels ours.xe) $(levels theirs.xe) $(levels --board-log log theirs.xe)" '0xf 0x0 0xf'
