// One replay's picture, with what is written over it and what the pointer does to it.
import { freshContext, make, setText } from './dom.js';
import { Painter, paintSwatch, place } from './painter.js';
/** @import { Camera } from './camera.js' */
/** @import { Scene, Shape } from './frames.js' */
/** @import { Side } from './match.js' */
/** @import { Emphasis } from './painter.js' */

/** In pixels: how far a click may miss, and how far a press may move and still be a click. */
const [PICK_SLACK, CLICK_SLACK] = [6, 4];
const MAX_CAPTIONS = 10;

export class Field {
  /** @type {Scene | undefined} */
  scene;
  canvas = make('canvas', '');
  #legend = make('div', 'overlay legend');
  #notice = make('div', 'overlay notice');
  #captions = make('div', 'overlay captions');
  #tip = make('div', 'overlay tip');
  element = make('div', 'field', this.canvas, this.#legend, this.#notice, this.#captions, this.#tip);
  /** What the legend and the captions were last made from. */
  #written = '';
  /** @type {Map<number, [number, number]>} */
  #pointers = new Map();
  #dragged = 0;

  /**
   * @param {Side} side
   * @param {Camera} camera
   * @param {{redraw: () => void, pick: (row: string) => void}} page
   */
  constructor(side, camera, page) {
    this.side = side;
    this.camera = camera;
    const { canvas } = this;
    canvas.setAttribute('role', 'img');
    canvas.addEventListener('pointerdown', (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      this.#dragged = 0;
    });
    canvas.addEventListener('pointermove', (event) => {
      if (!this.#pointers.has(event.pointerId)) return this.#point(event);
      this.#drag(event);
      page.redraw();
    });
    canvas.addEventListener('pointerup', (event) => {
      const clicked = this.#pointers.delete(event.pointerId) && this.#dragged < CLICK_SLACK;
      if (clicked) page.pick(this.#shapeAt(event)?.row ?? '');
    });
    canvas.addEventListener('pointercancel', (event) => this.#pointers.delete(event.pointerId));
    canvas.addEventListener('pointerleave', () => setText(this.#tip, ''));
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      camera.zoom(Math.exp(-pixels / 500), event.offsetX, event.offsetY);
      page.redraw();
    }, { passive: false });
  }

  /**
   * @param {number} tick
   * @param {Emphasis} emphasis
   */
  show(tick, emphasis) {
    const { scene, side } = this;
    const context = freshContext(this.canvas, this.camera.width, this.camera.height);
    if (scene) new Painter(context, this.camera).paint(scene, emphasis);

    const absence = (scene?.tick !== tick && side.stored.drawing_fault) || side.absence(tick);
    setText(this.#notice, absence && scene ? `${absence} The picture is of tick ${scene.tick}.` : absence);
    this.canvas.style.opacity = absence ? '0.55' : '';
    const ringed = [...emphasis.wrong].filter((row) => scene?.rows.has(row)).slice(0, 20);
    const words = scene ? `${side.name} at tick ${scene.tick}` : `No picture of ${side.name}`;
    this.canvas.setAttribute('aria-label', ringed.length ? `${words}; ringed: ${ringed.join(', ')}` : words);
    this.#write();
  }

  #write() {
    const shapes = this.scene?.shapes ?? [];
    const teams = shapes.filter((shape) => shape.kind === 'team');
    const captions = [...shapes, ...(this.scene?.effects ?? []).map(([shape]) => shape)]
      .filter((shape) => shape.kind === 'caption').map((shape) => shape.label);
    const written = JSON.stringify([teams, captions]);
    if (written === this.#written) return;
    this.#written = written;
    this.#legend.replaceChildren(make('b', '', this.side.name), ...teams.map((team) => {
      const swatch = make('canvas', '');
      paintSwatch(freshContext(swatch, 14, 14), team.paint);
      return make('span', '', swatch, team.label);
    }));
    const unshown = captions.splice(MAX_CAPTIONS).length;
    if (unshown) captions.push(`and ${unshown} more`);
    this.#captions.replaceChildren(...captions.map((caption) => make('div', '', caption)));
  }

  /**
   * One pointer pans, and two also zoom.
   * @param {PointerEvent} event
   */
  #drag({ pointerId, offsetX, offsetY }) {
    const [x, y] = this.#pointers.get(pointerId) ?? [offsetX, offsetY];
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    this.#pointers.set(pointerId, [offsetX, offsetY]);
    this.#dragged += Math.hypot(offsetX - x, offsetY - y);
    setText(this.#tip, '');
    if (!other) return this.camera.pan(offsetX - x, offsetY - y);
    const spread = Math.hypot(offsetX - other[0], offsetY - other[1]) / Math.hypot(x - other[0], y - other[1]);
    if (Number.isFinite(spread) && spread > 0) this.camera.zoom(spread, other[0], other[1]);
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const shape = this.#shapeAt(event);
    const parts = shape ? [shape.label, shape.row, shape.health < 0 ? '' : `${shape.health}%`] : [];
    setText(this.#tip, parts.filter(Boolean).join(' · '));
    const left = Math.min(event.offsetX + 14, this.camera.width - this.#tip.offsetWidth - 8);
    this.#tip.style.transform = `translate(${Math.max(0, left)}px, ${event.offsetY + 16}px)`;
    this.canvas.style.cursor = shape ? 'pointer' : '';
  }

  /**
   * The row under the pointer. The living come before the faint, and then the nearest.
   * @param {PointerEvent} event
   */
  #shapeAt({ offsetX, offsetY }) {
    /** @type {Shape | undefined} */
    let found;
    let best = Infinity;
    for (const shape of this.scene?.shapes.filter((it) => it.row) ?? []) {
      const { x, y, cos, sin, long, wide } = place(shape, this.camera);
      const [right, up] = [offsetX - x, y - offsetY];
      const outside = shape.kind === 'rect'
        ? Math.max(Math.abs(right * cos + up * sin) - long, Math.abs(up * cos - right * sin) - wide)
        : Math.hypot(right, up) - long;
      const rank = Math.hypot(right, up) + (outside > 0 ? 1e4 : 0) + (shape.faint ? 1e5 : 0);
      if (outside <= PICK_SLACK && rank < best) [found, best] = [shape, rank];
    }
    return found;
  }
}
