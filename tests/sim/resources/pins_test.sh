#!/usr/bin/env bash
# Ports and clock blocks, as a C program uses them and as they look on the pins. The reference clock's tick is 10 ns.
# shellcheck source=../../support/boards.sh
source "$(dirname "$0")/../../support/boards.sh"

# Output: serialisation, times, partial words, clocks on pins, inversion, and pins that ports share.
build output <<'EOF'
static xclock_t divided(xclock_t clock, unsigned divide) {
  clock_enable(clock);
  clock_set_divide(clock, divide);
  return clock;
}
int main(void) {
  const xclock_t slow = divided(XS1_CLKBLK_1, 5);  // 100 ns
  port_start_buffered(XS1_PORT_1A, 32);
  port_start_buffered(XS1_PORT_4C, 32);
  port_enable(XS1_PORT_1B), port_enable(XS1_PORT_1C), port_enable(XS1_PORT_1D);
  port_set_clock(XS1_PORT_1A, slow), port_set_clock(XS1_PORT_4C, slow), port_set_clock(XS1_PORT_1B, slow);
  configure_port_clock_output(XS1_PORT_1C, slow);
  clock_start(slow);

  port_out_at_time(XS1_PORT_1B, 10, 1);
  port_out_at_time(XS1_PORT_4C, 10, 0x44432211);
  port_set_trigger_time(XS1_PORT_1A, 10);
  port_out_part_word(XS1_PORT_1A, 0xfffffff3, 4);
  port_out_part_word(XS1_PORT_1A, 0x5, 4);
  port_out_at_time(XS1_PORT_1B, 27, 0);
  port_sync(XS1_PORT_1B);
  xassert(port_get_trigger_time(XS1_PORT_1B) == 27);
  clock_stop(slow);

  port_set_invert(XS1_PORT_1D);
  port_out(XS1_PORT_1D, 0);

  port_enable(XS1_PORT_8A), port_enable(XS1_PORT_4B);  // 4B has bits 2 to 5 of 8A
  port_out(XS1_PORT_4B, 0x5);
  port_out(XS1_PORT_8A, 0xff);
  delay_ticks(10);
  xassert(port_peek(XS1_PORT_8A) == 0xd7);
  return 0;
}
EOF
run output.xe
same "$(shape 'tile[0]_XS1_PORT_1B')" '1 +1700 0'
same "$(shape 'tile[0]_XS1_PORT_4C')" '0001 +200 0010 +200 0011 +100 0100'
same "$(shape 'tile[0]_XS1_PORT_1A')" '1 +200 0 +200 1 +100 0 +100 1 +100 0'
same "$(first_change 'tile[0]_XS1_PORT_4C')" "$(first_change 'tile[0]_XS1_PORT_1B')"
same "$(changes 'tile[0]_XS1_PORT_1C' | sed -n 20p)" "$(first_change 'tile[0]_XS1_PORT_1B') 0" # on the tenth fall
same "$(shape 'tile[0]_XS1_PORT_1C' | cut -d' ' -f1-7)" '1 +50 0 +50 1 +50 0'
same "$(shape 'tile[0]_XS1_PORT_1D')" 1

