#!/usr/bin/env bash
# Descriptions of boards: the supplied ones, a project's own, and faulty ones.
# shellcheck source=../../support/common.sh
source "$(dirname "$0")/../../support/common.sh"

cat >count.c <<'EOF'
#include <platform.h>
#include <print.h>
#include <xcore/tile.h>
static void report(void) { printint(PLATFORM_TILE_COUNT); }
ON_TILE(LAST, report);
EOF
for board in XK-1:1 XK-1A:1 STARTKIT:1 XC-1A:4 XC-2:4 SLICEKIT-L2:2 SLICEKIT-L16:2 XS1-L2A-QF124:2 XS1-L16A-128-QF124-C10:2 \
  SLICEKIT-A16:2 SLICEKIT-U16:2 XC-1:4 XK-XMP-64:64 XC-3:4 XDK:4 XS1-L1A-LQ64:1 XS1-L01A-LQ64-C4:1 XS1-L01A-LQ64-C5:1; do
  xcc -target="${board%:*}" -DLAST=$((${board#*:} - 1)) count.c
  same "$(xsim a.xe)" "${board#*:}"
done

cat >own.xn <<'EOF'
<Network>
  <Declarations><Declaration>tileref tile[2]</Declaration></Declarations>
  <Nodes>
    <Node Id="0" Type="XS1-L1A"><Tile Number="0" Reference="tile[0]"/></Node>
    <Node Id="1" Type="XS1-L1A" SystemFrequency="500MHz" RoutingId="0x4000">
      <Tile Number="0" Reference="tile[1]"><Port Location="XS1_PORT_4F" Name="PORT_LED"/><Port Location="XS1_PORT_4F" Name="PORT_LED"/></Tile>
    </Node>
  </Nodes>
  <Links>
    <Link Encoding="2wire" Delays="4,5"><LinkEndpoint NodeId="0" Link="XLA"/><LinkEndpoint NodeId="1" Link="XLB"/></Link>
  </Links>
</Network>
EOF
cat >own.c <<'EOF'
#include <platform.h>
#include <print.h>
#include <xcore/tile.h>
_Static_assert(PORT_LED_TILE_NUM == 1, "");
static void report(void) { printhex(PORT_LED), printchar(' '), printhex(get_local_tile_id()); }
ON_TILE(1, report);
EOF
xcc -target=own own.c
same "$(xsim a.xe)" '40500 4000'
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' own.xn; } >'saved on windows.xn'
xcc 'saved on windows.xn' own.c -o windows.xe
cmp a.xe windows.xe
sed 's/XS1_PORT_4F/XS1_PORT_4f/' own.xn >lower.xn # as some of XMOS's own files have it
xcc lower.xn own.c -o lower.xe
same "$(xsim lower.xe)" '40500 4000'

refused() {
  sed "$1" own.xn >bad.xn
  fails xcc bad.xn own.c -o bad.xe
  has err bad.xn
  has err "$2"
  [[ ! -e bad.xe ]] || die 'a refused board left an executable'
}
refused '/<\/Nodes>/d' 'mismatch'
refused 's/4F/4G/' 'there is no port XS1_PORT_4G'
refused 's/"tile\[1\]"/"tile[2]"/' 'tile[2] is not among the declared tiles'
refused 's/tile\[2\]/tile[3]/' 'tile[2] is declared, but no node has it'
refused 's/tile\[2\]/tile[257]/' 'at most 256 tiles'
refused 's/NodeId="1"/NodeId="9"/' 'names node 9, which is missing'
refused 's/XLB/XLZ/' 'there is no link XLZ'
refused 's/2wire/3wire/' 'must be 2wire or 5wire'
refused 's/0x4000/0/;s/Id="0" Type/Id="0" RoutingId="0" Type/' 'two nodes have the RoutingId'
refused 's/500MHz/fast/' 'must be a frequency'
refused 's/PORT_LED/PORT LED/' 'is not a name for a port'
fails xcc -target=XC-9 own.c
has err 'XC-1A'

# Other readers of XE files refuse an element that they do not know, so the names of ports are in an attribute.
xcc -target=XC-1A -DLAST=0 count.c
xobjdump --split a.xe >/dev/null
lacks config.xml '<NamedPort'
has config.xml 'PORT_SPEAKER=0x10900'
