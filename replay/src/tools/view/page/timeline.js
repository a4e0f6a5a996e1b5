// The match from end to end: what happens when, which ticks the page has, and where we are.
import { freshContext, make } from './dom.js';
import { isWithin } from './match.js';
import { lastAtMost } from './track.js';
/** @import { Match, Side } from './match.js' */

/** In pixels. */
export const [GUTTER, END_MARGIN, AXIS, LANE, SNAP] = [74, 10, 18, 14, 4];
export const [QUIET, FAINT, MARK, DEATH, FINDING, ROLLBACK] = ['#9aa7b8', '#222a35', '#56b4e9', '#ff7a59', '#f0e442', '#cc79a7'];
export const FONT = '11px system-ui, sans-serif';

/**
 * How a stretch of ticks is kept.
 * @param {Side} side
 * @param {number} tick
 * @returns {{kind: 'every' | 'sampled' | 'absent', words: string}}
 */
export function densityAt(side, tick) {
  if (side.absence(tick)) return { kind: 'absent', words: 'not played' };
  const index = lastAtMost(side.kept, tick);
  const [before, here, after] = [-1, 0, 1].map((offset) => side.kept[index + offset]);
  const beside = before === tick - 1 || after === tick + 1 || side.kept.length === 1;
  if (here === tick && beside) return { kind: 'every', words: 'every tick kept here' };
  const stride = after === undefined ? here - before : after - here;
  return { kind: 'sampled', words: stride ? `sampled: 1 tick in ${stride}` : 'sampled' };
}

