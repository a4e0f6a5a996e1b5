// Reads what `track.rs` writes: entries for some ticks, in chunks that are opened on demand.
import { showFailure } from './dom.js';

/**
 * @typedef {[first: number, step: number, count: number][]} Runs
 * @typedef {{ticks: Runs, chunks: [count: number, base64: string][]}} StoredTrack
 */

/** How many opened chunks a track holds on to. */
const OPEN_CHUNKS = 8;
const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** Says `change` when something that the page waits for is done, and knows how many are not. */
export const loading = Object.assign(new EventTarget(), { count: 0 });

/** @param {Promise<void>} work */
export async function whileLoading(work) {
  loading.count++;
  try {
    await work;
  } finally {
    loading.count--;
    loading.dispatchEvent(new Event('change'));
  }
}

export class Reader {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  byte() {
    if (this.at >= this.bytes.length) throw new Error('its data is cut short');
    return this.bytes[this.at++];
  }

  varint() {
    for (let number = 0, weight = 1; ; weight *= 128) {
      const byte = this.byte();
      number += (byte & 127) * weight;
      if (byte < 128) return number;
    }
  }

  bigVarint() {
    for (let number = 0n, shift = 0n; ; shift += 7n) {
      const byte = this.byte();
      number |= BigInt(byte & 127) << shift;
      if (byte < 128) return number;
    }
  }

  take(length = this.varint()) {
    return this.bytes.subarray(this.at, (this.at += length));
  }

  text() {
    return UTF8.decode(this.take());
  }
}

/** @param {Runs} runs */
export function ticksOf(runs) {
  const ticks = new Uint32Array(runs.reduce((sum, run) => sum + run[2], 0));
  let next = 0;
  for (const [first, step, count] of runs) {
    for (let nth = 0; nth < count; nth++) ticks[next++] = first + step * nth;
  }
  return ticks;
}

/**
 * The index of the last of the rising `numbers` that is at most `limit`, or -1.
 * @param {ArrayLike<number>} numbers
 * @param {number} limit
 */
export function lastAtMost(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numbers[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @param {string} base64 */
export async function inflate(base64) {
  const text = atob(base64);
  const deflated = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) deflated[at] = text.charCodeAt(at);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} base64 */
export async function inflateJson(base64) {
  return JSON.parse(UTF8.decode(await inflate(base64)));
}

/** @param {[number, string]} chunk */
async function entriesOf([count, base64]) {
  const reader = new Reader(await inflate(base64));
  const pieces = reader.varint();
  const entries = Array.from({ length: count }, () => new Uint8Array(reader.varint()));
  for (let piece = 0; piece < pieces; piece++) {
    for (const entry of entries) {
      const size = Math.ceil(entry.length / pieces);
      const start = Math.min(size * piece, entry.length);
      entry.set(reader.take(Math.min(size, entry.length - start)), start);
    }
  }
  return entries;
}

/** @param {Uint8Array[]} entries */
export function readJson(entries) {
  return entries.map((entry) => JSON.parse(UTF8.decode(entry)));
}

/** @template Entry */
export class Track {
  /** @type {Map<number, Entry[] | undefined>} By chunk, the most recently used last. */
  #open = new Map();

  /**
   * @param {StoredTrack} stored
   * @param {(entries: Uint8Array[]) => Entry[]} read
   */
  constructor(stored, read) {
    this.ticks = ticksOf(stored.ticks);
    this.chunks = stored.chunks;
    this.read = read;
    let entries = 0;
    this.starts = stored.chunks.map(([count]) => (entries += count) - count);
  }

  /**
   * The last entry that is not after `tick`, or -1.
   * @param {number} tick
   */
  indexAt(tick) {
    return lastAtMost(this.ticks, tick);
  }

  /**
   * An entry, or nothing if there is none or its chunk must be opened first.
   * @param {number} index
   */
  get(index) {
    if (index < 0 || index >= this.ticks.length) return undefined;
    const chunk = lastAtMost(this.starts, index);
    const entries = this.#use(chunk);
    // So that playing never waits.
    if (chunk + 1 < this.chunks.length) this.#use(chunk + 1);
    return entries?.[index - this.starts[chunk]];
  }

  /**
   * A chunk's entries, for one who reads them all once.
   * @param {number} chunk
   */
  async open(chunk) {
    return this.read(await entriesOf(this.chunks[chunk]));
  }

  /** @param {number} chunk */
  #use(chunk) {
    const entries = this.#open.get(chunk);
    if (!this.#open.delete(chunk)) whileLoading(this.#load(chunk)).catch(showFailure);
    this.#open.set(chunk, entries);
    if (this.#open.size > OPEN_CHUNKS) this.#open.delete([...this.#open.keys()][0]);
    return entries;
  }

  /** @param {number} chunk */
  async #load(chunk) {
    const entries = await entriesOf(this.chunks[chunk]);
    // A scrub may have moved on meanwhile.
    if (this.#open.has(chunk)) this.#open.set(chunk, this.read(entries));
  }
}
