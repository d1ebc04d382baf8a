// Fills the page in, and answers the mouse and the keys. The address keeps the view, as in
// #from=100&to=900&cursor=250&tile=1, so that a link can point at a moment.

const pipeline = new Pipeline();
const flameGraph = new FlameGraph();
const charts = [new Ruler(), new ThreadChart(), new RamChart(), new PinChart()];
const cursorBox = /** @type {HTMLInputElement} */ (byId('cursor'));
const tileBox = /** @type {HTMLSelectElement} */ (byId('tile'));
let addressTimer = 0;

/** @param {Partial<typeof view>} change */
function show(change) {
  const before = {...view};
  Object.assign(view, change);
  const span = Math.min(Math.max(20, view.to - view.from), run.end - run.begin);
  view.from = clamp(view.from, run.begin, run.end - span);
  view.to = view.from + span;
  view.cursor = clamp(Math.floor(view.cursor), run.begin, run.end - 1);
  view.tile = clamp(Math.floor(view.tile), 0, run.tiles.length - 1);

  cursorBox.value = count(view.cursor);
  tileBox.selectedIndex = view.tile;
  for (const chart of charts) chart.draw();
  if ('cursor' in change || 'tile' in change) pipeline.draw();
  if (view.tile !== before.tile || !byId('flame').firstChild) {
    flameGraph.draw();
    byId('stacks').textContent = run.texts[run.tiles[view.tile].stackReport];
  }

  clearTimeout(addressTimer);
  const address = Object.entries(view).map(([key, value]) => `${key}=${Math.round(value)}`).join('&');
  addressTimer = setTimeout(() => history.replaceState(null, '', `#${address}`), 300);
}

/** @type {(factor: number, fixed?: number) => void} */
function zoom(factor, fixed = clamp(view.cursor + 0.5, view.from, view.to)) {
  const scale = Math.max(factor, 20 / (view.to - view.from));
  show({from: fixed - (fixed - view.from) * scale, to: fixed + (view.to - fixed) * scale});
}

/**
 * Chooses the cycle, and brings it into view.
 * @type {(cursor: number, tile?: number) => void}
 */
function goTo(cursor, tile = view.tile) {
  const shift = view.from <= cursor && cursor < view.to ? 0 : cursor - (view.from + view.to) / 2;
  show({cursor, tile, from: view.from + shift, to: view.to + shift});
}

/** @param {number} distance */
async function stepSlots(distance) {
  goTo(await pipeline.cycleAfter(distance));
}

function followAddress() {
  const [failure] = run.failures;
  const wanted = {...view, ...(failure && {cursor: failure.cycle, tile: failure.tile})};
  for (const [key, text] of new URLSearchParams(location.hash.slice(1))) {
    if (Object.keys(view).includes(key) && /^\d{1,15}$/.test(text)) Object.assign(wanted, {[key]: Number(text)});
  }
  show(wanted);
}

/** @type {(text: string, event: MouseEvent) => void} */
function showTip(text, {clientX, clientY}) {
  const tip = byId('tip');
  tip.textContent = text;
  tip.hidden = !text;
  tip.style.left = '0';
  tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(0, Math.min(clientY + 16, innerHeight - tip.offsetHeight))}px`;
}

/** @param {Chart} chart */
function listenTo(chart) {
  const {canvas} = chart;
  /** @param {MouseEvent} event */
  const cycleOf = (event) => chart.cycleAt(event.clientX - canvas.getBoundingClientRect().left);
  let press = {x: 0, cycle: 0, hasMoved: false};

  canvas.onpointerdown = (event) => {
    press = {x: event.clientX, cycle: cycleOf(event), hasMoved: false};
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const cycle = cycleOf(event), y = event.clientY - canvas.getBoundingClientRect().top;
    if (event.buttons === 1 && (press.hasMoved || Math.abs(event.clientX - press.x) > 3)) {
      press.hasMoved = true;
      show({from: view.from + press.cycle - cycle, to: view.to + press.cycle - cycle});
    }
    showTip(event.buttons === 0 && cycle >= view.from ? chart.describe(cycle, y) : '', event);
  };
  canvas.onpointerup = (event) => {
    if (!press.hasMoved && cycleOf(event) >= view.from) show({cursor: cycleOf(event)});
  };
  canvas.onpointerleave = (event) => showTip('', event);
  canvas.ondblclick = () => zoom(1 / 4);
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(2 ** clamp(event.deltaY / 100, -1, 1), clamp(cycleOf(event), view.from, view.to));
  };
}

/**
 * @param {string} id
 * @param {{cycle: number, text: number, tile?: number, isError?: boolean}[]} entries
 * @param {number} leftOut from the middle
 */
function fillLog(id, entries, leftOut) {
  byId(`${id}-section`).hidden = entries.length === 0;
  entries.forEach(({cycle, text, tile, isError}, index) => {
    if (leftOut > 0 && index === entries.length >> 1) append(byId(id), 'p', `${count(leftOut)} left out`, 'hint');
    const line = append(byId(id), 'div');
    append(line, 'button', count(cycle)).onclick = () => goTo(cycle, tile);
    append(line, 'span', run.texts[text], isError ? 'error' : '');
  });
}

document.title = `${run.program} \u2013 xsim`;
byId('program').textContent = run.program;
byId('outcome').textContent = run.stop === 'exit' ? `exit ${run.status}` : run.stop.replace('-', ' ');
byId('outcome').classList.toggle('failed', run.status !== 0);
byId('summary').textContent = `${countOf(run.cycles, 'cycle')}, ${duration(run.cycles)} at ${run.tiles[0].mhz} MHz` +
    (run.end - run.begin < run.cycles ? `; this page covers ${count(run.begin)} to ${count(run.end)}` : '');
byId('report').textContent = run.report;
for (const tile of run.tiles) append(tileBox, 'option', run.texts[tile.name]);
tileBox.hidden = run.tiles.length === 1;
fillLog('failures', run.failures.filter((mark) => run.texts[mark.text] !== run.report), 0);
fillLog('events', run.events, run.eventsLeftOut);
fillLog('output', run.output, run.linesLeftOut);

/** @type {Record<string, () => void>} */
const keys = {
  '+': () => zoom(1 / 2),
  '=': () => zoom(1 / 2),
  '-': () => zoom(2),
  '0': () => show({from: run.begin, to: run.end}),
  'ArrowLeft': () => stepSlots(-1),
  'ArrowRight': () => stepSlots(1),
};
document.onkeydown = (event) => {
  const isOurs = event.target !== cursorBox && !event.ctrlKey && !event.metaKey && !event.altKey;
  if (isOurs && event.key in keys) keys[event.key]();
};
byId('zoom-in').onclick = keys['+'];
byId('zoom-out').onclick = keys['-'];
byId('zoom-all').onclick = keys['0'];
byId('earlier').onclick = () => stepSlots(-15);
byId('later').onclick = () => stepSlots(15);
byId('measure').onchange = () => flameGraph.draw();
cursorBox.onchange = () => goTo(Number(cursorBox.value.replace(/\D/g, '')));
tileBox.onchange = () => show({tile: tileBox.selectedIndex});
charts.forEach(listenTo);
window.onresize = () => show({});
window.onhashchange = followAddress;
followAddress();