export class Timeline {
  /** All but the cursor, painted once for each width. */
  #backdrop = make('canvas', '');
  #width = 0;
  /** @type {{name: string, marks: Uint32Array[]}[]} */
  #lanes;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Match} match
   * @param {(tick: number) => void} seek
   */
  constructor(canvas, match, seek) {
    this.canvas = canvas;
    this.match = match;
    this.seek = seek;
    const { sides, findingTicks } = match;
    this.#lanes = [
      { name: 'commands', marks: sides.map((side) => side.commands.ticks) },
      { name: 'deaths', marks: sides.map((side) => side.deaths) },
      { name: 'rollbacks', marks: sides.map((side) => Uint32Array.from(side.rollbacks.keys()).sort()) },
      { name: 'findings', marks: [findingTicks] },
    ].filter(({ marks }) => marks.some((ticks) => ticks.length)).concat({ name: 'kept', marks: [] });
    canvas.style.height = `${AXIS + this.#lanes.length * LANE}px`;
    canvas.setAttribute('aria-valuemin', String(match.first));
    canvas.setAttribute('aria-valuemax', String(match.last));
    this.scrubWith(canvas);
  }

  /**
   * Has the pointer choose the tick on a canvas that is as wide as this one.
   * @param {HTMLCanvasElement} canvas
   */
  scrubWith(canvas) {
    const aim = (/** @type {PointerEvent} */ { offsetX, offsetY }) => this.#aim(offsetX, canvas === this.canvas ? offsetY : 0);
    canvas.addEventListener('pointerdown', (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.seek(aim(event));
    });
    canvas.addEventListener('pointermove', (event) => {
      canvas.title = this.#describe(aim(event));
      if (canvas.hasPointerCapture(event.pointerId)) this.seek(aim(event));
    });
  }

  /** @param {number} time */
  show(time) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width !== this.#width) {
      this.#width = width;
      this.#paintBackdrop(freshContext(this.#backdrop, width, height));
    }
    const context = freshContext(this.canvas, width, height);
    if (width) context.drawImage(this.#backdrop, 0, 0, width, height);
    const x = this.x(time);
    context.fillStyle = '#fff';
    context.fill(new Path2D(`M${x - 5} ${AXIS - 7}h10l-4.25 6V${height}h-1.5V${AXIS - 1}z`));
    this.canvas.setAttribute('aria-valuenow', String(Math.floor(time)));
  }

  /** @param {number} tick */
  x(tick) {
    const { first, last } = this.match;
    return GUTTER + ((tick - first) / (last - first || 1)) * (this.#width - GUTTER - END_MARGIN);
  }

  /** @param {number} x */
  #tick(x) {
    const { first, last } = this.match;
    const part = (x - GUTTER) / (this.#width - GUTTER - END_MARGIN);
    return Math.round(first + Math.min(1, Math.max(0, part)) * (last - first));
  }

  /**
   * The mark under the pointer, or else the nearest tick that there is something to see of.
   * @param {number} offsetX
   * @param {number} offsetY
   */
  #aim(offsetX, offsetY) {
    const tick = this.#tick(offsetX);
    const closest = (/** @type {Uint32Array[]} */ lists) => lists
      .flatMap((ticks) => [0, 1].flatMap((after) => ticks[lastAtMost(ticks, tick) + after] ?? []))
      .filter((near) => Math.abs(this.x(near) - offsetX) <= SNAP)
      .sort((a, b) => Math.abs(a - tick) - Math.abs(b - tick)).at(0);
    const marks = this.#lanes[Math.floor((offsetY - AXIS) / LANE)]?.marks ?? [];
    return closest(marks) ?? closest(this.match.sides.map((side) => side.kept)) ?? tick;
  }

  /** @param {number} tick */
  #describe(tick) {
    const { sides, unequal } = this.match;
    const lanes = this.#lanes
      .filter(({ name, marks }) => name !== 'rollbacks' && marks.some((ticks) => ticks[lastAtMost(ticks, tick)] === tick));
    const rollbacks = sides.filter((side) => side.rollbacks.has(tick))
      .map((side) => `${side.name} rolls back to tick ${tick - (side.rollbacks.get(tick) ?? 0)}`);
    const differ = isWithin(unequal, tick) ? ['the states differ'] : [];
    return [`tick ${tick}`, ...lanes.map(({ name }) => name), ...rollbacks, ...differ, densityAt(sides[0], tick).words].join(' · ');
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintBackdrop(context) {
    const { sides, unequal } = this.match;
    context.font = FONT;
    context.textBaseline = 'middle';
    for (const [lane, { name, marks }] of this.#lanes.entries()) {
      const middle = AXIS + (lane + 0.5) * LANE;
      context.fillStyle = QUIET;
      context.fillText(name, 0, middle);
      context.fillStyle = FAINT;
      context.fillRect(GUTTER, middle - 0.5, this.#width - GUTTER - END_MARGIN, 1);
      const signs = (/** @type {string} */ sign, /** @type {string} */ colour) => {
        const columns = new Set(marks.flatMap((ticks) => [...ticks].map((tick) => Math.round(this.x(tick)))));
        context.fillStyle = context.strokeStyle = colour;
        return new Path2D([...columns].map((x) => `M${x} ${middle}${sign}`).join(''));
      };
      if (name === 'commands') context.fill(signs('m-.75-4h1.5v8h-1.5z', MARK));
      if (name === 'deaths') context.stroke(signs('m-3-3l6 6m0-6l-6 6', DEATH));
      if (name === 'rollbacks') this.#paintRollbacks(context, middle + LANE / 2 - 1);
      if (name === 'findings') {
        context.fillStyle = `${FINDING}60`;
        for (const [from, to] of unequal) context.fillRect(this.x(from), middle - 1.5, Math.max(1, this.x(to) - this.x(from)), 3);
        context.fill(signs('m0-6l6 6-6 6-6-6z', FINDING));
      }
      const tall = 10 / sides.length;
      if (name === 'kept') sides.forEach((side, index) => this.#paintKept(context, side, middle - 5 + index * (tall + 1), tall));
    }
    this.#paintAxis(context);
  }

  /**
   * Each is as tall as it is deep, and one that a finding blames is in the findings' colour.
   * @param {CanvasRenderingContext2D} context
   * @param {number} bottom
   */
  #paintRollbacks(context, bottom) {
    const { sides, findings } = this.match;
    const deepest = Math.max(...sides.map((side) => side.stored.rollbacks.deepest));
    const bar = (/** @type {number} */ from, /** @type {number} */ depth, width = 2) =>
      context.fillRect(Math.round(this.x(from) - width / 2), bottom, width, -Math.round(3 + ((LANE - 5) * depth) / deepest));
    context.fillStyle = ROLLBACK;
    for (const side of sides) side.rollbacks.forEach((depth, from) => bar(from, depth));
    context.fillStyle = FINDING;
    for (const { rollback } of findings) if (rollback) bar(rollback.from, deepest, 4);
  }

  /**
   * Solid where every tick is kept, striped where they are sampled, and lone stored states.
   * @param {CanvasRenderingContext2D} context
   * @param {Side} side
   * @param {number} top
   * @param {number} tall
   */
  #paintKept(context, side, top, tall) {
    for (let x = GUTTER; x < this.#width - END_MARGIN; x++) {
      const [from, to] = [this.#tick(x), this.#tick(x + 1)];
      // A short stretch in a long match still gets its pixel.
      const inside = side.kept.subarray(lastAtMost(side.kept, from - 1) + 1, lastAtMost(side.kept, to) + 1);
      const dense = inside.some((tick, index) => inside[index + 1] === tick + 1);
      const kind = dense ? 'every' : densityAt(side, from).kind;
      const stored = kind === 'absent' && side.states.indexAt(to) > side.states.indexAt(from - 1);
      context.fillStyle = kind === 'sampled' ? '#6b7889' : '#c9d3e0';
      if (kind === 'every' || stored || (kind === 'sampled' && x % 4 === 0)) context.fillRect(x, top, 1, tall);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintAxis(context) {
    const { first, last } = this.match;
    const least = Math.max(1, ((last - first) * 90) / Math.max(1, this.#width - GUTTER));
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    context.fillStyle = QUIET;
    context.fillText('tick', 0, 7);
    for (let tick = Math.ceil(first / step) * step; tick <= last; tick += step) {
      const [x, label] = [Math.round(this.x(tick)), String(tick)];
      context.fillRect(x, 2, 1, AXIS - 5);
      if (x + 4 + context.measureText(label).width < this.#width) context.fillText(label, x + 4, 7);
    }
  }
}
