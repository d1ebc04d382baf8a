#!/usr/bin/env bash
# libxsidevice, from a C++ bench: its statuses, pins, memory and reports, and that idle steps skip nothing.
source "$(dirname "$0")/../../support/common.sh"

cat >firmware.c <<'EOF'
#include <stdio.h>
#include <xcore/hwtimer.h>
#include <xcore/port.h>

volatile unsigned mailbox = 0x11223344;

int main(int argc, char** argv) {
  port_enable(XS1_PORT_1A), port_enable(XS1_PORT_4A), port_enable(XS1_PORT_4B), port_enable(XS1_PORT_1B);
  port_write_control_word(XS1_PORT_1B, XS1_SETC_DRIVE_PULL_UP);
  port_out(XS1_PORT_1B, 1);
  if (argc > 1) {
    puts(argv[1]);
    for (unsigned pulse = 1; pulse < 40; ++pulse) {
      delay_ticks(pulse * pulse);
      for (volatile unsigned work = 0; work < 7 * pulse; ++work) continue;
      port_out(XS1_PORT_1A, pulse & 1);
    }
    return 0;
  }
  port_out(XS1_PORT_4A, port_in_when_pinsneq(XS1_PORT_4B, PORT_UNBUFFERED, 0) + 1);
  while (mailbox == 0x11223344) continue;
  return mailbox;
}
EOF
xcc -O2 firmware.c -o firmware.xe

# It drives two pins high, and lets go of the first.
cat >release.c <<'EOF'
#include <xcore/port.h>
int main(void) {
  port_enable(XS1_PORT_1A), port_enable(XS1_PORT_1C);
  port_out(XS1_PORT_1A, 1), port_out(XS1_PORT_1C, 1);
  delay_ticks(100);
  port_reset(XS1_PORT_1A);
  for (;;) continue;
}
EOF
xcc -O2 -target=XCORE-200-EXPLORER release.c -o release.xe

cat >bench.cpp <<'EOF'
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <xsidevice.h>

#define IS(status, call) assert(xsi_##call == XSI_STATUS_##status)
const char* const tile = "tile[0]";

void* start(const char* line) {
  void* board;
  IS(OK, create(&board, line));
  return board;
}
void step(void* board, int steps) {
  while (steps-- > 0) IS(OK, clock(board));
}
unsigned sample(void* board, const char* port, unsigned mask = ~0u) {
  unsigned value;
  IS(OK, sample_port_pins(board, tile, port, mask, &value));
  return value;
}

void refusals() {
  void* board = &board;
  unsigned value;
  unsigned char bytes[4];
  IS(INVALID_FILE, create(&board, "missing.xe"));
  assert(!board);
  IS(INVALID_ARGS, create(&board, "--no-such-option firmware.xe"));
  IS(NULL_ARG, create(nullptr, "firmware.xe"));
  IS(INVALID_INSTANCE, clock(nullptr));
  board = start("--max-cycles 100000 firmware.xe");
  IS(INVALID_TILE, drive_port_pins(board, "tile[1]", "XS1_PORT_1A", 1, 1));
  IS(INVALID_PORT, sample_port_pins(board, tile, "XS1_PORT_3A", 1, &value));
  IS(NULL_ARG, sample_port_pins(board, tile, nullptr, 1, &value));
  IS(INVALID_PACKAGE, sample_pin(board, "1", "X0D00", &value));
  IS(INVALID_PIN, drive_pin(board, "0", "X0D44", 1));
  IS(INVALID_PIN, is_pin_driving(board, "0", "X1D00", &value));
  IS(INVALID_PIN, drive_periph_pin(board, "USB", "CLK", 1, 1));
  IS(MEMORY_ERROR, read_mem(board, tile, 0x1fffe, 4, bytes));
  IS(MEMORY_ERROR, write_mem(board, tile, 0, 4, bytes));
  IS(PSWITCH_ERROR, read_pswitch_reg(board, tile, 256, &value));
  IS(OK, write_pswitch_reg(board, tile, 0x20, 77));
  IS(OK, read_pswitch_reg(board, tile, 0x20, &value));
  assert(value == 77);
  step(board, 99999);  // waiting for a pin is no deadlock
  IS(TIMEOUT, clock(board));
  IS(OK, terminate(board));
  IS(INVALID_INSTANCE, terminate(board));
}

