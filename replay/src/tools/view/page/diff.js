// Every place in which two states differ. The page works this out, so no list is cut short.
import { joinPath, jsonOf } from './values.js';
/** @import { Value } from './values.js' */

/**
 * @typedef {[path: string, left: string | null, right: string | null, note: string | null]} Difference
 * @typedef {{listed: Difference[], paths: Set<string>}} Diff With the paths of all that they lie in.
 */

/** How many rows show that an order differs. */
const ORDER_EXCERPT = 8;

/**
 * @param {Value} leftState
 * @param {Value} rightState
 * @returns {Diff}
 */
export function diffOf(leftState, rightState) {
  /** @type {Diff} */
  const { listed, paths } = { listed: [], paths: new Set() };
  /** @type {(left: Value | undefined, right: Value | undefined, path: string) => void} */
  const walk = (left, right, path) => {
    const before = listed.length;
    if (typeof left !== 'object' || typeof right !== 'object' || (left.variant && left.steps[0] !== right.steps[0])) {
      const [one, other] = [left, right].map((value) => (value === undefined ? null : jsonOf(value)));
      listed.push([path, one, other, null]);
    } else if (left.steps.length === right.steps.length && left.steps.every((step, at) => step === right.steps[at])) {
      left.children.forEach((child, at) => child === right.children[at] || walk(child, right.children[at], joinPath(path, left.steps[at])));
    } else {
      const sides = [left, right].map(({ steps, children }) => new Map(steps.map((step, at) => [step, children[at]])));
      const orders = [left, right].map(({ steps }, side) => steps.filter((step) => sides[1 - side].has(step)));
      const first = orders[0].findIndex((step, at) => step !== orders[1][at]);
      const [one, other] = orders.map((order) => order.slice(first, first + ORDER_EXCERPT).join(' '));
      if (first >= 0) listed.push([path, one, other, `in another order, shown from position ${first}`]);
      for (const step of new Set([...left.steps, ...right.steps])) {
        if (sides[0].get(step) !== sides[1].get(step)) walk(sides[0].get(step), sides[1].get(step), joinPath(path, step));
      }
    }
    if (listed.length > before) paths.add(path);
  };
  if (leftState !== rightState) walk(leftState, rightState, '');
  return { listed, paths };
}
