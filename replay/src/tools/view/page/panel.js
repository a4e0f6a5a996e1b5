// The column beside the field: findings, the diff, the picked unit, and the tabs.
import { byId, fill, linkButton, make, setText } from './dom.js';
import { Evidence } from './evidence.js';
import { LogList, wordsOf } from './log.js';
import { Panes } from './panes.js';
import { countUpTo, fateOf } from './story.js';
import { Tree } from './tree.js';
import { pathPrefixes, valueAt } from './values.js';
/** @import { Match, Side } from './match.js' */

const TABS = /** @type {const} */ (['log', 'history', 'state', 'commands', 'setup', 'file']);
/** How many ticks' commands are listed at first, back from the present. */
const COMMAND_TICKS = 25;

/**
 * @typedef {object} Actions
 * @property {(tick: number) => void} seek
 * @property {(path: string) => void} reveal Picks the row that a path lies in, and looks at it.
 * @property {(tick: number, row: string) => void} visit Does both.
 * @property {(tick: number) => void} compare Goes to a tick, and opens its differences.
 * @property {(path: string) => void} plot
 * @property {() => void} redraw
 */

export class Panel {
  /** @type {typeof TABS[number]} */
  #tab = 'log';
  #commandTicks = COMMAND_TICKS;
  #trees;
  #logs;

