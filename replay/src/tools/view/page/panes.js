// Folds and resizes the panes of the column beside the field, and that column itself.
import { byId } from './dom.js';

/** In pixels: a pane's bar, and the least that is worth opening one for unasked. */
const [BAR_HEIGHT, USEFUL_HEIGHT] = [30, 160];
/** In pixels: the least that a drag leaves of anything, and how far a key moves a grip. */
const [LEAST_SIZE, GRIP_STEP] = [70, 24];

export class Panes {
  #aside = byId('side');
  #all = /** @type {HTMLElement[]} */ ([...this.#aside.querySelectorAll('.pane')]);
  /** The most recently wanted first. Where there is not room for all, the last ones fold. */
  #wanted = [...this.#all];
  /** @type {Map<HTMLElement, boolean>} What the reader has folded or unfolded. */
  #chosen = new Map();

  /** @param {() => void} redraw */
  constructor(redraw) {
    for (const pane of this.#all) {
      pane.querySelector('.fold')?.addEventListener('click', () => this.#chosen.set(pane, !this.isOpen(pane.id)));
      pane.querySelector('.body')?.addEventListener('pointerdown', () => this.raise(pane.id));
      const grip = pane.querySelector('.grip');
      if (grip) onDrag(/** @type {HTMLElement} */ (grip), 'clientY', (pixels) => this.#shift(pane, pixels));
    }
    onDrag(byId('side-grip'), 'clientX', (pixels) => {
      const width = Math.min(Math.max(this.#aside.offsetWidth - pixels, 3 * LEAST_SIZE), innerWidth - 2 * LEAST_SIZE);
      this.#aside.style.setProperty('--width', `${width}px`);
      redraw();
    });
  }

  /** @param {string} id */
  isOpen(id) {
    return !byId(id).hidden && !byId(id).classList.contains('folded');
  }

  /**
   * Opens a pane, at the cost of one that has not been used for longer.
   * @param {string} id
   */
  raise(id) {
    const pane = byId(id);
    this.#wanted = [pane, ...this.#wanted.filter((other) => other !== pane)];
    if (this.#chosen.get(pane) === false) this.#chosen.delete(pane);
  }

  /** @param {Record<string, 'hidden' | 'bar' | 'full'>} contents What each has to show. */
  arrange(contents) {
    const bars = this.#all.filter((pane) => contents[pane.id] !== 'hidden').length;
    let room = Math.max(1, Math.floor((this.#aside.clientHeight - bars * BAR_HEIGHT) / USEFUL_HEIGHT));
    for (const pane of this.#wanted) {
      const isOpen = contents[pane.id] === 'full' && (this.#chosen.get(pane) ?? room > 0);
      if (isOpen) room--;
      pane.hidden = contents[pane.id] === 'hidden';
      pane.classList.toggle('folded', !isOpen);
      pane.querySelector('.fold')?.setAttribute('aria-expanded', String(isOpen));
    }
  }

  /**
   * Moves the top edge of a pane down, between the nearest open ones.
   * @param {HTMLElement} pane
   * @param {number} pixels
   */
  #shift(pane, pixels) {
    const open = this.#all.filter((it) => this.isOpen(it.id));
    const below = open.findIndex((it) => this.#all.indexOf(it) >= this.#all.indexOf(pane));
    if (below < 1) return;
    const heights = open.map((it) => it.offsetHeight);
    const moved = Math.min(Math.max(pixels, LEAST_SIZE - heights[below - 1]), heights[below] - LEAST_SIZE);
    [heights[below - 1], heights[below]] = [heights[below - 1] + moved, heights[below] - moved];
    const total = heights.reduce((a, b) => a + b);
    open.forEach((it, at) => {
      it.style.setProperty('--share', String((heights[at] * open.length) / total));
      it.style.maxHeight = 'none';
    });
  }
}

/**
 * Has a grip report how far it is moved, by the pointer or the arrow keys.
 * @param {HTMLElement} grip
 * @param {'clientX' | 'clientY'} axis
 * @param {(pixels: number) => void} move
 */
function onDrag(grip, axis, move) {
  let last = 0;
  grip.addEventListener('pointerdown', (event) => {
    event.preventDefault();
    grip.setPointerCapture(event.pointerId);
    last = event[axis];
  });
  grip.addEventListener('pointermove', (event) => {
    if (grip.hasPointerCapture(event.pointerId)) move(event[axis] - last);
    last = event[axis];
  });
  grip.addEventListener('keydown', (event) => {
    const way = (axis === 'clientX' ? ['ArrowLeft', 'ArrowRight'] : ['ArrowUp', 'ArrowDown']).indexOf(event.key);
    if (way < 0) return;
    event.preventDefault();
    move(way ? GRIP_STEP : -GRIP_STEP);
  });
}
