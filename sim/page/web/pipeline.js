// The pipeline diagram: a row for each issue slot around the chosen cycle, and a column for each cycle.

/** @typedef {{cycle: number, ownCycle: number, site: number[], thread: number, kind: string, buffered: number}} Slot */

const slotKinds = ['instruction', 'paused', 'trapped', 'fetch-no-op', 'event', 'interrupt', 'idle'];

/** @type {(slot: Slot, instruction: string) => string} */
function slotText({kind}, instruction) {
  if (kind === 'fetch-no-op') return 'fetch no-op';
  if (kind === 'event' || kind === 'interrupt') return `takes an ${kind}`;
  return kind === 'instruction' ? instruction : `${instruction} (${kind})`;
}

class Pipeline {
  constructor() {
    this.rows = 20;
    /** @type {Slot[][]} */
    this.slotsOfTile = run.tiles.map(() => []);
    /** The cycles of which the slots were left out. */
    this.gap = [run.end, run.end];

    for (let at = 0, ownCycle = 0, previous = 0; at < run.slots.length; at += 2) {
      const code = run.slots[at + 1], site = run.sites[code >> 10], [tile] = site;
      ownCycle += run.slots[at];
      const cycle = Math.floor(ownCycle * run.tiles[0].mhz / run.tiles[tile].mhz);
      const slot = {cycle, ownCycle, site, thread: code & 7, kind: slotKinds[code >> 3 & 7], buffered: code >> 6 & 15};
      this.slotsOfTile[tile].push(slot);
      if (run.slotsLeftOut > 0 && at === run.slots.length / 2) this.gap = [previous + 1, cycle];
      previous = cycle;
    }
  }

  keptStretches() {
    return [[run.begin, this.gap[0]], [this.gap[1], run.end]];
  }

  /**
   * The cycle of the slot that is so many slots from the chosen cycle.
   * @param {number} distance
   */
  cycleAfter(distance) {
    const slots = this.slotsOfTile[view.tile];
    const slot = slots[clamp(firstWhere(slots, (s) => s.cycle >= view.cursor) + distance, 0, slots.length - 1)];
    return slot ? slot.cycle : view.cursor;
  }

  draw() {
    const table = byId('pipeline'), note = byId('pipeline-note'), [gapBegin, gapEnd] = this.gap;
    table.replaceChildren();
    if (gapBegin <= view.cursor && view.cursor < gapEnd) {
      note.textContent = 'Only the first and last slots are kept. For those here, run again with ' +
          `--html-cycles ${Math.max(0, view.cursor - 10000)}:${view.cursor + 10000}`;
      return;
    }

    const all = this.slotsOfTile[view.tile], split = firstWhere(all, (slot) => slot.cycle >= gapEnd);
    const [begin, end] = view.cursor < gapBegin ? [0, split] : [split, all.length];
    const chosen = Math.min(firstWhere(all, (slot) => slot.cycle >= view.cursor), end - 1);
    const first = Math.max(begin, Math.min(chosen - 4, end - this.rows));
    const slots = all.slice(first, Math.min(end, first + this.rows));
    note.textContent = slots.length ? 'A box is one cycle in one stage. A dashed line stands for idle cycles.'
                                    : 'This tile issued nothing here.';

    const head = append(table, 'tr');
    for (const title of ['cycle', 'thread', 'address', 'in', 'slot', 'buffer', 'stages']) append(head, 'th', title);
    const {depth} = run.tiles[view.tile];
    let column = 0;
    slots.forEach((slot, index) => {
      const wait = index === 0 ? 0 : slot.ownCycle - slots[index - 1].ownCycle;
      column += wait > depth + 1 ? depth + 1 : wait;
      const row = this.drawRow(table, slot, column, depth);
      row.classList.toggle('after-gap', wait > depth + 1);
      row.classList.toggle('chosen', first + index === chosen);
    });
    table.style.setProperty('--cycle', `${100 / Math.max(32, column + depth + 1)}%`);
    table.classList.toggle('crowded', column > 70);
  }

  /** @type {(table: Element, slot: Slot, column: number, depth: number) => HTMLElement} */
  drawRow(table, slot, column, depth) {
    const [, address, place, instruction, isRv32] = slot.site;
    const row = append(table, 'tr', '', slot.kind);
    row.style.setProperty('--colour', isRv32 ? stateColours['on RV32'] : threadColours[slot.thread]);
    const cells = [count(slot.ownCycle), `${slot.thread}`, hex(address), run.texts[place]];
    for (const text of cells) append(row, 'td', text);
    append(row, 'td', slotText(slot, run.texts[instruction]), 'what');
    append(row, 'td', isRv32 ? 'RV32' : `${slot.buffered}`).title = 'Words in the instruction buffer after this slot';
    const stages = append(row, 'td', '', 'stages');
    stages.style.setProperty('--column', `${column}`);
    for (let stage = 1; stage <= (isRv32 ? 1 : depth); ++stage) append(stages, 'span', stage.toString(17));
    return row;
  }
}
