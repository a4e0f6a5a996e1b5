// What the page knows of the match, and what it can say about any tick of it.
import { diffOf } from './diff.js';
import { Film, looksDifferent, readFrames } from './frames.js';
import { readStates } from './states.js';
import { concerning, readLines, weave } from './story.js';
import { Track, inflate, inflateJson, lastAtMost, readJson, ticksOf } from './track.js';
import { pathPrefixes, readValue } from './values.js';
/** @import { Diff, Difference } from './diff.js' */
/** @import { Scene } from './frames.js' */
/** @import { Line, StoredTopic } from './story.js' */
/** @import { Runs, StoredTrack } from './track.js' */
/** @import { ShapeNode, Value } from './values.js' */

/**
 * @typedef {[first: number, last: number][]} Stretches
 * @typedef {{path: string, column: number, old: string, new: string, at: string, text: string | null, callers: string[]}} Write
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
 * @property {string[]} fields
 * @property {number | null} fields_tick
 * @property {{listed: Difference[], unlisted: string | null, count: number}} differences
 * @property {number | null} differences_tick
 * @property {string[] | null} columns
 * @property {{from: number, to: number, guesses: [number, string][]} | null} rollback
 * @property {Write[]} writes
 *
 * @typedef {object} Header
 * @property {string} game
 * @property {number} rules_version
 * @property {'turns' | {ticks_per_second: number}} pace
 * @property {{version: string, target: string}} build
 * @property {Record<string, string>} labels
 * @property {number} start_tick
 *
 * @typedef {[shapes: ShapeNode[][], labels: Record<string, string>, rollbackSteps: number[] | null]} Tables
 *
 * @typedef {object} StoredSide
 * @property {string} name
 * @property {Header} header
 * @property {number} last_tick
 * @property {{words: string, outcome: string | null}} result
 * @property {Stretches} gaps
 * @property {string | null} gap_cause
 * @property {string | null} drawing_fault
 * @property {string | null} narration_fault
 * @property {Runs} deaths
 * @property {{count: number, deepest: number}} rollbacks
 * @property {string} tables
 * @property {string} setup
 * @property {StoredTopic[]} log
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
 * @property {Stretches} dense
 * @property {Stretches} unequal
 */

/** How fast a turn-based game plays, in turns a second. */
const TURN_RATE = 3;
/** Larger states are compared only while paused, as that would take longer than a frame. */
const QUICK_DIFF_BYTES = 8000;

/**
 * @param {Stretches} stretches
 * @param {number} tick
 */
export function isWithin(stretches, tick) {
  return stretches.some(([from, to]) => from <= tick && tick <= to);
}

/** One replay. */
export class Side {
  /** @type {{tick: number, value: Value} | undefined} */
  #state;
  /** @type {Value | undefined} */
  #setup;

  /**
   * @param {StoredSide} stored
   * @param {number} moment
   * @param {[Tables, Uint8Array, Line[]]} inflated
   */
  constructor(stored, moment, [[shapes, labels, rollbackSteps], setupBytes, lines]) {
    this.stored = stored;
    this.name = stored.name;
    this.shapes = shapes;
    this.labels = new Map(Object.entries(labels));
    this.setupBytes = setupBytes;
    this.lines = lines;
    const text = `Result: ${stored.result.words}.`;
    lines.push({ tick: stored.last_tick, nth: 2 ** 32, topic: 'result', text, by: [], on: [], side: null });
    lines.sort((a, b) => a.tick - b.tick);
    this.deaths = ticksOf(stored.deaths);
    /** @type {Map<number, number>} The deepest rollback from each tick that has one. */
    this.rollbacks = new Map();
    for (let at = 0, from = 0; rollbackSteps && at < rollbackSteps.length; at += 2) {
      from += rollbackSteps[at];
      this.rollbacks.set(from, Math.max(rollbackSteps[at + 1], this.rollbacks.get(from) ?? 0));
    }
    this.film = new Film(new Track(stored.frames, readFrames), moment);
    this.states = new Track(stored.states, readStates);
    /** @type {Track<[listed: string[], more: number, refused: number]>} */
    this.commands = new Track(stored.commands, readJson);
    /** The ticks that there is something to see of. */
    this.kept = (this.film.track.ticks.length ? this.film.track : this.states).ticks;
  }

