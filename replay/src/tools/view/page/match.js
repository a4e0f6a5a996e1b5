// What the page knows of the match, and what it can say about any tick of it.
import { Film, looksDifferent, readFrames } from './frames.js';
import { Track, lastAtMost, readJson, ticksOf } from './track.js';
import { pathPrefixes, readValue } from './values.js';
/** @import { Scene } from './frames.js' */
/** @import { Runs, StoredTrack } from './track.js' */
/** @import { ShapeNode, Value } from './values.js' */

/**
 * @typedef {[path: string, left: string | null, right: string | null, note: string | null]} Difference
 * @typedef {{listed: Difference[], count: number}} Differences
 *
 * @typedef {object} Finding
 * @property {number | null} side
 * @property {string} verdict
 * @property {boolean} clean
 * @property {number | null} tick
 * @property {string} summary
 * @property {string | null} stage
 * @property {string[]} notes
 * @property {string[]} culprits
 * @property {Differences} differences
 * @property {number | null} differences_tick
 * @property {string[] | null} columns
 *
 * @typedef {object} Header
 * @property {string} game
 * @property {number} rules_version
 * @property {'turns' | {ticks_per_second: number}} pace
 * @property {{version: string, target: string}} build
 * @property {Record<string, string>} labels
 * @property {number} start_tick
 *
 * @typedef {object} StoredSide
 * @property {string} name
 * @property {Header} header
 * @property {number} last_tick
 * @property {[number, number][]} gaps
 * @property {string | null} gap_cause
 * @property {string | null} drawing_fault
 * @property {Runs} deaths
 * @property {ShapeNode[][]} shapes
 * @property {StoredTrack} setup
 * @property {StoredTrack} states
 * @property {StoredTrack} commands
 * @property {StoredTrack} frames
 *
 * @typedef {object} Data
 * @property {number} first
 * @property {number} last
 * @property {number} opens_at
 * @property {Finding[]} findings
 * @property {StoredSide[]} sides
 * @property {StoredTrack} diffs
 */

/** How fast a turn-based game plays, in turns a second. */
const TURN_RATE = 3;

/** One replay. */
export class Side {
  /** @type {WeakMap<Track<Uint8Array>, {index: number, value: Value}>} */
  #decoded = new WeakMap();

  /**
   * @param {StoredSide} stored
   * @param {number} moment
   */
  constructor(stored, moment) {
    this.stored = stored;
    this.name = stored.name;
    this.deaths = ticksOf(stored.deaths);
    this.film = new Film(new Track(stored.frames, readFrames), moment);
    this.setup = new Track(stored.setup, (entries) => entries);
    this.states = new Track(stored.states, (entries) => entries);
    /** @type {Track<[listed: string[], more: number, refused: number]>} */
    this.commands = new Track(stored.commands, readJson);
    /** The ticks that there is something to see of. */
    this.kept = (this.film.track.ticks.length ? this.film.track : this.states).ticks;
  }

  /**
   * The last setup or state that is not after `tick`.
   * @param {Track<Uint8Array>} track
   * @param {number} tick
   */
  valueOf(track, tick) {
    const index = track.indexAt(tick);
    let known = this.#decoded.get(track);
    if (known?.index !== index) {
      const entry = track.get(index);
      if (!entry) return undefined;
      this.#decoded.set(track, (known = { index, value: readValue(this.stored.shapes, entry) }));
    }
    return { tick: track.ticks[index], value: known.value };
  }

  /**
   * Why this tick cannot be shown, if it is for any reason but sampling.
   * @param {number} tick
   */
  absence(tick) {
    const { header, last_tick, gaps, gap_cause } = this.stored;
    if (tick < header.start_tick) return `This recording starts at tick ${header.start_tick}.`;
    if (tick > last_tick) return `This recording's last state is that of tick ${last_tick}.`;
    if (!gaps.some(([from, to]) => from <= tick && tick <= to)) return '';
    return `Only the file's stored states are known here, since ${gap_cause}.`;
  }
}