void two_boards(unsigned mailbox) {
  void *weak = start("--weak-external-drive --stack-report firmware.xe"), *other = start("firmware.xe");
  unsigned value;
  IS(OK, drive_port_pins(weak, tile, "XS1_PORT_4A", ~0u, 15));
  for (void* board : {weak, other}) step(board, 20000);
  assert(sample(weak, "XS1_PORT_4A") == 15 && sample(other, "XS1_PORT_4A") == 0);
  assert(sample(weak, "XS1_PORT_1B") == 1);
  IS(OK, drive_pin(weak, "0", "X0D01", 0));  // which beats the chip's pull-up
  assert(sample(weak, "XS1_PORT_1B") == 0);

  IS(OK, drive_port_pins(weak, tile, "XS1_PORT_4B", 6, 13));
  for (void* board : {weak, other}) step(board, 200);
  assert(sample(weak, "XS1_PORT_4A") == 5 && sample(weak, "XS1_PORT_4A", 12) == 4);
  assert(sample(weak, "XS1_PORT_8A") == 0x51 && sample(other, "XS1_PORT_8A") == 0);
  IS(OK, is_port_pins_driving(weak, tile, "XS1_PORT_8A", &value));
  assert(value == 0xc3);
  IS(OK, is_pin_driving(weak, "0", "X0D02", &value));
  assert(value == 1);
  IS(OK, terminate(other));

  IS(OK, read_mem(weak, tile, mailbox, 4, (unsigned char*)&value));
  assert(value == 0x11223344);
  value = 9;
  IS(OK, write_mem(weak, tile, mailbox, 4, (unsigned char*)&value));
  while (xsi_clock(weak) == XSI_STATUS_OK) continue;
  int status;
  IS(OK, exit_status(weak, &status));
  assert(status == 9);
  IS(DONE, clock(weak));
  IS(OK, terminate(weak));
}

// The line is what Pyxsim makes of a shell's. 1E is the clock of the Explorer's I2C bus, which is not fitted.
void bare_pins() {
  void* board = start(R"("--plugin" "LoopbackPort.dll" "'-port" "tile[0]" "XS1_PORT_1C" "1" "0" "-port" "tile[0]" "XS1_PORT_1D" "1" "0'" "release.xe")");
  step(board, 20000);
  assert(sample(board, "XS1_PORT_1A") == 0);
  assert(sample(board, "XS1_PORT_1D") == 1 && sample(board, "XS1_PORT_1E") == 0);
  IS(OK, terminate(board));
}

// A port that is clocked by the bench answers in five steps.
void round_trip() {
  void* board = start("follower.xe");
  step(board, 20000);
  for (unsigned bit = 1; bit < 8; ++bit) {
    IS(OK, drive_port_pins(board, "tile[0]", "XS1_PORT_1B", 1, 1));
    step(board, 20);
    IS(OK, drive_port_pins(board, "tile[0]", "XS1_PORT_1B", 1, 0));
    step(board, 4);
    assert(sample(board, "XS1_PORT_1A") != bit % 2);
    step(board, 1);
    assert(sample(board, "XS1_PORT_1A") == bit % 2);
  }
  IS(OK, terminate(board));
}

// Prints the time of each edge in picoseconds, as a waveform has it. That is two cycles after a bench sees it.
void edges() {
  void* board = start("\"firmware.xe\" \"two words\"");
  unsigned level = 0;
  for (long cycle = 0; xsi_clock(board) == XSI_STATUS_OK; ++cycle) {
    if (sample(board, "XS1_PORT_1A") != level) printf("%ld\n", (cycle + 2) * 2500), level ^= 1;
  }
  IS(OK, terminate(board));
}

int main(int argc, char** argv) {
  if (argc == 1) return edges(), 0;
  refusals(), bare_pins(), round_trip();
  two_boards(strtoul(argv[1], nullptr, 0));
}
EOF
cat >follower.xc <<'EOF'
#include <xs1.h>
out buffered port:32 data = XS1_PORT_1A;
in port tick = XS1_PORT_1B;
clock clk = XS1_CLKBLK_1;
int main(void) {
  configure_clock_src(clk, tick);
  configure_out_port(data, clk, 0);
  start_clock(clk);
  while (1) data <: 0x55555555;
}
EOF
xcc -march=xs2a follower.xc -o follower.xe
c++ -include initializer_list bench.cpp -o bench -I "$build/include" -L "$build/lib" -lxsidevice -Wl,-rpath,"$build/lib"

./bench "$(xobjdump -t firmware.xe | awk '$NF == "mailbox" { print $1 }')" >out 2>err || die "$(cat err)"
has err 'missing.xe'
has err 'maximum cycles reached (100000)'
lacks err 'two drivers'
has out 'thread 0'

./bench >edges
same "$(head -n 1 edges)" 'two words'
xsim --vcd-tracing '-o run.vcd -pads' --args firmware.xe 'two words' >/dev/null
code=$(awk '$5 ~ /D00$/ { print $4 }' run.vcd)
awk -v code="$code" '/^#/ { time = substr($0, 2) } $0 == (1 - level) code { print time; level = 1 - level }' run.vcd >want
same "$(wc -l <want)" 39
diff want <(tail -n +2 edges)

# What test frameworks read to learn the pins.
xobjdump --split firmware.xe >/dev/null
has platform_def.xn '<Node Id="0" Type="XS1-L" SystemFrequency="400MHz"'
grep -A 4 '<Pin name="0:X0D04">' config.xml >pin
has pin '<Port bitNum="0" core="0" name="XS1_PORT_4B" />'
has pin '<Port bitNum="22" core="0" name="XS1_PORT_32A" />'
