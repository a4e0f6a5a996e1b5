// Reads postcard bytes by their shape, as docs/format.md describes, into a tree for showing.
import { Reader } from './track.js';

/**
 * @typedef {{index: number, name: string, payload: number}} Variant
 * @typedef {string | {option: number} | {list: number} | {tuple: number[]} | {map: number[]}
 *   | {struct: [string, number][]} | {enum: Variant[]}
 *   | {one_of: number[]} | {loose_struct: [string, number][]} | {loose_tuple: number[]}
 *   | {hash_set: number} | {hash_map: number[]} | {flattened: number[]}
 * } ShapeNode
 *
 * A leaf is its JSON. A branch's steps are what its children add to a path: `.health` or `[17]`.
 * @typedef {string | {steps: string[], children: Value[], list: boolean, variant?: boolean}} Value
 */

const BRIEF_CHARS = 90;
const VARINTS = new Set(['u16', 'u32', 'u64', 'u128', 'i16', 'i32', 'i64', 'i128']);

/**
 * @param {ShapeNode[][]} shapes
 * @param {Uint8Array} entry The index of its shape, and then its bytes.
 */
export function readValue(shapes, entry) {
  const reader = new Reader(entry);
  return readNode(shapes[reader.varint()], 0, reader);
}

/**
 * Makes a reader of the number at `path` in an entry, which gives NaN if there is none. It is
 * several times faster than reading whole values.
 * @param {ShapeNode[][]} shapes
 * @param {string} path
 */
export function numberAt(shapes, path) {
  const wanted = (/** @type {string} */ name) => path.includes(name);
  return (/** @type {Uint8Array} */ entry) => {
    const reader = new Reader(entry);
    const value = valueAt(readNode(shapes[reader.varint()], 0, reader, wanted), path);
    return typeof value === 'string' ? Number(value) : NaN;
  };
}

/**
 * Passes over a value.
 * @param {ShapeNode[]} shape
 * @param {number} id
 * @param {Reader} reader
 */
function skipNode(shape, id, reader) {
  const node = shape[id];
  if (typeof node === 'string') {
    if (VARINTS.has(node)) reader.varint();
    else if (node === 'bool' || node === 'u8') reader.byte();
    else readLeaf(node, reader);
  } else if ('struct' in node) {
    for (const [, child] of node.struct) skipNode(shape, child, reader);
  } else if ('option' in node) {
    if (reader.byte()) skipNode(shape, node.option, reader);
  } else if ('list' in node) {
    for (let left = reader.varint(); left > 0; left--) skipNode(shape, node.list, reader);
  } else if ('enum' in node) {
    skipNode(shape, variantOf(node.enum, reader).payload, reader);
  } else {
    readNode(shape, id, reader);
  }
}

/**
 * @param {Variant[]} variants
 * @param {Reader} reader
 */
function variantOf(variants, reader) {
  const index = reader.varint();
  const variant = variants.find((known) => known.index === index);
  if (!variant) throw new Error('a value does not fit its shape');
  return variant;
}

/**
 * @param {ShapeNode[]} shape
 * @param {number} id
 * @param {Reader} reader
 * @param {(name: string) => boolean} [wanted] Other fields are left out, but for what names a row.
 * @returns {Value}
 */
function readNode(shape, id, reader, wanted) {
  const node = shape[id];
  const read = (/** @type {number} */ child) => readNode(shape, child, reader, wanted);
  const readWhole = (/** @type {number} */ child) => readNode(shape, child, reader);
  if (typeof node === 'string') return readLeaf(node, reader);
  if ('option' in node) return reader.byte() ? read(node.option) : 'null';
  if ('tuple' in node) return listOf(node.tuple.map(read));
  if ('one_of' in node) return read(node.one_of[reader.varint()]);
  if ('loose_tuple' in node) return listOf(readMarked(reader, node.loose_tuple, read));
  if ('list' in node || 'hash_set' in node) {
    const item = 'list' in node ? node.list : node.hash_set;
    const items = Array.from({ length: reader.varint() }, () => ('list' in node ? read(item) : readWhole(item)));
    return listOf('list' in node ? items : items.sort(byValue));
  }
  if ('struct' in node && wanted) {
    /** @type {Value} */
    const some = { steps: [], children: [], list: false };
    for (const [name, child] of node.struct) {
      if (name === 'id' || wanted(name)) {
        some.steps.push(`.${name}`);
        some.children.push(name === 'id' ? readWhole(child) : read(child));
      } else {
        skipNode(shape, child, reader);
      }
    }
    return some;
  }
  if ('struct' in node || 'loose_struct' in node) {
    const readField = (/** @type {[string, number]} */ [name, child]) => ({ name, value: readWhole(child) });
    const fields = 'struct' in node ? node.struct.map(readField) : readMarked(reader, node.loose_struct, readField);
    return { steps: fields.map(({ name }) => `.${name}`), children: fields.map(({ value }) => value), list: false };
  }
  if (!('enum' in node)) {
    const parts = 'map' in node ? node.map : 'hash_map' in node ? node.hash_map : node.flattened;
    const entries = Array.from({ length: reader.varint() }, () => [readWhole(parts[0]), read(parts[1])]);
    if (!('map' in node)) entries.sort(([a], [b]) => byValue(a, b));
    const keys = entries.map(([key]) => jsonOf(key));
    const areNames = 'flattened' in node && keys.every((key) => key.startsWith('"'));
    const steps = keys.map((key) => (areNames ? `.${JSON.parse(key)}` : `[${key}]`));
    return { steps, children: entries.map(([, value]) => value), list: false };
  }
  const variant = variantOf(node.enum, reader);
  if (shape[variant.payload] === 'unit') return JSON.stringify(variant.name);
  return { steps: [`.${variant.name}`], children: [read(variant.payload)], list: false, variant: true };
}

