// One number of the state over the whole match, above the timeline and on its scale.
import { byId, freshContext, make, setText, showFailure } from './dom.js';
import { FONT, GUTTER, QUIET } from './timeline.js';
import { whileLoading } from './track.js';
import { numberAt } from './values.js';
/** @import { Match, Side } from './match.js' */
/** @import { Timeline } from './timeline.js' */

/** By side. The second is also dashed, and so does not hide the first. */
const PLOT_PAINTS = ['#56b4e9', '#e69f00'];
const PLOT_MARGIN = 7;

export class Plot {
  path = '';
  #canvas = /** @type {HTMLCanvasElement} */ (byId('plot-lines'));
  /** @type {number[][]} By side, the number in each state that has been read so far, or NaN. */
  #series = [];
  #backdrop = make('canvas', '');
  /** What the backdrop was painted for. */
  #painted = '';

  /**
   * @param {Match} match
   * @param {Timeline} timeline
   * @param {() => void} redraw
   */
  constructor(match, timeline, redraw) {
    this.match = match;
    this.timeline = timeline;
    this.redraw = redraw;
    timeline.scrubWith(this.#canvas);
  }

  /** @param {string} path Empty, for no plot. */
  choose(path) {
    [this.path, this.#painted] = [path, ''];
    byId('plot').hidden = !path;
    this.#series = path ? this.match.sides.map(() => []) : [];
    this.#series.forEach((numbers, side) => whileLoading(this.#read(this.match.sides[side], numbers)).catch(showFailure));
    this.redraw();
  }

  /**
   * @param {Side} side
   * @param {number[]} numbers
   */
  async #read({ states, shapes }, numbers) {
    for (let chunk = 0; chunk < states.chunks.length; chunk++) {
      const entries = await states.open(chunk);
      if (!this.#series.includes(numbers)) return;
      numbers.push(...entries.map(numberAt(shapes, this.path)));
      if (chunk % 16 === 15) this.redraw();
    }
  }

  /** @param {number} time */
  show(time) {
    if (!this.path) return;
    const { sides } = this.match;
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const painted = String([width, ...this.#series.map((numbers) => numbers.length)]);
    if (painted !== this.#painted) this.#paint(freshContext(this.#backdrop, width, height), height);
    this.#painted = painted;
    const context = freshContext(this.#canvas, width, height);
    if (width) context.drawImage(this.#backdrop, 0, 0, width, height);
    context.fillStyle = '#fff';
    context.fillRect(this.timeline.x(time) - 0.75, 0, 1.5, height);
    setText(byId('plot-path'), this.path);
    sides.forEach(({ name, states }, side) => {
      const now = this.#series[side][states.indexAt(time)];
      setText(byId(`plot-value-${side}`), `${sides.length > 1 ? `${name}: ` : ''}${Number.isFinite(now) ? now : 'none'}`);
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} height
   */
  #paint(context, height) {
    const known = this.#series.flat().filter(Number.isFinite);
    const [least, most] = [known.reduce((a, b) => Math.min(a, b), Infinity), known.reduce((a, b) => Math.max(a, b), -Infinity)];
    this.#canvas.setAttribute('aria-label', known.length ? `${this.path} over time, from ${least} to ${most}` : 'No values');
    const y = (/** @type {number} */ number) =>
      PLOT_MARGIN + (most > least ? (most - number) / (most - least) : 0.5) * (height - 2 * PLOT_MARGIN);
    Object.assign(context, { font: FONT, textBaseline: 'middle', fillStyle: QUIET, lineWidth: 2 });
    for (const number of known.length ? [least, most] : []) {
      context.fillText(String(Number(number.toPrecision(8))), 0, y(number), GUTTER - 6);
    }
    this.#series.forEach((numbers, index) => {
      const side = this.match.sides[index];
      const { ticks } = side.states;
      const path = new Path2D();
      numbers.forEach((number, at) => {
        if (!Number.isFinite(number)) return;
        const x = this.timeline.x(ticks[at]);
        // Nothing is known of the ticks that could not be played.
        const follows = Number.isFinite(numbers[at - 1]) && (ticks[at] - ticks[at - 1] === 1 || !side.absence(ticks[at] - 1));
        if (follows) path.lineTo(x, y(numbers[at - 1]));
        else path.moveTo(x - 2, y(number));
        path.lineTo(x, y(number));
      });
      context.strokeStyle = PLOT_PAINTS[index];
      context.setLineDash(index ? [5, 4] : []);
      context.stroke(path);
    });
  }
}
