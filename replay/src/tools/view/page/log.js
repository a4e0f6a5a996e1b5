// A list of the log's lines that follows the present tick, with a search box and filters.
import { linkButton, make, setText } from './dom.js';
import { concerning, countUpTo } from './story.js';
/** @import { Match } from './match.js' */
/** @import { Actions } from './panel.js' */
/** @import { Line } from './story.js' */

/** @type {Record<string, string>} */
const TOPICS = {
  command: 'Commands', refusal: 'Refusals', target: 'Targets', blow: 'Blows', death: 'Deaths', other: 'Other', detail: 'Details',
};
/** So many lines on each side of the reader's place are in the document. */
const NEARBY_LINES = 60;
/** In pixels: this near to an end of those, more are brought in. */
const SCROLL_MARGIN = 50;

/**
 * Where `words` are in a text, other than within longer ones, or -1.
 * @param {string} text
 * @param {string} words
 */
function findWords(text, words) {
  let at = text.indexOf(words);
  while (at >= 0 && /[\p{L}\p{N}_]/u.test(text.charAt(at - 1) + text.charAt(at + words.length))) at = text.indexOf(words, at + 1);
  return at;
}

/**
 * A line's words, in which the names of its rows are links.
 * @param {Line} line
 * @param {Match} match
 * @param {Actions} page
 */
export function wordsOf(line, match, page) {
  /** @type {(string | HTMLElement)[]} */
  let parts = [line.text];
  const named = [...line.by.slice(0, 8), ...line.on.slice(0, 8)].map((row) => [row, match.labelOf(row).split(' (')[0]]);
  for (const [row, name] of named.filter(([, label]) => label)) {
    const at = parts.findIndex((part) => typeof part === 'string' && findWords(part, name) >= 0);
    if (at < 0) continue;
    const text = String(parts[at]);
    const start = findWords(text, name);
    const link = Object.assign(linkButton(name, () => page.visit(line.tick, row), row), { tabIndex: -1, title: row });
    parts = parts.toSpliced(at, 1, text.slice(0, start), link, text.slice(start + name.length));
  }
  const file = line.side === null ? [] : [make('span', `only side-${line.side}`, match.sides[line.side].name), ' '];
  return make('span', '', ...file, ...parts);
}

export class LogList {
  search = Object.assign(make('input', ''), { type: 'search', placeholder: 'Search', ariaLabel: 'Search the log' });
  #file = Object.assign(make('select', ''), { ariaLabel: 'File' });
  #count = make('span', 'quiet count');
  #list = Object.assign(make('div', 'lines'), { tabIndex: 0, role: 'listbox', ariaLabel: 'Log' });
  #hidden = new Set(['detail']);
  /** @type {Line[]} Those that pass the filters. */
  #lines = [];
  /** The index of the first that is in the document, and of the one that the reader chose. */
  #start = 0;
  #chosen = -1;
  /** @type {string | undefined} Whose lines they are, unless they must be filtered again. */
  #row;
  #tick = NaN;

