#!/usr/bin/env bash
# The page works in a browser: each check is a script, added to its end, that points and clicks as a reader would.
source "$(dirname "$0")/../../support/common.sh"

# browse <SCRIPT: opens a.html, and leaves what the script says in `said`.
browse() {
  local flags=(--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update
    --disable-sync --user-data-dir="$PWD/profile" '--window-size=1200,900')
  ((EUID != 0)) || flags+=(--no-sandbox)
  cat a.html - <<EOF >test.html
<pre id="said"></pre><script>
const say = (...words) => document.getElementById('said').append(words.join(' ') + '\n');
window.onerror = (message) => say('ERROR', message);
const element = (id) => document.getElementById(id);
// A place on a chart, by its share of the time axis and its height.
const at = (id, share, y) => {
  const box = element(id).getBoundingClientRect();
  return {clientX: box.left + 190 + share * (box.width - 200), clientY: box.top + y};
};
const point = (type, id, share, y, more) => element(id).dispatchEvent(new PointerEvent(type, {...at(id, share, y), ...more}));
const tip = (id, share, y) => (point('pointermove', id, share, y), element('tip').textContent.replaceAll('\n', ' | '));
const tips = (id, share) => [...new Set(Array.from({length: element(id).clientHeight}, (_, y) => tip(id, share, y)))].join('\n');
const click = (id, share, y) => ['pointerdown', 'pointerup'].forEach((type) => point(type, id, share, y));
const colour = (id, share, y) => {
  const x = 190 + share * (element(id).clientWidth - 200);
  return element(id).getContext('2d').getImageData(x, y, 1, 1).data.slice(0, 3).join();
};
const texts = (selector) => [...document.querySelectorAll(selector)].map((found) => found.innerText).join('\n');
</script><script>$(cat)
say('finished');</script>
EOF
  chromium "${flags[@]}" --dump-dom "file://$PWD/test.html${1:-}" 2>browser.log |
    sed -n '/<pre id="said">/,/<\/pre>/{s/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g; s/<pre id="said">//; p}' |
    sed '/<\/pre>/d' >said
  lacks said ERROR
  has said finished
}

# One thread counts on a port until the other overflows its stack. Every name that the guest chooses is markup.
cat >'<i>overflow.c' <<'EOF'
#include <print.h>
#include <xcore/hwtimer.h>
#include <xcore/parallel.h>
#include <xcore/port.h>
#include <xs1.h>
#include <xsim/stack.h>

int descend(int depth) { return depth ? descend(depth - 1) + 1 : 0; }

DECLARE_JOB(blink, (void));
void blink(void) {
  const hwtimer_t timer = hwtimer_alloc();
  port_enable(XS1_PORT_4A);
  for (unsigned level = 9;; ++level) port_out(XS1_PORT_4A, level), hwtimer_delay(timer, 10000);
}

DECLARE_JOB(grow, (void));
#pragma stackfunction 60
void grow(void) {
  printstrln("</script><img src=x onerror=alert(1)> <!-- \xff &amp;");
  XSIM_EVENT("<u>start", 1, 2, 3, 4);
  for (int i = 0; i < 1000; ++i) descend(1);
  descend(100);
}

int main(void) { PAR_JOBS(PJOB(blink, ()), PJOB(grow, ())); }
EOF
xcc '<i>overflow.c' -o '<s>.xe'
fails xsim '<s>.xe' --html a.html --json a.json
browse <<'EOF'
say('heading', element('program').textContent, element('outcome').textContent, element('cursor').value.replaceAll(',', ''));
say('elements', document.querySelectorAll('img, i, u, s').length);
say(texts('#report, #output span, #events span'));
say('row 0', tip('threads', 0.5, 10), colour('threads', 0.5, 3));
say('row 1', tip('threads', 0.5, 30), colour('threads', 0.5, 30));
say('mark', tip('threads', 0.9995, 30), colour('threads', 0.994, 30));
say(tips('ram', 0.5));
say('victim', tips('ram', 0.9995).includes('stack overflow'));
say('pins', tip('pins', 0.1, 10));
say('chosen', texts('#pipeline .chosen'));

click('threads', 0.5, 30);
const middle = element('cursor').value;
say('half', Math.round(100 * middle.replaceAll(',', '') / run.cycles));
say('marked', texts('#pipeline .fetch-no-op .what'));
const [first, second] = [...document.querySelectorAll('#pipeline .stages')].map((cell) => cell.children);
say('staggered', first.length, Math.round((second[0].offsetLeft - first[0].offsetLeft) / first[0].offsetWidth));
element('later').click();
say('later', Math.floor((element('cursor').value.replaceAll(',', '') - middle.replaceAll(',', '')) / 4), 'turns');

const box = (name) => [...element('flame').children].find((child) => child.textContent === name);
box('descend').click();
say('widened', box('descend').style.width, box('descend').offsetTop - box('grow').offsetTop, !box('blink'));

const cycleAt = (share) => Number(tip('ruler', share, 10).split(' ')[1].replaceAll(',', ''));
element('zoom-in').click();
say('zoomed', Math.round(run.cycles / (cycleAt(1) - cycleAt(0))));
const before = cycleAt(0.5);
point('pointerdown', 'ram', 0.5, 20);
point('pointermove', 'ram', 0.75, 20, {buttons: 1});
say('dragged', Math.abs(cycleAt(0.75) - before) < 5);
EOF
has said "heading <s>.xe stack overflow $(($(jq .cycles a.json) - 1))"
has said 'elements 0'
has said "$(sed -n 2p err)"
has said '</script><img src=x onerror=alert(1)> <!-- '$'\xef\xbf\xbd'' &amp;'
has said '<u>start: thread 1 in grow (<i>overflow.c:21), with 0x1, 0x2, 0x3, 0x4'
grep -q '^row 0 thread 0 waits for timer .* 181,211,242$' said
grep -q '^row 1 thread 1 is running .* 46,158,98$' said
grep -q '^mark xsim: stack overflow .* 200,30,30$' said
grep -qE '^thread 1, .* words in use of 6[0-9]; ' said
has said '.text, '
has said 'victim true'
grep -qE '^pins XS1_PORT_4A is 0x9 \| from cycle [0-9,]+, for 40,[0-9]{3} cycles' said
grep -qE '^chosen .*descend \(<i>overflow.c:8\)\s+entsp' said
for line in 'half 50' 'marked fetch no-op' 'staggered 4 4' 'later 15 turns' 'widened 100% 18 true' 'zoomed 2' 'dragged true'; do
  has said "$line"
done

# A billion cycles on two tiles, opened at a moment whose slots were not kept.
cat >long.c <<'EOF'
#include <xs1.h>
__asm__(".on_tile other, 1");
int other(void) {
  for (;;) delay_microseconds(100);
}
int main(void) {
  for (;;) delay_microseconds(300);
}
EOF
xcc -target=XS1-L2A-QF124 long.c
fails xsim a.xe --html a.html --max-cycles 1000000000
(($(stat -c %s a.html) < 10000000))
browse '#cursor=500000000&tile=1' <<'EOF'
say(texts('#summary, #pipeline-note, #flame div'));
say('rows', element('threads').clientHeight > 20);
element('cursor').value = '999,999,999';
element('cursor').dispatchEvent(new Event('change'));
say('slots', document.querySelectorAll('#pipeline .stages').length);
EOF
has said '1,000,000,000 cycles'
has said 'run again with --html-cycles 499990000:500010000'
has said other
has said 'rows true'
has said 'slots 20'