  get setup() {
    return (this.#setup ??= readValue(this.shapes, this.setupBytes));
  }

  /**
   * The last state that is not after `tick`.
   * @param {number} tick
   */
  stateAt(tick) {
    const index = this.states.indexAt(tick);
    if (index >= 0 && this.#state?.tick === this.states.ticks[index]) return this.#state;
    const entry = this.states.get(index);
    return entry && (this.#state = { tick: this.states.ticks[index], value: readValue(this.shapes, entry) });
  }

  /**
   * Why this tick cannot be shown, if it is for any reason but sampling.
   * @param {number} tick
   */
  absence(tick) {
    const { header, last_tick, gaps, gap_cause } = this.stored;
    if (tick < header.start_tick) return `This recording starts at tick ${header.start_tick}.`;
    if (tick > last_tick) return `This recording's last state is that of tick ${last_tick}.`;
    return isWithin(gaps, tick) ? `Only the file's stored states are known here, since ${gap_cause}.` : '';
  }
}

export class Match {
  /** @type {Diff & {tick: number} | undefined} */
  #diff;
  #history = { row: '', lines: /** @type {Line[]} */ ([]) };

  /** @param {Data} data */
  static async open(data) {
    const inflated = data.sides.map((side) => Promise.all([inflateJson(side.tables), inflate(side.setup), readLines(side.log)]));
    for (const { differences } of data.findings) {
      if (differences.unlisted) differences.listed = differences.listed.concat(await inflateJson(differences.unlisted));
    }
    return new Match(data, await Promise.all(inflated));
  }

  /**
   * @param {Data} data
   * @param {[Tables, Uint8Array, Line[]][]} inflated
   */
  constructor(data, inflated) {
    const { pace } = data.sides[0].header;
    this.realTime = pace !== 'turns' && pace.ticks_per_second > 0;
    this.rate = (pace !== 'turns' && pace.ticks_per_second) || TURN_RATE;
    this.first = data.first;
    this.last = data.last;
    this.opensAt = data.opens_at;
    this.findings = data.findings;
    this.dense = data.dense;
    this.unequal = data.unequal;
    this.sides = data.sides.map((side, index) => new Side(side, Math.ceil(this.rate / 5), inflated[index]));
    this.lines = weave(this.sides.map((side) => side.lines));
    this.pictured = this.sides.some((side) => side.film.track.ticks.length > 0);
    const found = data.findings.flatMap((finding) => finding.tick ?? []);
    this.findingTicks = Uint32Array.from(found).sort();
    this.marks = [this.findingTicks, ...this.sides.flatMap((side) => [side.deaths, side.commands.ticks])];
  }

  /** Who won, for each file if they disagree. */
  get result() {
    return [...new Set(this.sides.map((side) => side.stored.result.words))].join(' | ');
  }

  /**
   * The last that a row was drawn with, which outlives it.
   * @param {string} row
   */
  labelOf(row) {
    return this.sides.map((side) => side.labels.get(row)).find(Boolean) ?? '';
  }

  /** @param {string} row */
  historyOf(row) {
    if (this.#history.row !== row) {
      const concerns = concerning(row);
      this.#history = { row, lines: this.lines.filter((line) => concerns(line.by) || concerns(line.on)) };
    }
    return this.#history.lines;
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
   * The last tick, up to this one, with both sides' states.
   * @param {number | undefined} tick
   */
  #sharedTick(tick) {
    while (tick !== undefined && this.sides.length > 1) {
      const until = tick;
      const [left, right] = this.sides.map(({ states }) => states.ticks[states.indexAt(until)]);
      if (left === right) return left;
      tick = left === undefined || right === undefined ? undefined : Math.min(left, right);
    }
    return undefined;
  }

  /**
   * How the two sides differ at the last tick, up to this one, with both their states.
   * @param {number} tick
   */
  diffAt(tick) {
    const shared = this.#sharedTick(tick);
    if (shared === undefined) return undefined;
    if (this.#diff?.tick !== shared) {
      const [left, right] = this.sides.map((side) => side.stateAt(shared));
      this.#diff = left && right && { tick: shared, ...diffOf(left.value, right.value) };
    }
    return this.#diff;
  }

  /**
   * The paths that are wrong at `tick` with all that they lie in, and the culprits of other ticks.
   * @param {number} side
   * @param {number} tick
   * @param {(Scene | undefined)[]} scenes
   */
  suspects(side, tick, scenes = [], isHurried = false) {
    const [now, other] = [/** @type {string[][]} */ ([]), /** @type {string[][]} */ ([])];
    for (const finding of this.findings.filter((it) => (it.side ?? side) === side)) {
      if (tick === finding.tick || tick === finding.differences_tick) now.push(finding.differences.listed.map(([path]) => path));
      (tick === finding.tick ? now : other).push(finding.culprits);
    }
    const { states } = this.sides[side];
    const compares = this.#sharedTick(tick) === tick && !(isHurried && (states.get(states.indexAt(tick))?.length ?? 0) > QUICK_DIFF_BYTES);
    const wrong = new Set([...now.flat().flatMap(pathPrefixes), ...((compares && this.diffAt(tick)?.paths) || [])]);
    // States are kept for fewer ticks than the pictures are.
    const [own, twin] = [scenes[side], scenes[1 - side]];
    for (const [row, shape] of own && own.tick === twin?.tick ? own.rows : []) {
      const counterpart = twin?.rows.get(row);
      if (!counterpart || looksDifferent(shape, counterpart)) wrong.add(row);
    }
    return { wrong, watched: new Set(other.flat()) };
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
