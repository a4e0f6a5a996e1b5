// Findings, and tables of the fields that differ.
import { fill, linkButton, make } from './dom.js';
import { isWithin } from './match.js';
/** @import { Difference } from './diff.js' */
/** @import { Finding, Match, Write } from './match.js' */
/** @import { Actions } from './panel.js' */

/** A longer value in a diff gets a line of its own, and one longer than the second is clipped. */
const [COLUMN_CHARS, VALUE_CHARS] = [28, 600];
/** How many differences a table shows at first. Each click shows four times as many. */
const FIRST_DIFFERENCES = 100;

export class Evidence {
  /** @type {Map<object, number>} How many rows each table shows, by its finding or else this. */
  #lengths = new Map();

  /**
   * @param {Match} match
   * @param {Actions} page
   */
  constructor(match, page) {
    this.match = match;
    this.page = page;
    this.news = match.findings.filter((finding) => finding.verdict !== 'in-sync');
    this.articles = this.news.map((finding) => this.#finding(finding));
  }

  /**
   * @param {number} tick
   * @param {string} [key] For a link whose tick changes.
   */
  tickLink(tick, key) {
    return linkButton(`tick ${tick}`, () => this.page.seek(tick), key);
  }

  /**
   * The title and the body of the pane for the present tick's differences, if it has any to add.
   * @param {number} tick
   */
  diff(tick) {
    const diff = this.match.diffAt(tick);
    const lead = this.match.findings.at(0);
    const count = diff?.listed.length;
    // An earlier agreement says nothing of a tick after the finding.
    if (!diff || (diff.tick < tick && !count && tick >= (lead?.tick ?? Infinity))) return undefined;
    const alike = isWithin(this.match.unequal, diff.tick) ? 'The hashes differ, though the values read alike' : 'The states agree';
    const title = count ? `${count} ${count === 1 ? 'field differs' : 'fields differ'}` : alike;
    const body = count ? () => [this.#table(this, diff.listed, ['left', 'right'], this.page.redraw)] : undefined;
    return { title, link: this.tickLink(diff.tick, 'tick'), body };
  }

  /** @param {Finding} finding */
  #finding(finding) {
    const { sides, findings } = this.match;
    const { differences, differences_tick, fields, fields_tick, rollback } = finding;
    const about = sides.length > 1 && finding.side !== null ? ` in ${sides[finding.side].name}` : '';
    const when = finding.tick === null ? [] : [this.tickLink(finding.tick)];
    const article = make('article', '', make('h2', '', make('span', 'stale', `◆ ${finding.verdict}${about}`), ...when));
    // Of a pair, the files' own findings mostly repeat the first.
    const repeats = about && finding !== findings[0];
    const body = repeats ? article.appendChild(make('details', '')) : article;
    body.append(make(repeats ? 'summary' : 'p', '', finding.summary + (finding.stage ? `, after stage ${finding.stage}` : '')));
    if (finding.culprits.length) {
      body.append(make('p', '', ...finding.culprits.flatMap((row) => [linkButton(row, () => this.page.reveal(row)), ' '])));
    }
    body.append(...finding.writes.map((write) => this.#write(write, finding.columns ?? [])));
    if (rollback) {
      const guesses = rollback.guesses.map(([tick, guess]) => make('div', 'code', `guessed for tick ${tick}: ${guess}`));
      const [from, to] = [this.tickLink(rollback.from), this.tickLink(rollback.to)];
      body.append(make('div', 'rollback', 'The rollback from ', from, ' to ', to, ' did the harm.', ...guesses));
    }
    if (fields_tick !== null) {
      const names = make('div', 'code', fields.map((field) => field || '(the whole)').join(', '));
      body.append(make('div', 'digests', 'Fields whose digests differ at ', this.tickLink(fields_tick), ':', names));
    }
    const notes = finding.notes.map((note) => make('p', 'quiet', note));
    // Short evidence leads, and long evidence must not push the notes out of sight.
    const isShort = differences.count <= 4 && !differences.listed.some(isWide);
    if (!isShort) body.append(...notes);
    if (differences_tick !== null) body.append(make('p', '', 'At ', this.tickLink(differences_tick), ':'));
    const holder = body.appendChild(Object.assign(make('div', ''), { tabIndex: -1 }));
    const fillTable = () => fill(holder, [this.#table(finding, differences.listed, finding.columns ?? [], fillTable)]);
    if (differences.count) fillTable();
    if (differences.count > differences.listed.length) body.append(this.#uncounted(finding));
    if (isShort) body.append(...notes);
    return article;
  }

  /**
   * A report holds only so many differences of each field.
   * @param {Finding} finding
   */
  #uncounted({ side, tick, differences, differences_tick }) {
    const at = differences_tick ?? tick;
    const more = `${differences.count - differences.listed.length} more`;
    const hasBoth = side === null && at !== null && this.match.sides.every(({ states }) => states.ticks[states.indexAt(at)] === at);
    if (!hasBoth) return make('p', 'quiet', `The report counts ${more} rows of the same fields, and does not hold their values.`);
    return make('p', '', linkButton(`and ${more} in the same fields`, () => this.page.compare(at)));
  }

  /** @param {string[]} columns */
  #names(columns) {
    return columns.map((name, index) => (/^(left|right)$/.test(name) && this.match.sides[index]?.name) || name);
  }

  /**
   * @param {Write} write
   * @param {string[]} columns
   */
  #write(write, columns) {
    const field = linkButton(write.path, () => this.page.reveal(write.path));
    const source = [write.at, write.text ?? [], write.callers.map((caller) => `called from ${caller}`)].flat();
    const lines = source.map((line, at) => make('div', at === 1 && write.text ? 'code source' : 'code', line));
    const run = this.#names(columns)[write.column] ?? 'One run';
    return make('div', 'write', `${run}: `, field, ` goes from ${write.old} to ${write.new} at`, ...lines);
  }

  /**
   * @param {object} owner
   * @param {Difference[]} listed
   * @param {string[]} columns
   * @param {() => void} grown
   */
  #table(owner, listed, columns, grown) {
    const [names, length] = [this.#names(columns), this.#lengths.get(owner) ?? FIRST_DIFFERENCES];
    const table = make('table', '', make('tr', '', ...['field', ...names].map((name) => make('th', '', name))));
    const remark = (/** @type {string | Node} */ text) =>
      table.append(make('tr', '', Object.assign(make('th', '', text), { colSpan: 3 })));
    for (const difference of listed.slice(0, length)) {
      const [path, left, right, note] = difference;
      const link = linkButton(path || '(the whole)', () => this.page.reveal(path));
      const values = [left, right].map((value) => value ?? '(absent)')
        .map((value) => (value.length > VALUE_CHARS ? `${value.slice(0, VALUE_CHARS)}…` : value));
      const lines = values.map((value, side) => make('div', 'stacked', make('span', 'quiet', `${names[side]}: `), value));
      const cells = isWide(difference)
        ? [Object.assign(make('td', '', link, ...lines), { colSpan: 3 })]
        : [link, ...values].map((cell) => make('td', '', cell));
      table.append(make('tr', '', ...cells));
      if (note) remark(note);
    }
    if (listed.length <= length) return table;
    remark(linkButton(`and ${listed.length - length} more`, () => {
      this.#lengths.set(owner, length * 4);
      grown();
    }, 'more'));
    return table;
  }
}

/** @param {Difference} difference */
function isWide([, left, right]) {
  return [left, right].some((value) => value && value.length > COLUMN_CHARS);
}
