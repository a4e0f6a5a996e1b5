// The column beside the field: findings, the diff, the picked unit, and the tabs.
import { byId, linkButton, make } from './dom.js';
import { Tree } from './tree.js';
import { pathPrefixes, valueAt } from './values.js';
/** @import { Difference, Differences, Finding, Match, Side } from './match.js' */

const TABS = /** @type {const} */ (['state', 'commands', 'setup', 'file']);
/** How many ticks' commands are listed, back from the present. */
const COMMAND_TICKS = 25;
/** A longer value in a diff gets a line of its own. */
const COLUMN_CHARS = 28;

/**
 * @typedef {object} Actions
 * @property {(tick: number) => void} seek
 * @property {(path: string) => void} reveal Picks the row that a path lies in, and looks at it.
 * @property {(row: string) => void} pick
 * @property {() => void} redraw
 */

export class Panel {
  /** @type {typeof TABS[number]} */
  #tab = 'state';
  #trees;

  /**
   * @param {Match} match
   * @param {Actions} page
   */
  constructor(match, page) {
    this.match = match;
    this.page = page;
    this.#trees = { picked: new Tree(page.redraw), state: new Tree(page.redraw), setup: new Tree(page.redraw) };
    for (const tab of TABS) {
      byId(`tab-${tab}`).addEventListener('click', () => {
        this.#tab = tab;
        page.redraw();
      });
    }
    const news = match.findings.filter((finding) => finding.verdict !== 'in-sync');
    fill('findings', news.map((finding) => this.#finding(finding)));
  }

  /**
   * @param {number} tick
   * @param {string} picked
   * @param {string} label The picked row's.
   */
  show(tick, picked, label) {
    fill('diff', this.#diff(tick));
    fill('picked', picked ? this.#picked(tick, picked, label) : []);
    for (const tab of TABS) byId(`tab-${tab}`).setAttribute('aria-selected', String(tab === this.#tab));
    fill('tab', [this.#columns((side, index) => {
      if (this.#tab === 'state') return this.#fields(this.#trees.state, index, tick, '');
      if (this.#tab === 'commands') return this.#commands(side, tick);
      if (this.#tab === 'file') return [fileTable(side)];
      const setup = side.valueOf(side.setup, 0);
      return setup ? [this.#trees.setup.render(setup.value, '', new Set())] : [];
    })]);
  }

  /** @param {(side: Side, index: number) => Node[]} content */
  #columns(content) {
    const { sides } = this.match;
    const heading = (/** @type {Side} */ side) => (sides.length > 1 ? [make('b', '', side.name)] : []);
    return make('div', 'columns', ...sides.map((side, index) => make('div', '', ...heading(side), ...content(side, index))));
  }

  /** @param {number} tick */
  #tickLink(tick) {
    return linkButton(`tick ${tick}`, () => this.page.seek(tick));
  }

  /** @param {Finding} finding */
  #finding(finding) {
    const { sides } = this.match;
    const about = sides.length > 1 && finding.side !== null ? ` in ${sides[finding.side].name}` : '';
    const when = finding.tick === null ? [] : [this.#tickLink(finding.tick)];
    const article = make('article', '', make('h2', '', make('span', 'stale', `◆ ${finding.verdict}${about}`), ...when));
    // Of a pair, the files' own findings mostly repeat the first.
    const repeats = about && finding !== this.match.findings[0];
    const body = repeats ? article.appendChild(make('details', '')) : article;
    body.append(make(repeats ? 'summary' : 'p', '', finding.summary + (finding.stage ? `, after stage ${finding.stage}` : '')));
    if (finding.culprits.length) {
      body.append(make('p', '', ...finding.culprits.flatMap((row) => [linkButton(row, () => this.page.reveal(row)), ' '])));
    }
    const notes = finding.notes.map((note) => make('p', 'quiet', note));
    // Short evidence leads, and long evidence must not push the notes out of sight.
    const isShort = finding.differences.count <= 4 && !finding.differences.listed.some(isWide);
    if (!isShort) body.append(...notes);
    if (finding.differences_tick !== null) body.append(make('p', '', 'At ', this.#tickLink(finding.differences_tick), ':'));
    if (finding.differences.count) body.append(this.#table(finding.differences, finding.columns ?? []));
    if (isShort) body.append(...notes);
    return article;
  }

  /**
   * @param {Differences} differences
   * @param {string[]} columns
   */
  #table({ listed, count }, columns) {
    const names = columns.map((name, index) => (/^(left|right)$/.test(name) && this.match.sides[index]?.name) || name);
    const table = make('table', '', make('tr', '', ...['field', ...names].map((name) => make('th', '', name))));
    const remark = (/** @type {string} */ text) =>
      table.append(make('tr', '', Object.assign(make('th', '', text), { colSpan: 3 })));
    for (const difference of listed) {
      const [path, left, right, note] = difference;
      const link = linkButton(path || '(the whole)', () => this.page.reveal(path));
      const values = [left ?? '(absent)', right ?? '(absent)'];
      const lines = values.map((value, side) => make('div', 'stacked', make('span', 'quiet', `${names[side]}: `), value));
      const cells = isWide(difference)
        ? [Object.assign(make('td', '', link, ...lines), { colSpan: 3 })]
        : [link, ...values].map((cell) => make('td', '', cell));
      table.append(make('tr', '', ...cells));
      if (note) remark(note);
    }
    if (count > listed.length) remark(`and ${count - listed.length} more`);
    return table;
  }

  /** @param {number} tick */
  #diff(tick) {
    const diff = this.match.diffAt(tick);
    const [lead] = this.match.findings;
    if (!diff) return [];
    // The finding above has these already, or has later ones for want of this tick's.
    const listedAbove = diff.tick === (lead.differences_tick ?? lead.tick) && diff.tick === tick
      && JSON.stringify(diff.listed) === JSON.stringify(lead.differences.listed);
    if (listedAbove || (diff.tick < tick && !diff.count && tick >= (lead.tick ?? Infinity))) return [];
    const title = diff.count ? `${diff.count} ${diff.count === 1 ? 'field differs' : 'fields differ'}` : 'The states agree';
    const heading = make('h2', '', make('span', '', title), this.#tickLink(diff.tick));
    return diff.count ? [heading, this.#table(diff, ['left', 'right'])] : [heading];
  }

  /**
   * @param {number} tick
   * @param {string} row
   * @param {string} label
   */
  #picked(tick, row, label) {
    const title = make('span', '', label, ' ', make('span', 'quiet', row));
    const heading = make('h2', '', title, linkButton('close', () => this.page.pick('')));
    return [heading, this.#columns((_, index) => this.#fields(this.#trees.picked, index, tick, row))];
  }

  /**
   * A part of the latest state, under a line that says which tick that is.
   * @param {Tree} tree
   * @param {number} index
   * @param {number} tick
   * @param {string} path
   */
  #fields(tree, index, tick, path) {
    const side = this.match.sides[index];
    const state = side.valueOf(side.states, tick);
    const absence = this.match.pictured && state ? '' : side.absence(tick);
    const notices = [absence, this.match.pictured ? '' : side.stored.drawing_fault]
      .flatMap((notice) => (notice ? [make('p', 'stale', notice)] : []));
    if (!state) return notices;
    const source = state.tick === tick
      ? make('p', 'quiet', `Fields of tick ${tick}`)
      : make('p', 'stale', 'Fields of earlier ', this.#tickLink(state.tick));
    const value = valueAt(state.value, path);
    const marked = this.match.suspects(index, state.tick).wrong;
    return [...notices, source, value === undefined ? make('p', 'quiet', 'It is not in this state.') : tree.render(value, path, marked)];
  }

  /**
   * @param {Side} side
   * @param {number} tick
   */
  #commands({ commands }, tick) {
    const newest = commands.indexAt(tick);
    const elements = newest < 0 ? [make('p', 'quiet', 'No commands so far.')] : [];
    for (let index = newest; index >= 0 && index > newest - COMMAND_TICKS; index--) {
      const [listed, more, refused] = commands.get(index) ?? [[], 0, 0];
      const at = commands.ticks[index];
      elements.push(make('p', '', this.#tickLink(at), make('span', 'quiet', refused ? ` ${refused} refused` : '')));
      for (const line of more ? [...listed, `and ${more} more`] : listed) {
        elements.push(make('div', at === tick ? 'command now' : 'command', line));
      }
    }
    return elements;
  }
}

/** @param {Difference} difference */
function isWide([, left, right]) {
  return [left, right].some((value) => value && value.length > COLUMN_CHARS);
}

/** @param {Side} side */
function fileTable({ stored: { name, header, last_tick }, film, states }) {
  const rows = [
    ['file', name],
    ['game', `${header.game}, rules version ${header.rules_version}`],
    ['ticks', `${header.start_tick} to ${last_tick}`],
    ['recorded', `on ${header.build.target} with reenact ${header.build.version}`],
    ['kept', `${film.track.ticks.length} pictures, ${states.ticks.length} states`],
    ...Object.entries(header.labels),
  ];
  return make('table', '', ...rows.map(([key, value]) => make('tr', '', make('th', '', key), make('td', '', value))));
}

/**
 * Gives a section new contents, unless they are the same: that would lose a selection or the focus.
 * @param {string} id
 * @param {HTMLElement[]} elements
 */
function fill(id, elements) {
  const section = byId(id);
  section.hidden = !elements.length;
  const same = elements.length === section.children.length
    && elements.every((element, index) => element.isEqualNode(section.children[index]));
  if (!same) section.replaceChildren(...elements);
}

/**
 * The innermost row that a path lies in, such as `units[17]` for `units[17].health`.
 * @param {string} path
 * @param {(row: string) => boolean} isDrawn
 */
export function rowOf(path, isDrawn) {
  const prefixes = pathPrefixes(path);
  return prefixes.findLast(isDrawn) ?? prefixes.find((prefix) => prefix.endsWith(']')) ?? prefixes[0];
}
