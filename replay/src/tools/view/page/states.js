// Reads what `states.rs` writes: states that are whole, or are edits of the one before.
import { Reader } from './track.js';

/** @param {Uint8Array[]} entries */
export function readStates(entries) {
  /** @type {Uint8Array} */
  let state = new Uint8Array();
  return entries.map((entry) => (state = entry[0] ? edited(state, entry.subarray(1)) : entry.subarray(1)));
}

/**
 * @param {Uint8Array} old
 * @param {Uint8Array} edits
 */
function edited(old, edits) {
  const [reader, fresh] = [new Reader(edits), new Uint8Array(old.length + edits.length)];
  let [from, to] = [0, 0];
  while (reader.at < edits.length) {
    for (let same = reader.varint(); same > 0; same--) fresh[to++] = old[from++];
    const code = reader.varint();
    const isInPlace = code % 2 === 0;
    if (!isInPlace) from += reader.varint();
    for (let added = code >>> 1; added > 0; added--) fresh[to++] = reader.byte() + (isInPlace ? old[from++] : 0);
  }
  return fresh.subarray(0, to);
}
