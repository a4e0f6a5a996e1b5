// A value as a tree that unfolds on demand, and stays unfolded from tick to tick.
import { linkButton, make } from './dom.js';
import { brief, joinPath, stepName } from './values.js';
/** @import { Value } from './values.js' */

/** How many children a branch shows at first, and how many more for each click. */
const PAGE_ROWS = 100;

/** @param {Value} value */
function isTable(value) {
  return typeof value !== 'string' && value.list && typeof value.children[0] === 'object';
}

export class Tree {
  /** @type {Map<string, boolean>} What the reader has folded or unfolded, by path. */
  #unfolded = new Map();
  /** @type {Map<string, number>} */
  #lengths = new Map();

  /**
   * @param {() => void} changed
   * @param {(path: string) => void} [plot] Makes numbers links.
   */
  constructor(changed, plot) {
    this.plot = plot;
    this.changed = changed;
  }

  /**
   * @param {Value} value
   * @param {string} path Where the value is in the state.
   * @param {Set<string>} marked Paths to point out, which start unfolded.
   */
  render(value, path, marked) {
    if (typeof value === 'string') return make('div', 'tree', value);
    // A whole state starts with its first table unfolded, which is usually the units.
    const table = path || marked.size ? undefined : value.steps[value.children.findIndex(isTable)];
    if (table && !this.#unfolded.size) this.#unfolded.set(stepName(table), true);
    return make('div', 'tree', ...this.#children(value, path, marked));
  }

  /**
   * @param {Exclude<Value, string>} value
   * @param {string} path
   * @param {Set<string>} marked
   * @returns {HTMLElement[]}
   */
  #children({ steps, children }, path, marked) {
    const length = this.#lengths.get(path) ?? PAGE_ROWS;
    let rows = steps.map((step, index) => ({ step, value: children[index], path: joinPath(path, step) }));
    // In a long list, what is marked comes first rather than pages down.
    const flagged = rows.length > 20 ? rows.filter((row) => marked.has(row.path)) : [];
    if (flagged.length) rows = [...flagged, ...rows.filter((row) => !marked.has(row.path))];
    const elements = rows.slice(0, length).map((row) => this.#node(row, marked, flagged.length > 3));
    if (rows.length <= length) return elements;
    const more = linkButton(`${rows.length - length} more…`, () => {
      this.#lengths.set(path, length * 2);
      this.changed();
    }, `more ${path}`);
    return [...elements, make('div', 'leaf', more)];
  }

  /**
   * @param {{step: string, value: Value, path: string}} row
   * @param {Set<string>} marked
   * @param {boolean} crowded Whether too many of its siblings are marked to unfold them all.
   */
  #node({ step, value, path }, marked, crowded) {
    const [key, flag] = [make('span', 'key', stepName(step)), marked.has(path) ? 'marked' : ''];
    const { plot } = this;
    if (plot && typeof value === 'string' && /^-?\d/.test(value)) {
      return make('div', `leaf ${flag}`, key, Object.assign(linkButton(value, () => plot(path), path), { title: 'Plot it over time' }));
    }
    if (typeof value === 'string' || !value.children.length) return make('div', `leaf ${flag}`, key, brief(value));
    const rows = `${value.children.length} ${value.children.length === 1 ? 'row' : 'rows'}`;
    const summary = make('summary', flag, key, make('span', 'quiet', isTable(value) ? rows : brief(value)));
    summary.dataset.key = path;
    const details = make('details', '', summary);
    const unfold = () => details.append(make('div', '', ...this.#children(value, path, marked)));
    details.open = this.#unfolded.get(path) ?? (marked.has(path) && !crowded);
    if (details.open) unfold();
    summary.addEventListener('click', () => {
      this.#unfolded.set(path, !details.open);
      if (details.children.length === 1) unfold();
    });
    return details;
  }
}