# Input: deserialisation, conditions, times, timestamps, a clock from a pin, short words, and events.
build input <<'EOF'
enum { data_out = XS1_PORT_4C, data_in = XS1_PORT_4D, clock_out = XS1_PORT_1A, clock_in = XS1_PORT_1B };
int main(void) {
  clock_enable(XS1_CLKBLK_1), clock_enable(XS1_CLKBLK_2);
  port_enable(clock_out), port_enable(clock_in);
  port_start_buffered(data_out, 32), port_start_buffered(data_in, 32);
  configure_clock_rate(XS1_CLKBLK_1, 2, 1);
  configure_port_clock_output(clock_out, XS1_CLKBLK_1);
  configure_clock_src(XS1_CLKBLK_2, clock_in);
  configure_out_port(data_out, XS1_CLKBLK_1, 0);
  configure_in_port(data_in, XS1_CLKBLK_2);
  clock_start(XS1_CLKBLK_2), clock_start(XS1_CLKBLK_1);

  port_out_at_time(data_out, 20, 0xd5555555);
  port_out(data_out, 0x12345678);
  xassert(port_in_when_pinseq(data_in, PORT_BUFFERED, 0xd) == 0xd5555555);
  xassert(port_get_trigger_time(data_in) == 27);
  xassert(port_in(data_in) == 0x12345678);

  port_out_at_time(data_out, 50, 0x0fedcba9);
  xassert(port_in_at_time(data_in, 53) >> 16 == 0xcba9);
  port_set_shift_count(data_in, 12);
  xassert(port_in(data_in) >> 20 == 0xfed);

  const hwtimer_t timer = hwtimer_alloc();
  hwtimer_set_trigger_time(timer, hwtimer_get_time(timer) + 500);
  port_out_at_time(data_out, 100, 0x77777777);
  port_set_trigger_in_equal(data_in, 7);
  SELECT_RES(CASE_THEN(data_in, on_pins), CASE_THEN(timer, on_time)) {
  on_time:
    printstr("time ");
    hwtimer_change_trigger_time(timer, hwtimer_get_time(timer) + 1000000);
    continue;
  on_pins:
    port_in(data_in);
    printint(port_get_trigger_time(data_in));
    break;
  }
  return 0;
}
EOF
run --plugin LoopbackPort.dll "$(wire 4C 4D 4 1A 1B 1)" input.xe
same "$(<out)" 'time 100'

# An unbuffered port keeps a sample only for an event that is taken. A pulse while the thread is busy is missed.
cat >pulses.xc <<'EOF'
#include <print.h>
#include <xs1.h>
out buffered port:32 source = XS1_PORT_1A;
in port pin = XS1_PORT_1B;
int main(void) {
  timer t;
  unsigned now, count, level;
  for (int turn = 1; turn <= 3; ++turn) {
    t :> now;
    select {
      case pin when pinseq(1) :> level:
        printint(level);
        break;
      case t when timerafter(now + 1000) :> void:
        printstr("time ");
        source <: 0xffff @ count;
        sync(source);
        if (turn == 2) source @ (count + 500) <: 1;  // for one tick, while the thread waits
        break;
    }
  }
  return 0;
}
EOF
xcc -O2 pulses.xc -o pulses.xe
run --plugin LoopbackPort.dll "$(wire 1A 1B 1)" --max-cycles 100000 pulses.xe
same "$(<out)" 'time time 1'

# A port interrupts a thread that is computing, once for each edge.
build edges <<'EOF'
volatile unsigned edges;
__asm__(".text\n.align 4\non_edge: extsp 3\n stw r0, sp[1]\n stw r11, sp[2]\n ldc r0, 0x100\n shl r0, r0, 8\n"
        "in r11, res[r0]\n setd res[r0], r11\n ldw r0, dp[edges]\n add r0, r0, 1\n stw r0, dp[edges]\n"
        "ldw r0, sp[1]\n ldw r11, sp[2]\n ldaw sp, sp[3]\n kret");
int main(void) {
  port_enable(XS1_PORT_1B), port_start_buffered(XS1_PORT_1A, 32);
  clock_enable(XS1_CLKBLK_1), clock_set_divide(XS1_CLKBLK_1, 50);
  port_set_clock(XS1_PORT_1A, XS1_CLKBLK_1), clock_start(XS1_CLKBLK_1);
  port_set_trigger_in_not_equal(XS1_PORT_1B, 0);
  __asm__ volatile("ldap r11, on_edge\n setv res[%0], r11\n setc res[%0], 0xa\n eeu res[%0]\n setsr 2"
                   : : "r"(XS1_PORT_1B) : "r11");
  port_out(XS1_PORT_1A, 0x0f0c0502);
  for (const unsigned start = get_reference_time(); get_reference_time() - start < 4000;) continue;
  printint(edges);
  return 0;
}
EOF
run --plugin LoopbackPort.dll "$(wire 1A 1B 1)" edges.xe
same "$(<out)" 10

