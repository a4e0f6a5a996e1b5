// Reads what `story.rs` writes: the log's lines, of one replay or of two woven together.
import { inflateJson } from './track.js';
import { pathPrefixes } from './values.js';

/**
 * @typedef {{topic: string, whole: boolean, blocks: string[]}} StoredTopic
 *
 * @typedef {object} Line
 * @property {number} tick
 * @property {number} nth Its place within the tick.
 * @property {string} topic
 * @property {string} text
 * @property {string[]} by
 * @property {string[]} on
 * @property {number | null} side The replay that has it, or none if every one does.
 */

/**
 * @param {Line} a
 * @param {Line} b
 */
const inOrder = (a, b) => a.tick - b.tick || a.nth - b.nth;

/**
 * @param {StoredTopic[]} topics
 * @returns {Promise<Line[]>}
 */
export async function readLines(topics) {
  const blocks = topics.flatMap(({ topic, blocks: stored }) => stored.map(async (block) => {
    /** @type {[number, number, string, string[], string[]][]} */
    const lines = await inflateJson(block);
    return lines.map(([tick, nth, text, by, on]) => ({ tick, nth, topic, text, by, on, side: null }));
  }));
  return (await Promise.all(blocks)).flat().sort(inOrder);
}

/**
 * One log of all the replays, in which a line that both have is there once.
 * @param {Line[][]} logs
 */
export function weave([left, right]) {
  if (!right) return left;
  const keyOf = (/** @type {Line} */ line) => `${line.tick} ${line.topic} ${line.text} ${line.by} ${line.on}`;
  /** @type {Line[]} */
  const lines = left.map((line) => ({ ...line, side: 0 }));
  /** @type {Map<string, Line[]>} */
  const unmatched = new Map();
  for (const line of lines) unmatched.get(keyOf(line))?.push(line) ?? unmatched.set(keyOf(line), [line]);
  for (const line of right) {
    const twin = unmatched.get(keyOf(line))?.shift();
    if (twin) twin.side = null;
    else lines.push({ ...line, side: 1 });
  }
  return lines.sort(inOrder);
}

/**
 * Tells whether any of some rows is `row`, lies in it as a unit does in its squad, or holds it.
 * @param {string} row
 */
export function concerning(row) {
  const outer = new Set(pathPrefixes(row));
  const isInner = (/** @type {string} */ other) => other.startsWith(row) && '.['.includes(other[row.length]);
  return (/** @type {string[]} */ rows) => rows.some((other) => outer.has(other) || isInner(other));
}

/**
 * A row's last death up to `tick`, or else its next. If that names no killer, the last blow that
 * it took comes first.
 * @param {Line[]} history
 * @param {string} row
 * @param {number} tick
 */
export function fateOf(history, row, tick) {
  const deaths = history.filter((line) => line.topic === 'death' && line.on.includes(row));
  const death = deaths.findLast((line) => line.tick <= tick) ?? deaths[0];
  if (!death || death.by.length) return death ? [death] : [];
  const concerns = concerning(row);
  const blow = history.slice(0, history.indexOf(death)).findLast((line) => line.topic === 'blow' && concerns(line.on));
  return blow ? [blow, death] : [death];
}

/**
 * How many of these lines are not after `tick`.
 * @param {Line[]} lines
 * @param {number} tick
 */
export function countUpTo(lines, tick) {
  let [low, high] = [0, lines.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (lines[middle].tick <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}