  /**
   * @param {Match} match
   * @param {Actions} page
   */
  constructor(match, page) {
    this.match = match;
    this.page = page;
    const refilter = () => {
      this.#row = undefined;
      page.redraw();
    };
    const present = new Set(match.lines.map((line) => line.topic));
    const chips = Object.entries(TOPICS).filter(([topic]) => present.has(topic)).map(([topic, name]) => {
      const chip = Object.assign(make('button', `chip ${topic}`, name), { ariaPressed: String(!this.#hidden.has(topic)) });
      chip.addEventListener('click', () => {
        if (!this.#hidden.delete(topic)) this.#hidden.add(topic);
        chip.ariaPressed = String(!this.#hidden.has(topic));
        refilter();
      });
      return chip;
    });
    this.#file.append(new Option('Both files', ''), ...match.sides.map((side, index) => new Option(side.name, String(index))));
    this.#file.hidden = match.sides.length < 2;
    for (const control of [this.search, this.#file]) control.addEventListener('input', refilter);
    this.search.addEventListener('keydown', ({ key }) => ['Enter', 'Escape', 'ArrowDown'].includes(key) && this.#list.focus());
    this.#list.addEventListener('keydown', (event) => this.#press(event));
    this.#list.addEventListener('scroll', () => this.#extend());
    new ResizeObserver(() => {
      this.lose();
      page.redraw();
    }).observe(this.#list);
    const notices = omissions(match).map((text) => make('p', 'stale', text));
    const filters = [make('div', 'filters', this.search, this.#file, this.#count), make('div', 'filters', ...chips)];
    this.element = make('div', 'log', ...filters, ...notices, this.#list);
  }

  /**
   * @param {number} tick
   * @param {string} row Whose history to show, or empty for every line.
   */
  show(tick, row) {
    const isNew = row !== this.#row;
    if (isNew) this.#filter(row);
    else if (tick === this.#tick) return;
    this.#tick = tick;
    if (this.#lines[this.#chosen]?.tick !== tick) this.#chosen = -1;
    const place = this.#chosen >= 0 ? this.#chosen : Math.max(0, countUpTo(this.#lines, tick) - 1);
    const hasEnough = this.#elementOf(place) && this.#elementOf(Math.min(place + NEARBY_LINES / 3, this.#lines.length - 1));
    if (isNew || !hasEnough) this.#write(place);
    this.#mark();
    // A line that was clicked stays under the pointer.
    const [list, line] = [this.#list, this.#elementOf(place)];
    if (!line || this.#chosen >= 0) return line?.scrollIntoView({ block: 'nearest' });
    const first = this.#elementOf(countUpTo(this.#lines, tick - 1)) ?? line;
    list.scrollTop = Math.min(first.offsetTop, line.offsetTop + line.offsetHeight - list.clientHeight * 0.7);
  }

  /** Has it find its place again, which an element loses when it is hidden or resized. */
  lose() {
    this.#tick = NaN;
  }

  /** @param {string} row */
  #filter(row) {
    const all = row ? this.match.historyOf(row) : this.match.lines;
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const side = this.#file.value ? Number(this.#file.value) : null;
    const isFound = (/** @type {Line} */ line) => {
      const text = `${line.text} ${line.by} ${line.on}`.toLowerCase();
      return words.every((word) => text.includes(word));
    };
    const passes = (/** @type {Line} */ line) => !this.#hidden.has(line.topic) && (side === null || (line.side ?? side) === side);
    this.#lines = all.filter((line) => passes(line) && (!words.length || isFound(line)));
    [this.#row, this.#chosen] = [row, -1];
    setText(this.#count, `${this.#lines.length} of ${all.length}`);
    this.#list.dataset.empty = all.length ? 'No line passes the search and the filters.' : 'The game ties no line of its log to this row.';
  }

  /** @param {number} index */
  #elementOf(index) {
    return /** @type {HTMLElement | undefined} */ (this.#list.children[index - this.#start]);
  }

  /** @param {number} middle */
  #write(middle) {
    this.#start = Math.max(0, middle - NEARBY_LINES);
    const concerns = concerning(this.#row ?? '');
    if (this.#list.querySelector(':focus')) this.#list.focus({ preventScroll: true });
    this.#list.replaceChildren(...this.#lines.slice(this.#start, middle + NEARBY_LINES).map((line, at) => {
      const index = this.#start + at;
      const role = this.#row && line.topic === 'blow' ? (concerns(line.on) ? 'taken' : 'given') : '';
      const words = wordsOf(line, this.match, this.page);
      const element = make('div', `line ${line.topic} ${role}`, make('span', 'when', String(line.tick)), words);
      element.role = 'option';
      element.addEventListener('click', () => this.#choose(index));
      return element;
    }));
  }

  #mark() {
    for (const [at, element] of [...this.#list.children].entries()) {
      const { tick } = this.#lines[this.#start + at];
      element.classList.toggle('now', tick === this.#tick);
      element.classList.toggle('later', tick > this.#tick);
      element.ariaSelected = String(this.#start + at === this.#chosen);
    }
  }

  /** Brings in more lines when the reader scrolls near an end of those that are there. */
  #extend() {
    const list = this.#list;
    const isNearTop = list.scrollTop < SCROLL_MARGIN && this.#start > 0;
    const hasLater = this.#start + list.children.length < this.#lines.length;
    const isNearEnd = list.scrollHeight - list.scrollTop - list.clientHeight < SCROLL_MARGIN && hasLater;
    if (!list.clientHeight || (!isNearTop && !isNearEnd)) return;
    const anchor = this.#start + (isNearTop ? 0 : list.children.length - 1);
    const offset = (this.#elementOf(anchor)?.offsetTop ?? 0) - list.scrollTop;
    this.#write(anchor);
    this.#mark();
    list.scrollTop = (this.#elementOf(anchor)?.offsetTop ?? 0) - offset;
  }

  /** @param {number} index */
  #choose(index) {
    [this.#chosen, this.#tick] = [index, NaN];
    this.page.seek(this.#lines[index].tick);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const way = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const line = this.#lines[this.#chosen];
    const row = line?.on[0] ?? line?.by[0];
    if (event.key === 'Enter' && row) this.page.visit(line.tick, row);
    if (!way) return;
    event.preventDefault();
    const next = line ? this.#chosen + way : countUpTo(this.#lines, this.#tick) + Math.min(way, 0);
    if (this.#lines[next]) this.#choose(next);
  }
}

/**
 * What the log lacks, in words.
 * @param {Match} match
 */
function omissions({ sides, dense }) {
  const lacking = new Set(sides.flatMap((side) => side.stored.log.filter((it) => !it.whole).map((it) => TOPICS[it.topic])));
  const where = dense.length ? ` outside ticks ${dense.map(([from, to]) => `${from} to ${to}`).join(', ')}` : '';
  const budget = `To fit the page, the log has no ${[...lacking].join(' or ')}${where}. `
    + `It has every line between the ticks given as --from and --to.`;
  return [...(lacking.size ? [budget] : []), ...sides.flatMap(({ name, stored: { narration_fault, gaps } }) => {
    const unplayed = gaps.length ? `${name} has no events where it could not be played, first at tick ${gaps[0][0]}.` : null;
    return [narration_fault ?? [], unplayed ?? []].flat();
  })];
}