# Ready signals: data crosses only while they are high, whichever side is late.
build ready <<'EOF'
enum { data_out = XS1_PORT_4C, data_in = XS1_PORT_4D, clock = XS1_CLKBLK_1, other_clock = XS1_CLKBLK_2 };
enum { valid_out = XS1_PORT_1A, valid_in = XS1_PORT_1B, room_out = XS1_PORT_1C, room_in = XS1_PORT_1D };

DECLARE_JOB(send, (unsigned));
void send(unsigned pause) {
  for (unsigned i = 1; i <= 12; ++i) port_out(data_out, 0x13 * i), delay_ticks(i % 4 == 0 ? pause : 0);
}
DECLARE_JOB(receive, (unsigned));
void receive(unsigned pause) {
  for (unsigned i = 1; i <= 12; ++i) xassert(port_in(data_in) == 0x13 * i), delay_ticks(i % 3 == 0 ? pause : 0);
}
static void reset(void) {
  static const port_t signals[] = {valid_out, valid_in, room_out, room_in};
  for (int i = 0; i < 4; ++i) port_reset(signals[i]);
  port_start_buffered(data_out, 8), port_start_buffered(data_in, 8);
  clock_enable(clock), clock_enable(other_clock);
  clock_set_divide(clock, 50);
}
int main(void) {
  reset();
  port_protocol_out_strobed_master(data_out, valid_out, clock, 0);
  port_protocol_in_strobed_slave(data_in, valid_in, clock);
  clock_start(clock);
  PAR_JOBS(PJOB(send, (2000)), PJOB(receive, (0)));

  reset();
  port_enable(XS1_PORT_1G);
  configure_port_clock_output(XS1_PORT_1G, clock);
  configure_clock_src(other_clock, XS1_PORT_1G);
  port_protocol_out_handshake(data_out, room_in, valid_out, clock, 0);
  port_protocol_in_handshake(data_in, valid_in, room_out, other_clock);
  clock_start(other_clock), clock_start(clock);
  PAR_JOBS(PJOB(send, (1000)), PJOB(receive, (3000)));
  return 0;
}
EOF
run --plugin LoopbackPort.dll "$(wire 4C 4D 4 1A 1B 1 1C 1D 1)" ready.xe
same "$(shape 'tile[0]_XS1_PORT_1A' | cut -d' ' -f1-3)" '1 +8000 0' # four bytes of two ticks each

# A strobed slave has its first bit on the pin before the strobe comes, so a reader with the same strobe loses none.
build slave <<'EOF'
int main(void) {
  const port_t to = XS1_PORT_1A, from = XS1_PORT_1B, strobe = XS1_PORT_1C;
  const xclock_t clock = XS1_CLKBLK_1;
  clock_enable(clock), port_enable(strobe);
  clock_set_divide(clock, 10);
  port_set_clock(strobe, clock);
  port_start_buffered(to, 8), port_start_buffered(from, 8);
  port_protocol_out_strobed_slave(to, strobe, clock, 0);
  port_protocol_in_strobed_slave(from, strobe, clock);
  clock_start(clock);
  for (unsigned byte = 0x35; byte < 0x100; byte += 0x53) {
    port_out(to, byte);
    port_out(strobe, 0);
    const unsigned time = port_get_trigger_time(strobe);
    port_out_at_time(strobe, time + 20, 1), port_out_at_time(strobe, time + 28, 0);
    xassert(port_in(from) == byte);
    port_sync(strobe);
  }
}
EOF
run --plugin LoopbackPort.dll "$(wire 1A 1B 1)" slave.xe