export class Match {
  /** @param {Data} data */
  constructor(data) {
    const { pace } = data.sides[0].header;
    this.realTime = pace !== 'turns' && pace.ticks_per_second > 0;
    this.rate = (pace !== 'turns' && pace.ticks_per_second) || TURN_RATE;
    this.first = data.first;
    this.last = data.last;
    this.opensAt = data.opens_at;
    this.findings = data.findings;
    this.sides = data.sides.map((side) => new Side(side, Math.ceil(this.rate / 5)));
    this.pictured = this.sides.some((side) => side.film.track.ticks.length > 0);
    /** @type {Track<Differences>} */
    this.diffs = new Track(data.diffs, readJson);
    const found = data.findings.flatMap((finding) => finding.tick ?? []);
    this.findingTicks = Uint32Array.from(found).sort();
    this.marks = [this.findingTicks, ...this.sides.flatMap((side) => [side.deaths, side.commands.ticks])];
  }

  /**
   * Where a step leads: to the next picture, or else to the next tick.
   * @param {number} tick
   * @param {1 | -1} way
   */
  step(tick, way) {
    const played = this.sides.filter((side) => !side.absence(tick + way));
    return nearest(played.map((side) => side.film.track.ticks), tick, way) ?? tick + way;
  }

  /**
   * @param {number} tick
   * @param {1 | -1} way
   */
  nextMark(tick, way) {
    return nearest(this.marks, tick, way) ?? tick;
  }

  /**
   * How the two sides differ at the last tick, up to this one, with both their states.
   * @param {number} tick
   */
  diffAt(tick) {
    const index = this.diffs.indexAt(tick);
    const differences = this.diffs.get(index);
    return differences && { tick: this.diffs.ticks[index], ...differences };
  }

  /**
   * The paths that are wrong at `tick` with all that they lie in, and the culprits of other ticks.
   * @param {number} side
   * @param {number} tick
   * @param {(Scene | undefined)[]} scenes
   */
  suspects(side, tick, scenes = []) {
    const [now, other] = [/** @type {string[]} */ ([]), /** @type {string[]} */ ([])];
    for (const finding of this.findings.filter((it) => (it.side ?? side) === side)) {
      const paths = finding.differences.listed.map(([path]) => path);
      if (tick === finding.tick || tick === finding.differences_tick) now.push(...paths);
      (tick === finding.tick ? now : other).push(...finding.culprits);
    }
    const diff = this.diffAt(tick);
    if (diff?.tick === tick) now.push(...diff.listed.map(([path]) => path));
    const wrong = new Set(now.flatMap(pathPrefixes));
    // A diff lists only so many fields, and is kept for fewer ticks than the pictures are.
    const [own, twin] = [scenes[side], scenes[1 - side]];
    for (const [row, shape] of own && own.tick === twin?.tick ? own.rows : []) {
      const counterpart = twin?.rows.get(row);
      if (!counterpart || looksDifferent(shape, counterpart)) wrong.add(row);
    }
    return { wrong, watched: new Set(other) };
  }

  /**
   * Such as `1:05.25`, for a game that runs by the clock.
   * @param {number} tick
   */
  clock(tick, decimals = 2) {
    const seconds = Math.floor((tick / this.rate) * 10 ** decimals) / 10 ** decimals;
    return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, '0')}`;
  }
}

/**
 * The nearest tick of any list that lies this way of `tick`.
 * @param {Uint32Array[]} lists
 * @param {number} tick
 * @param {1 | -1} way
 */
function nearest(lists, tick, way) {
  const found = lists.flatMap((ticks) => ticks[way > 0 ? lastAtMost(ticks, tick) + 1 : lastAtMost(ticks, tick - 1)] ?? []);
  return found.length ? way * Math.min(...found.map((it) => way * it)) : undefined;
}
