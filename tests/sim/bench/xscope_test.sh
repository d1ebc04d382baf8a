#!/usr/bin/env bash
# An .xscope file names the probes, and --xscope writes their samples.
source "$(dirname "$0")/../../support/common.sh"

cat >config.xscope <<'EOF'
<xSCOPEconfig enabled="true">
  <Probe name="Left level" type="CONTINUOUS" datatype="INT" units="x" enabled="true"/>
  <Probe name="gain" type="CONTINUOUS" datatype="FLOAT" units="x" enabled="true"/>
  <Probe name="packet" type="CONTINUOUS" datatype="UINT" units="x" enabled="true"/>
</xSCOPEconfig>
EOF
cat >main.c <<'EOF'
#include <xcore/hwtimer.h>
#include <xscope.h>
int main(void) {
  const hwtimer_t timer = hwtimer_alloc();
  for (int i = 1; i <= 2; ++i) {
    hwtimer_wait_until(timer, 10000 * i);
    xscope_short(LEFT_LEVEL, -3);
  }
  xscope_float(GAIN, 0.25f);
  xscope_double(GAIN, -1e10);
  xscope_bytes(PACKET, 3, (const unsigned char*)"\x01\xfe!");
  xscope_longlong(9, 5ull << 32);
}
EOF
xcc -O2 -c main.c config.xscope
cp config.xscope copy.xscope
xcc main.o config.xscope copy.xscope -o a.xe
sed -i s/gain/loss/ copy.xscope
fails xcc main.o config.xscope copy.xscope -o b.xe
has err 'both describe the probes'
xsim --xscope '-offline probes.vcd' a.xe
diff - <(grep '^[$]var\|^[brs]' probes.vcd) <<'EOF'
$var integer 32 % Left_level $end
$var real 64 & gain $end
$var string 1 ' packet $end
$var wire 64 ( probe9 $end
b11111111111111111111111111111101 %
b11111111111111111111111111111101 %
r0.25 &
r-10000000000 &
s01fe21 '
b10100000000000000000000000000000000 (
EOF
mapfile -t times < <(grep -B 1 '^b.* %' probes.vcd | sed -n 's/^#//p')
same $(((times[1] - times[0] + 50000) / 100000)) 1000 # tenths of a microsecond

cat >main.xc <<'EOF'
#include <xs1.h>
#include <xscope.h>
void xscope_user_init(void) {
  xscope_register(2, XSCOPE_CONTINUOUS, "first", XSCOPE_UINT, "V", XSCOPE_CONTINUOUS, "second", XSCOPE_INT, "A");
}
int main(void) {
  const unsigned start = xscope_gettime();
  xscope_int(1, 6);
  delay_ticks(1000);
  return (xscope_gettime() - start) / 100 != 10;
}
EOF
xcc main.xc -o a.xe
xsim --xscope '-offline probes.vcd' a.xe
has probes.vcd ' integer 32 & second '
has probes.vcd 'b110 &'

fails xsim --xscope '-realtime localhost:10234' a.xe
has err 'the only mode'
sed -i 's/"gain"/"left_Level"/' config.xscope
fails xcc main.c config.xscope
has err 'config.xscope:3: two probes would both be the macro LEFT_LEVEL'