/**
 * Reads the parts that a value has, each of which follows its position plus one.
 * @template Part, Read
 * @param {Reader} reader
 * @param {Part[]} parts
 * @param {(part: Part) => Read} read
 */
function readMarked(reader, parts, read) {
  const found = [];
  for (let mark = reader.varint(); mark > 0; mark = reader.varint()) found.push(read(parts[mark - 1]));
  return found;
}

/**
 * Puts what has no order of its own in one that is easy to search: numbers by size, the rest as text.
 * @param {Value} a
 * @param {Value} b
 */
function byValue(a, b) {
  const [left, right] = [jsonOf(a), jsonOf(b)];
  return Number(left) - Number(right) || Number(left > right) - Number(left < right);
}

/**
 * @param {string} type
 * @param {Reader} reader
 * @returns {Value}
 */
function readLeaf(type, reader) {
  const view = (/** @type {number} */ length) => new DataView(reader.take(length).slice().buffer);
  switch (type) {
    case 'unit': return 'null';
    case 'bool': return String(reader.byte() !== 0);
    case 'u8': return String(reader.byte());
    case 'i8': return String((reader.byte() << 24) >> 24);
    case 'u16': case 'u32': return String(reader.varint());
    case 'u64': case 'u128': return String(reader.bigVarint());
    case 'i16': case 'i32': case 'i64': case 'i128': {
      const zigzag = reader.bigVarint();
      return String((zigzag >> 1n) ^ -(zigzag & 1n));
    }
    case 'f32': return floatText(view(4).getFloat32(0, true), Math.fround);
    case 'f64': return floatText(view(8).getFloat64(0, true), Number);
    case 'char': case 'text': return JSON.stringify(reader.text());
    case 'bytes': return listOf(Array.from(reader.take(), String));
    default: throw new Error('a value does not fit its shape');
  }
}

/**
 * The fewest digits that tell a float from its neighbours.
 * @param {number} float
 * @param {(number: number) => number} round
 */
function floatText(float, round) {
  if (Object.is(float, -0)) return '-0';
  for (let digits = 1; digits < 17; digits++) {
    const short = Number(float.toPrecision(digits));
    if (round(short) === float) return String(short);
  }
  return String(float);
}

/**
 * Rows go by their `id` where each has its own, as they do in a diff.
 * @param {Value[]} children
 * @returns {Value}
 */
function listOf(children) {
  const ids = children.map((row) => childOf(row, '.id')).filter((id) => id !== undefined).map(jsonOf);
  const keyed = new Set(ids).size === children.length;
  return { steps: children.map((_, index) => `[${keyed ? ids[index] : index}]`), children, list: true };
}

/**
 * @param {Value} value
 * @param {string} step
 * @returns {Value | undefined}
 */
function childOf(value, step) {
  return typeof value === 'string' ? undefined : value.children[value.steps.indexOf(step)];
}

/**
 * @param {Value} value
 * @returns {string}
 */
export function jsonOf(value) {
  if (typeof value === 'string') return value;
  const parts = value.children.map(jsonOf);
  if (value.list) return `[${parts}]`;
  return `{${parts.map((part, index) => `${JSON.stringify(stepName(value.steps[index]))}:${part}`)}}`;
}

/** @param {string} step */
export function stepName(step) {
  return step.startsWith('.') ? step.slice(1) : step;
}

/**
 * @param {string} path
 * @param {string} step
 */
export function joinPath(path, step) {
  return path ? path + step : stepName(step);
}

/**
 * A path and all that it lies in, such as `units`, `units[17]` and `units[17].health`.
 * @param {string} path
 */
export function pathPrefixes(path) {
  return [...path.matchAll(/[.[]|$/g)].map((end) => path.slice(0, end.index));
}

/**
 * The part of `value` at a path such as `units[17].health`.
 * @param {Value} value
 * @param {string} path
 * @returns {Value | undefined}
 */
export function valueAt(value, path, walked = '') {
  if (walked === path) return value;
  if (typeof value === 'string') return undefined;
  const prefixes = new Set(pathPrefixes(path));
  const index = value.steps.findIndex((step) => prefixes.has(joinPath(walked, step)));
  return index < 0 ? undefined : valueAt(value.children[index], path, joinPath(walked, value.steps[index]));
}

/**
 * The start of a value, on one line.
 * @param {Value} value
 * @returns {string}
 */
export function brief(value, room = BRIEF_CHARS) {
  if (typeof value === 'string') return value;
  let text = '';
  for (const [index, child] of value.children.entries()) {
    if (index > 0) text += ', ';
    if (text.length > room) {
      text += '…';
      break;
    }
    text += (value.list ? '' : `${stepName(value.steps[index])}: `) + brief(child, room - text.length);
  }
  return value.list ? `[${text}]` : `{${text}}`;
}
