// Reads what `frames.rs` writes, and makes the scene of any moment from it.
import { Reader } from './track.js';
/** @import { Track } from './track.js' */

const KINDS = /** @type {const} */ ([
  'field', 'team', 'circle', 'rect', 'line', 'arrow', 'text', 'caption', 'death', 'blow', 'fatal', 'key',
]);
const COLUMNS = 17;
/** How many frames back an event that still lasts is looked for. */
const EFFECT_FRAMES = 128;

/**
 * @typedef {object} Shape
 * @property {typeof KINDS[number]} kind
 * @property {number} paint
 * @property {boolean} faint
 * @property {number} x
 * @property {number} y
 * @property {number} dx Half its length, or the way to a line's other end.
 * @property {number} dy
 * @property {number} facing In degrees, or -1.
 * @property {number} health In percent, or -1.
 * @property {number} members
 * @property {number} perRank
 * @property {string} row
 * @property {string} target
 * @property {string} label
 * @property {string} glyph
 * @property {number} lasts
 * @property {number} age In ticks before its frame.
 *
 * @typedef {{names: string[], columns: Int32Array[], effects: Shape[]}} Frame
 * @typedef {{tick: number, shapes: Shape[], rows: Map<string, Shape>}} Picture
 * @typedef {Picture & {effects: [shape: Shape, progress: number][]}} Scene
 */

/**
 * @param {Uint8Array[]} entries
 * @returns {Frame[]}
 */
export function readFrames(entries) {
  const names = [''];
  /** @type {Int32Array[]} */
  let columns = [];
  return entries.map((entry) => {
    const reader = new Reader(entry);
    const fresh = new Reader(reader.take());
    while (fresh.at < fresh.bytes.length) names.push(fresh.text());
    columns = readColumns(reader, columns);
    return { names, columns, effects: shapesOf(readColumns(reader), names) };
  });
}

/**
 * @param {Reader} reader
 * @param {Int32Array[]} [bases] Without them, each shape is based on the one before it.
 */
function readColumns(reader, bases) {
  const count = reader.varint();
  let next = 0;
  const changed = Array.from({ length: reader.varint() }, () => (next += reader.varint() + 1) - 1);
  const stored = reader.varint();
  return Array.from({ length: COLUMNS }, (_, column) => {
    const isStored = (stored >> column) & 1;
    if (!isStored && bases?.[column]?.length === count) return bases[column];
    const numbers = new Int32Array(count);
    if (bases?.length) numbers.set(bases[column].subarray(0, count));
    for (const index of isStored ? changed : []) {
      const zigzag = reader.varint();
      numbers[index] += (zigzag >>> 1) ^ -(zigzag & 1);
    }
    for (let index = 1; !bases && index < count; index++) numbers[index] += numbers[index - 1];
    return numbers;
  });
}

/**
 * @param {Int32Array[]} columns
 * @param {string[]} names
 * @returns {Shape[]}
 */
function shapesOf(columns, names) {
  const [kind, paint, faint, x, y, dx, dy, facing, health, members, perRank] = columns;
  const [row, target, label, glyph, lasts, age] = columns.slice(11);
  return Array.from(kind, (code, at) => ({
    kind: KINDS[code], paint: paint[at], faint: faint[at] > 0,
    x: x[at], y: y[at], dx: dx[at], dy: dy[at],
    facing: facing[at] - 1, health: health[at] - 1, members: members[at], perRank: perRank[at],
    row: names[row[at]], target: names[target[at]], label: names[label[at]], glyph: names[glyph[at]],
    lasts: lasts[at], age: age[at],
  }));
}

/**
 * @param {number} tick
 * @param {Shape[]} shapes
 * @returns {Picture}
 */
function pictureOf(tick, shapes) {
  const rows = new Map();
  for (const shape of shapes) if (shape.row && !rows.has(shape.row)) rows.set(shape.row, shape);
  return { tick, shapes, rows };
}

/**
 * Whether two shapes of one row look different.
 * @param {Shape} a
 * @param {Shape} b
 */
export function looksDifferent(a, b) {
  return a.x !== b.x || a.y !== b.y || a.facing !== b.facing || a.health !== b.health
    || a.faint !== b.faint || a.target !== b.target;
}

/** One replay's pictures. */
export class Film {
  /** @type {Map<number, Picture>} */
  #pictures = new Map();

  /**
   * @param {Track<Frame>} track
   * @param {number} moment How many ticks an event lasts unless it says.
   */
  constructor(track, moment) {
    this.track = track;
    this.moment = moment;
  }

  /**
   * The last frame that is not after `time`, exactly as it was drawn unless `glide` moves its
   * units on toward the next. Nothing, if there is none or it is still being opened.
   * @param {number} time
   * @param {boolean} glide
   * @returns {Scene | undefined}
   */
  sceneAt(time, glide) {
    const index = this.track.indexAt(time);
    const [from, to] = [this.#picture(index), glide ? this.#picture(index + 1) : undefined];
    if (!from) return undefined;
    if (!to) return { ...from, effects: this.#effects(index, from.tick) };
    const part = (time - from.tick) / (to.tick - from.tick);
    const shapes = from.shapes.map((shape) => {
      const next = from.rows.get(shape.row) === shape && to.rows.get(shape.row);
      if (!next || !looksDifferent(shape, next)) return shape;
      const turn = shape.facing < 0 || next.facing < 0 ? 0 : ((next.facing - shape.facing + 540) % 360) - 180;
      const facing = turn ? (shape.facing + turn * part + 360) % 360 : shape.facing;
      return { ...shape, x: shape.x + (next.x - shape.x) * part, y: shape.y + (next.y - shape.y) * part, facing };
    });
    return { ...pictureOf(from.tick, shapes), effects: this.#effects(index + 1, time) };
  }

  /** @param {number} index */
  #picture(index) {
    const frame = this.track.get(index);
    if (!frame) return undefined;
    if (!this.#pictures.has(index)) {
      if (this.#pictures.size > 3) this.#pictures.clear();
      this.#pictures.set(index, pictureOf(this.track.ticks[index], shapesOf(frame.columns, frame.names)));
    }
    return this.#pictures.get(index);
  }

  /**
   * @param {number} newest
   * @param {number} time
   */
  #effects(newest, time) {
    /** @type {Scene['effects']} */
    const effects = [];
    // More than two chunks back would push the open ones out of the track's cache.
    const floor = this.track.starts.filter((start) => start <= newest).at(-3) ?? 0;
    for (let index = Math.max(floor, newest - EFFECT_FRAMES); index <= newest; index++) {
      for (const shape of this.track.get(index)?.effects ?? []) {
        const [age, lasts] = [time - this.track.ticks[index] + shape.age, shape.lasts || this.moment];
        if (age < 0 || age >= lasts) continue;
        // A death with no place is where its row was last seen.
        const last = shape.kind === 'death' && !shape.dx && shape.row && this.#picture(index - 1)?.rows.get(shape.row);
        effects.push([last ? { ...shape, x: last.x, y: last.y, dx: 1 } : shape, Math.min(1, (age + 1) / lasts)]);
      }
    }
    return effects;
  }
}