# A case drives the port whose event it took, as an I2C slave holds the clock low. The next wait lets go of the pin.
build stretch <<'EOF'
#include <xcore/triggerable.h>
int main(void) {
  const port_t line = XS1_PORT_1A, watcher = XS1_PORT_1B;
  port_enable(line), port_enable(watcher);
  port_set_trigger_in_equal(line, 0);
  TRIGGERABLE_SETUP_EVENT_VECTOR(line, is_low);
  triggerable_enable_trigger(line);
  for (int round = 0; round < 2; ++round) {
    TRIGGERABLE_WAIT_EVENT(is_low);
  is_low:
    port_in(line);
    port_out(line, 1);
    delay_ticks(100);
    printint(port_peek(watcher));
  }
}
EOF
run --plugin LoopbackPort.dll "$(wire 1A 1B 1)" stretch.xe
same "$(<out)" 11

# An open-drain bus is high until someone pulls it down, and that is no contention. Two ordinary drivers contend.
build bus <<'EOF'
int main(void) {
  port_enable(XS1_PORT_1A), port_enable(XS1_PORT_1B);
  set_port_pull_up(XS1_PORT_1A), set_port_pull_up(XS1_PORT_1B);
  for (unsigned levels = 0; levels < 4; ++levels) {
    port_out(XS1_PORT_1A, levels), port_out(XS1_PORT_1B, levels >> 1);
    delay_ticks(10);
    printint(port_peek(XS1_PORT_1A));
  }
  set_port_drive(XS1_PORT_1A);
  port_out(XS1_PORT_1B, 0);
  delay_ticks(10);
  return 0;
}
EOF
run --plugin LoopbackPort.dll "$(wire 1A 1B 1)" bus.xe
same "$(<out)" 0001
cycle=$(changes X0D00 | awk '$2 == "x" { print $1 / 2.5 }')
same "$(<err)" "xsim: warning: cycle $cycle: two drivers on one wire: pin D00 of tile[0] (XS1_PORT_1A) drives high while pin D01 of tile[0] (XS1_PORT_1B) drives low"

# Delays are in core cycles of 2.5 ns. A pad's makes a port see an edge a tick later than its neighbour does.
build delays <<'EOF'
int main(void) {
  clock_enable(XS1_CLKBLK_1);
  port_enable(XS1_PORT_1A), port_enable(XS1_PORT_1B), port_enable(XS1_PORT_1C), port_enable(XS1_PORT_1D);
  clock_set_divide(XS1_CLKBLK_1, 2);
  set_clock_fall_delay(XS1_CLKBLK_1, 3);
  configure_port_clock_output(XS1_PORT_1D, XS1_CLKBLK_1);
  clock_start(XS1_CLKBLK_1);

  clock_enable(XS1_CLKBLK_2);
  port_set_clock(XS1_PORT_1A, XS1_CLKBLK_2);
  for (int i = 0; i < 2; ++i) {
    const port_t port = i == 0 ? XS1_PORT_1B : XS1_PORT_1C;
    port_start_buffered(port, 32);
    port_set_clock(port, XS1_CLKBLK_2);
    port_set_trigger_time(port, 131);
  }
  set_pad_delay(XS1_PORT_1C, 4);
  clock_start(XS1_CLKBLK_2);
  port_out_at_time(XS1_PORT_1A, 110, 1);
  const unsigned prompt = port_in(XS1_PORT_1B), delayed = port_in(XS1_PORT_1C);
  return prompt == 0 || delayed != prompt << 1;
}
EOF
run --plugin LoopbackPort.dll "$(wire 1A 1B 1 1B 1C 1)" delays.xe
same "$(shape 'tile[0]_XS1_PORT_1D' | cut -d' ' -f1-5)" '1 +27.5 0 +12.5 1'

