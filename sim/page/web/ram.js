// The map of a tile's RAM over time, with high addresses at the top. A stack may be a thousandth of the RAM, so
// the scale is not even: it is cut wherever something begins or ends, and small parts get more than their
// share.

/** @typedef {{place: Place, pieces: Piece[], peak: number, low: number, high: number}} Band */

const heapColour = '#aab4bf';

class RamChart extends Chart {
  constructor() {
    super('ram');
    this.tile = -1;
    /** @type {Band[]} */
    this.bands = [];
    /** @type {{address: number, y: number}[]} */
    this.cuts = [];
    byId('ram-note').textContent = 'Stacks grow down: dark is in use, pale is reserved. Not to scale.' +
        (run.hasAllStacks ? '' : ' There were too many stacks to show them all.');
  }

  /** A stack inside another's frame is the smaller, so it comes later and is drawn over it. */
  layOut() {
    const tile = run.tiles[view.tile];
    this.tile = view.tile;
    this.bands = tile.places.map((place) => {
      const pieces = piecesOf(place.track, 4);
      const peak = pieces.reduce((most, piece) => Math.max(most, piece.values[2]), 0);
      const bytes = 4 * Math.max(peak, place.room);
      const low = place.kind === 'heap' ? place.origin : place.origin - bytes;
      return {place, pieces, peak, low, high: low + bytes};
    }).filter((band) => band.high > band.low);
    this.bands.sort((a, b) => (b.high - b.low) - (a.high - a.low));

    const edges = [
      tile.ramBegin, tile.ramEnd, ...tile.sections.flatMap((section) => [section.begin, section.end]),
      ...this.bands.flatMap((band) => [band.low, band.high, band.high - 4 * band.peak])
    ].map((address) => clamp(address, tile.ramBegin, tile.ramEnd));
    const addresses = [...new Set(edges)].sort((a, b) => b - a);
    const weights = addresses.map((low, i) => {
      if (i === 0) return 0;
      const high = addresses[i - 1], isLive = this.bands.some((band) => band.low < high && low < band.high);
      return isLive ? 4 + Math.min(60, Math.sqrt(high - low) * 2) : Math.min(8, (high - low) / 16);
    });
    const total = weights.reduce((sum, weight) => sum + weight);
    const scale = clamp(2 * total, 160, 300 + Math.min(300, 4 * this.bands.length)) / total;
    let y = 8;
    this.cuts = addresses.map((address, i) => ({address, y: y += weights[i] * scale}));
  }

  /** @param {number} address */
  yOf(address) {
    const at = clamp(firstWhere(this.cuts, (cut) => cut.address <= address), 1, this.cuts.length - 1);
    const above = this.cuts[at - 1], below = this.cuts[at];
    return above.y + (below.y - above.y) * clamp((above.address - address) / (above.address - below.address), 0, 1);
  }

  /** @type {(colour: string, x: number, width: number, from: number, to: number) => void} */
  fill(colour, x, width, from, to) {
    const top = Math.round(this.yOf(Math.max(from, to))), bottom = Math.round(this.yOf(Math.min(from, to)));
    if (from !== to) this.box(colour, x, top, width, Math.max(1, bottom - top));
  }

  draw() {
    if (this.tile !== view.tile) this.layOut();
    const tile = run.tiles[view.tile], width = this.xOf(view.to) - gutter;
    this.clear(Math.ceil(this.yOf(tile.ramBegin)) + 8);
    this.fill('#fafbfc', gutter, width, tile.ramBegin, tile.ramEnd);
    for (const section of tile.sections) {
      this.fill(rule, gutter, width, section.begin, section.end);
      this.box('#fff', gutter, Math.round(this.yOf(section.end)), width, 1);
    }
    for (const band of this.bands) this.sweep(band.pieces, (group, x, w) => this.drawGroup(band, group, x, w));
    this.drawLabels(tile);
    for (const mark of this.marksOnShow(view.tile)) {
      if (mark.address === undefined) continue;
      this.box(alarm, gutter, Math.round(this.yOf(mark.address + 4)), width, 1);
      this.drawMark(mark, this.yOf(mark.address + 2));
    }
    this.drawCursor();
  }

  /** @type {(band: Band, group: Piece[], x: number, width: number) => void} */
  drawGroup({place}, group, x, width) {
    let thread = -1, least = Infinity, most = 0;
    for (const {values} of group) {
      if (values[0] >= 0) thread = values[0];
      least = Math.min(least, values[1]);
      most = Math.max(most, values[2]);
    }
    if (thread < 0) return;
    const isHeap = place.kind === 'heap', colour = isHeap ? heapColour : threadColours[thread];
    const end = (/** @type {number} */ words) => place.origin + (isHeap ? 4 : -4) * words;
    this.fill('#fff', x, width, place.origin, end(place.room));
    this.fill(`${colour}30`, x, width, place.origin, end(place.room));
    this.fill(`${colour}80`, x, width, end(least), end(most));
    this.fill(colour, x, width, place.origin, end(least));
  }

  /**
   * A label that would cover another is left out.
   * @param {Tile} tile
   */
  drawLabels(tile) {
    const labels = [
      ...this.bands.map(({place, low, high}) => ({name: place.name, low, high})).reverse(),
      ...tile.sections.map(({name, begin, end}) => ({name, low: begin, high: end}))
    ];
    /** @type {number[]} */
    const taken = [];
    for (const {name, low, high} of labels) {
      const top = this.yOf(high), bottom = this.yOf(low);
      const y = [Math.min(top + 7, (top + bottom) / 2), bottom - 6].find((candidate) => {
        return candidate >= top && taken.every((other) => Math.abs(other - candidate) >= 12);
      });
      if (y === undefined) continue;
      taken.push(y);
      this.write(run.texts[name], 0, y, gutter - 6);
    }
  }

  /** @type {(cycle: number, y: number) => string} */
  describe(cycle, y) {
    const isUnder = (/** @type {number} */ low, /** @type {number} */ high) => this.yOf(high) <= y && y < this.yOf(low);
    const mark = this.marksOnShow(view.tile).find((m) => {
      return m.address !== undefined && this.isNear(m, cycle) && Math.abs(this.yOf(m.address + 2) - y) < 8;
    });
    if (mark) return run.texts[mark.text];

    for (const {place, pieces, peak, low, high} of [...this.bands].reverse()) {
      const piece = pieceAt(pieces, cycle);
      if (!piece || piece.values[0] < 0 || !isUnder(low, high)) continue;
      const [thread, least, most] = piece.values;
      return `${run.texts[place.name]}${place.kind === 'declared' ? `, last used by thread ${thread}` : ''}, ` +
          `${place.kind === 'heap' ? 'from' : 'below'} ${hex(place.origin)}\n` +
          `${least === most ? '' : `${count(least)} to `}${countOf(most, 'word')} in use` +
          `${place.room ? ` of ${count(place.room)}` : ''}; the peak is ${count(peak)}\n${extentOf(piece)}`;
    }
    const section = run.tiles[view.tile].sections.find(({begin, end}) => isUnder(begin, end));
    if (!section) return 'free';
    return `${run.texts[section.name]}, ${countOf(section.end - section.begin, 'byte')} from ${hex(section.begin)}`;
  }
}
