// The match from end to end: what happens when, which ticks the page has, and where we are.
import { freshContext, make } from './dom.js';
import { lastAtMost } from './track.js';
/** @import { Match, Side } from './match.js' */

/** In pixels. */
const [GUTTER, END_MARGIN, AXIS, LANE, SNAP] = [74, 10, 18, 15, 4];
const LANES = ['commands', 'deaths', 'findings', 'kept'];
const [QUIET, FAINT, MARK, DEATH, FINDING] = ['#9aa7b8', '#222a35', '#56b4e9', '#ff7a59', '#f0e442'];
const FONT = '11px system-ui, sans-serif';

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

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Match} match
   * @param {(tick: number) => void} seek
   */
  constructor(canvas, match, seek) {
    this.canvas = canvas;
    this.match = match;
    canvas.setAttribute('aria-valuemin', String(match.first));
    canvas.setAttribute('aria-valuemax', String(match.last));
    canvas.addEventListener('pointerdown', (event) => {
      canvas.setPointerCapture(event.pointerId);
      seek(this.#aim(event));
    });
    canvas.addEventListener('pointermove', (event) => {
      const tick = this.#aim(event);
      canvas.title = this.#describe(tick);
      if (canvas.hasPointerCapture(event.pointerId)) seek(tick);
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
    const x = this.#x(time);
    context.fillStyle = '#fff';
    context.fill(new Path2D(`M${x - 5} ${AXIS - 7}h10l-4.25 6V${height}h-1.5V${AXIS - 1}z`));
    this.canvas.setAttribute('aria-valuenow', String(Math.floor(time)));
  }

  /** @param {number} tick */
  #x(tick) {
    const { first, last } = this.match;
    return GUTTER + ((tick - first) / (last - first || 1)) * (this.#width - GUTTER - END_MARGIN);
  }

  /** @param {number} x */
  #tick(x) {
    const { first, last } = this.match;
    const part = (x - GUTTER) / (this.#width - GUTTER - END_MARGIN);
    return Math.round(first + Math.min(1, Math.max(0, part)) * (last - first));
  }

  /** @param {number} lane */
  #marksOf(lane) {
    const { sides, findingTicks } = this.match;
    return [sides.map((side) => side.commands.ticks), sides.map((side) => side.deaths), [findingTicks]][lane] ?? [];
  }

  /**
   * The mark under the pointer, or else the nearest tick that there is something to see of.
   * @param {PointerEvent} event
   */
  #aim({ offsetX, offsetY }) {
    const tick = this.#tick(offsetX);
    const closest = (/** @type {Uint32Array[]} */ lists) => lists
      .flatMap((ticks) => [0, 1].flatMap((after) => ticks[lastAtMost(ticks, tick) + after] ?? []))
      .filter((near) => Math.abs(this.#x(near) - offsetX) <= SNAP)
      .sort((a, b) => Math.abs(a - tick) - Math.abs(b - tick)).at(0);
    const marks = this.#marksOf(Math.floor((offsetY - AXIS) / LANE));
    return closest(marks) ?? closest(this.match.sides.map((side) => side.kept)) ?? tick;
  }

  /** @param {number} tick */
  #describe(tick) {
    const marked = LANES.filter((_, lane) => this.#marksOf(lane).some((ticks) => ticks[lastAtMost(ticks, tick)] === tick));
    return [`tick ${tick}`, ...marked, densityAt(this.match.sides[0], tick).words].join(' · ');
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintBackdrop(context) {
    context.font = FONT;
    context.textBaseline = 'middle';
    // A bar, a cross and a diamond.
    const signs = ['m-.75-4h1.5v8h-1.5z', 'm-3-3l6 6m0-6l-6 6', 'm0-6l6 6-6 6-6-6z'];
    for (const [lane, name] of LANES.entries()) {
      const middle = AXIS + (lane + 0.5) * LANE;
      context.fillStyle = QUIET;
      context.fillText(name, 0, middle);
      context.fillStyle = FAINT;
      context.fillRect(GUTTER, middle - 0.5, this.#width - GUTTER - END_MARGIN, 1);
      const columns = new Set(this.#marksOf(lane).flatMap((ticks) => [...ticks].map((tick) => Math.round(this.#x(tick)))));
      const path = new Path2D([...columns].map((x) => `M${x} ${middle}${signs[lane]}`).join(''));
      context.fillStyle = context.strokeStyle = [MARK, DEATH, FINDING, MARK][lane];
      if (name === 'deaths') context.stroke(path);
      else context.fill(path);
    }
    const { sides } = this.match;
    const tall = 10 / sides.length;
    sides.forEach((side, index) => this.#paintKept(context, side, AXIS + 3 * LANE + 2 + index * (tall + 1), tall));
    this.#paintAxis(context);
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
      const [x, label] = [Math.round(this.#x(tick)), String(tick)];
      context.fillRect(x, 2, 1, AXIS - 5);
      if (x + 4 + context.measureText(label).width < this.#width) context.fillText(label, x + 4, 7);
    }
  }
}