  /**
   * @param {Match} match
   * @param {Actions} page
   */
  constructor(match, page) {
    this.match = match;
    this.page = page;
    this.panes = new Panes(page.redraw);
    this.evidence = new Evidence(match, page);
    this.#trees = { picked: new Tree(page.redraw, page.plot), state: new Tree(page.redraw, page.plot), setup: new Tree(page.redraw) };
    this.#logs = { log: new LogList(match, page), history: new LogList(match, page) };
    byId('log').append(this.#logs.log.element);
    byId('history').append(this.#logs.history.element);
    for (const tab of TABS) byId(`tab-${tab}`).addEventListener('click', () => this.#open(tab));
    byId('findings-body').append(...this.evidence.articles);
    if (!match.pictured) this.#tab = 'state';
  }

  /** @param {typeof TABS[number]} tab */
  #open(tab) {
    this.#tab = tab;
    this.panes.raise('inspector');
  }

  /** Makes room for a row that has just been picked. */
  introduce() {
    if (this.#tab === 'log' && !byId('log').contains(document.activeElement)) this.#tab = 'history';
    if (!byId('side').contains(document.activeElement)) this.panes.raise('inspector');
    this.panes.raise('picked');
  }

  /**
   * @param {number} tick
   * @param {string} picked
   */
  search(tick, picked) {
    const tab = this.#tab === 'history' ? 'history' : 'log';
    this.#open(tab);
    this.show(tick, picked, '');
    this.#logs[tab].search.focus();
  }

  /**
   * @param {number} tick
   * @param {string} picked
   * @param {string} label The picked row's, if it is drawn.
   */
  show(tick, picked, label) {
    const { panes, evidence } = this;
    const diff = evidence.diff(tick);
    panes.arrange({
      findings: evidence.news.length ? 'full' : 'hidden',
      diff: diff?.body ? 'full' : this.match.sides.length > 1 ? 'bar' : 'hidden',
      picked: picked ? 'full' : 'hidden',
      inspector: 'full',
    });
    setText(byId('diff-title'), diff?.title ?? 'No two states to compare');
    fill('diff-tick', diff ? [diff.link] : []);
    fill('diff-body', (panes.isOpen('diff') && diff?.body?.()) || []);
    fill('picked-title', [make('span', '', label || this.match.labelOf(picked), ' ', make('span', 'quiet', picked))]);
    fill('picked-body', panes.isOpen('picked') ? this.#picked(tick, picked) : []);
    if (!picked && this.#tab === 'history') this.#tab = 'log';
    byId('tab-history').hidden = !picked;
    for (const tab of TABS) byId(`tab-${tab}`).setAttribute('aria-selected', String(tab === this.#tab));
    const open = panes.isOpen('inspector') ? this.#tab : undefined;
    byId('tab').hidden = open === 'log' || open === 'history';
    fill('tab', open && !byId('tab').hidden ? [this.#columns((side, index) => this.#content(side, index, tick))] : []);
    for (const tab of /** @type {const} */ (['log', 'history'])) {
      byId(tab).hidden = open !== tab;
      if (open === tab) this.#logs[tab].show(tick, tab === 'log' ? '' : picked);
      else this.#logs[tab].lose();
    }
  }

  /**
   * @param {Side} side
   * @param {number} index
   * @param {number} tick
   */
  #content(side, index, tick) {
    if (this.#tab === 'state') return this.#fields(this.#trees.state, index, tick, '');
    if (this.#tab === 'commands') return this.#commands(side, tick);
    return [this.#tab === 'file' ? fileTable(side) : this.#trees.setup.render(side.setup, '', new Set())];
  }

  /** @param {(side: Side, index: number) => Node[]} content */
  #columns(content) {
    const { sides } = this.match;
    const heading = (/** @type {number} */ index) => (sides.length > 1 ? [make('b', `side-${index}`, sides[index].name)] : []);
    return make('div', 'columns', ...sides.map((side, index) => make('div', '', ...heading(index), ...content(side, index))));
  }

  /**
   * @param {number} tick
   * @param {string} row
   */
  #picked(tick, row) {
    const { match, page } = this;
    const history = match.historyOf(row);
    const lines = match.sides.flatMap((_, side) => fateOf(history.filter((line) => (line.side ?? side) === side), row, tick));
    const fate = [...new Set(lines)].map((line) => {
      const when = this.evidence.tickLink(line.tick);
      return make('p', 'fate', line.tick > tick ? 'Later, at ' : 'At ', when, ': ', wordsOf(line, match, page));
    });
    return [...fate, this.#columns((_, index) => this.#fields(this.#trees.picked, index, tick, row))];
  }

  /**
   * A part of the latest state, under a line that says which tick that is if it is not the present.
   * @param {Tree} tree
   * @param {number} index
   * @param {number} tick
   * @param {string} path
   */
  #fields(tree, index, tick, path) {
    const side = this.match.sides[index];
    const state = side.stateAt(tick);
    const absence = this.match.pictured && state ? '' : side.absence(tick);
    const notices = [absence, this.match.pictured ? '' : side.stored.drawing_fault]
      .flatMap((notice) => (notice ? [make('p', 'stale', notice)] : []));
    if (!state) return notices;
    if (state.tick !== tick) notices.push(make('p', 'stale', 'Fields of earlier ', this.evidence.tickLink(state.tick, 'tick')));
    const value = valueAt(state.value, path);
    const marked = this.match.suspects(index, state.tick).wrong;
    return [...notices, value === undefined ? make('p', 'quiet', 'It is not in this state.') : tree.render(value, path, marked)];
  }

  /**
   * Newest first, each in the game's words and as it was recorded.
   * @param {Side} side
   * @param {number} tick
   */
  #commands({ commands, lines }, tick) {
    const newest = commands.indexAt(tick);
    const oldest = Math.max(0, newest + 1 - this.#commandTicks);
    const elements = newest < 0 ? [make('p', 'quiet', 'No commands so far.')] : [];
    for (let index = newest; index >= oldest; index--) {
      const [listed, more, refused] = commands.get(index) ?? [[], 0, 0];
      const at = commands.ticks[index];
      const told = lines.slice(countUpTo(lines, at - 1), countUpTo(lines, at));
      const [asked, refusals] = ['command', 'refusal'].map((topic) => told.filter((line) => line.topic === topic));
      elements.push(make('p', '', this.evidence.tickLink(at), make('span', 'quiet', refused ? ` ${refused} refused` : '')));
      listed.forEach((json, nth) => {
        const words = asked[nth] && asked[nth].text !== json ? [wordsOf(asked[nth], this.match, this.page)] : [];
        elements.push(make('div', at === tick ? 'order now' : 'order', ...words, make('div', words.length ? 'code quiet' : 'code', json)));
      });
      elements.push(...refusals.map((line) => make('div', 'order refusal', wordsOf(line, this.match, this.page))));
      if (more) elements.push(make('p', 'stale', `${more} more are not in this page. Keep them with --from and --to.`));
    }
    if (!oldest) return elements;
    // A track holds only so many chunks open.
    const isLong = this.#commandTicks >= 8 * COMMAND_TICKS;
    const earlier = linkButton(`and ${oldest} earlier ${oldest === 1 ? 'tick' : 'ticks'} with commands`, () => {
      if (isLong) this.page.seek(commands.ticks[oldest - 1]);
      else this.#commandTicks *= 2;
    }, 'more');
    return [...elements, make('p', '', earlier)];
  }
}

/** @param {Side} side */
function fileTable({ stored: { name, header, last_tick, result, rollbacks }, film, states }) {
  const rows = [
    ['file', name],
    ['game', `${header.game}, rules version ${header.rules_version}`],
    ['ticks', `${header.start_tick} to ${last_tick}`],
    ['result', result.words],
    ['outcome', result.outcome ?? ''],
    ['rollbacks', rollbacks.count ? `${rollbacks.count}, of up to ${rollbacks.deepest} ticks` : ''],
    ['recorded', `on ${header.build.target} with reenact ${header.build.version}`],
    ['kept', `${film.track.ticks.length} pictures, ${states.ticks.length} states`],
  ].filter(([, value]) => value).concat(Object.entries(header.labels));
  return make('table', '', ...rows.map(([key, value]) => make('tr', '', make('th', '', key), make('td', '', value))));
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