# A clock from a pin is high for 4 cycles and low for 4. Its ports count every period, even if each fall is delayed past a rise.
build late_fall <<'EOF'
int main(void) {
  clock_enable(XS1_CLKBLK_1), clock_enable(XS1_CLKBLK_2);
  port_enable(XS1_PORT_1A), port_enable(XS1_PORT_1B), port_enable(XS1_PORT_1C);
  clock_set_divide(XS1_CLKBLK_1, 1);
  configure_port_clock_output(XS1_PORT_1A, XS1_CLKBLK_1);
  clock_set_source_port(XS1_CLKBLK_2, XS1_PORT_1B);
  set_clock_fall_delay(XS1_CLKBLK_2, 5);
  port_set_clock(XS1_PORT_1C, XS1_CLKBLK_2);
  clock_start(XS1_CLKBLK_1), clock_start(XS1_CLKBLK_2);
  port_out_at_time(XS1_PORT_1C, 20, 1);
  port_out_at_time(XS1_PORT_1C, 120, 0);
  port_sync(XS1_PORT_1C);
  return 0;
}
EOF
run --max-cycles 10000 --plugin LoopbackPort.dll "$(wire 1A 1B 1)" late_fall.xe
same "$(shape 'tile[0]_XS1_PORT_1C' | cut -d' ' -f1-3)" '1 +2000 0'

# A clock on a pin does not hide a deadlock, watched or not, and where the run is cut does not move it.
build stuck <<'EOF'
int main(void) {
  port_enable(XS1_PORT_1A), port_enable(XS1_PORT_1B);
  configure_port_clock_output(XS1_PORT_1A, XS1_CLKBLK_REF);
  return port_in_when_pinseq(XS1_PORT_1B, PORT_UNBUFFERED, 1);
}
EOF
stops deadlock stuck.xe
watched=$(jq .cycles run.json)
for limit in 20000 30000; do
  fails xsim --max-cycles $limit stuck.xe
  has err "deadlock at cycle $watched:"
done

# A port that XC switches on again is buffered as its type says, and partout keeps its count though it is still an input.
cat >part.xc <<'EOF'
#include <xs1.h>
out buffered port:32 p = XS1_PORT_1A;
int main(void) {
  for (int wait = 0; wait < 12; ++wait) {
    set_port_use_on(p);
    for (int i = 0; i < wait; ++i) asm volatile("nop");
    partout(p, 2, 0xfffffffd);
    sync(p);
    if (peek(p) != 0) return 1;
  }
  return 0;
}
EOF
xcc -O2 -march=xs3a part.xc -o part.xe
run part.xe

# XC's global ports count in step, though they are set up one after another.
cat >step.xc <<'EOF'
#include <xs1.h>
out port first = XS1_PORT_1A, between = XS1_PORT_4A, last = XS1_PORT_1B;
int main(void) {
  unsigned time;
  between <: 0 @ time;
  first @ time + 100 <: 1;
  last @ time + 100 <: 1;
  sync(first), sync(last);
  return 0;
}
EOF
xcc -O2 step.xc -o step.xe
run step.xe
same "$(changes 'tile[0]_XS1_PORT_1A' | grep ' 1$')" "$(changes 'tile[0]_XS1_PORT_1B' | grep ' 1$')"
lacks err 'too late'

# Just after an input `getts` gives its count, and much later the present one. That is 1,000 ticks on, and a few slots.
cat >clock.xc <<'EOF'
#include <xs1.h>
in port p = XS1_PORT_8A;
int main(void) {
  unsigned short first, then;
  unsigned now;
  p :> void @ first;
  p @ first + 200 :> void @ then;
  p @ then + 200 :> void;
  delay_ticks(1000);
  asm volatile("getts %0, res[%1]" : "=r"(now) : "r"(p));
  return then != first + 200 || now - then < 1200 || now - then > 1250;
}
EOF
xcc -O2 clock.xc -o clock.xe
run clock.xe
