// One replay's picture, with what is written over it and what the pointer does to it.
import { BADGE_HALF_HEIGHT, layBadges } from './badges.js';
import { freshContext, linkButton, make, setText } from './dom.js';
import { Painter } from './painter.js';
import { paintSwatch, place } from './pens.js';
/** @import { Badge } from './badges.js' */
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
  #ending = make('div', 'overlay ending');
  #key = make('div', 'overlay glyphs');
  #top = make('div', 'top', this.#legend, this.#notice, this.#ending);
  element = make('div', 'field', this.canvas, this.#top, make('div', 'bottom', this.#captions, this.#key), this.#tip);
  /** @type {Map<string, Badge>} */
  #badges = new Map();
  /** @type {[number, number] | undefined} Where the pointer rests. */
  #hover;
  #allCaptions = false;
  /** What the legend and the captions were last made from. */
  #written = '';
  /** @type {Map<number, [number, number]>} */
  #pointers = new Map();
  #dragged = 0;

  /**
   * @param {Side} side
   * @param {Camera} camera
   * @param {{steer: (move: 'pan' | 'zoom') => void, pick: (row: string) => void}} page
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
      if (!this.#pointers.has(event.pointerId)) return this.#point([event.offsetX, event.offsetY]);
      this.#drag(event);
      if (this.#dragged >= CLICK_SLACK) page.steer('pan');
    });
    canvas.addEventListener('pointerup', (event) => {
      const clicked = this.#pointers.delete(event.pointerId) && this.#dragged < CLICK_SLACK;
      if (clicked) page.pick(this.#shapeAt([event.offsetX, event.offsetY])?.row ?? '');
    });
    canvas.addEventListener('pointercancel', (event) => this.#pointers.delete(event.pointerId));
    canvas.addEventListener('pointerleave', () => this.#point(undefined));
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      camera.zoom(Math.exp(-pixels / 500), event.offsetX, event.offsetY);
      page.steer('zoom');
    }, { passive: false });
  }

  /**
   * @param {number} tick
   * @param {Emphasis} emphasis
   * @param {boolean} isStill Whether this is the picture that will stay.
   */
  show(tick, emphasis, isStill) {
    const { scene, side } = this;
    const context = freshContext(this.canvas, this.camera.width, this.camera.height);
    this.#badges = scene ? layBadges(scene, this.camera, emphasis.picked) : new Map();
    if (scene) new Painter(context, this.camera, this.#badges).paint(scene, emphasis);
    this.#point(this.#hover);
    setText(this.#ending, tick >= side.stored.last_tick ? `Result: ${side.stored.result.words}` : '');

    const absence = (scene?.tick !== tick && side.stored.drawing_fault) || side.absence(tick);
    const lags = scene && (absence || (isStill && scene.tick !== tick));
    setText(this.#notice, lags ? `${absence} The picture is of tick ${scene.tick}.`.trim() : absence);
    this.canvas.style.opacity = absence ? '0.55' : '';
    const ringed = [...((emphasis.rings && scene?.rows.keys()) || [])].filter((row) => emphasis.wrong.has(row)).slice(0, 20);
    const words = scene ? `${side.name} at tick ${scene.tick}` : `No picture of ${side.name}`;
    this.canvas.setAttribute('aria-label', ringed.length ? `${words}; ringed: ${ringed.join(', ')}` : words);
    this.#write();
  }

  #write() {
    const shapes = this.scene?.shapes ?? [];
    const teams = shapes.filter((shape) => shape.kind === 'team');
    const captions = [...shapes, ...(this.scene?.effects ?? []).map(([shape]) => shape)]
      .filter((shape) => shape.kind === 'caption').map((shape) => shape.label);
    const keys = shapes.filter((shape) => shape.kind === 'key');
    const written = JSON.stringify([teams, captions, keys, this.#allCaptions]);
    if (written === this.#written) return;
    this.#written = written;
    this.#legend.replaceChildren(make('b', '', this.side.name), ...teams.map((team) => {
      const swatch = make('canvas', '');
      paintSwatch(freshContext(swatch, 14, 14), team.paint);
      return make('span', '', swatch, team.label);
    }));
    this.#key.replaceChildren(...keys.map(({ glyph, label }) => make('span', '', make('b', '', glyph), ` ${label}`)));
    const unshown = this.#allCaptions ? 0 : captions.splice(MAX_CAPTIONS).length;
    const more = unshown ? [linkButton(`and ${unshown} more`, () => (this.#allCaptions = true))] : [];
    this.#captions.classList.toggle('all', this.#allCaptions);
    this.#captions.replaceChildren(...captions.map((caption) => make('div', '', caption)), ...more);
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
    this.#point(undefined);
    if (!other) return this.camera.pan(offsetX - x, offsetY - y);
    const spread = Math.hypot(offsetX - other[0], offsetY - other[1]) / Math.hypot(x - other[0], y - other[1]);
    if (Number.isFinite(spread) && spread > 0) this.camera.zoom(spread, other[0], other[1]);
  }

  /** @param {[number, number] | undefined} spot */
  #point(spot) {
    this.#hover = spot;
    const shape = spot && this.#shapeAt(spot);
    const parts = shape ? [shape.label, shape.row, shape.health < 0 ? '' : `${shape.health}%`] : [];
    setText(this.#tip, parts.filter(Boolean).join(' · '));
    this.canvas.style.cursor = shape ? 'pointer' : '';
    if (!shape) return;
    const left = Math.min(spot[0] + 14, this.camera.width - this.#tip.offsetWidth - 8);
    this.#tip.style.transform = `translate(${Math.max(0, left)}px, ${spot[1] + 16}px)`;
  }

  /**
   * The row under the pointer. A badge comes first, the living before the faint, and then the nearest.
   * @param {[number, number]} spot
   */
  #shapeAt([offsetX, offsetY]) {
    for (const [row, { x, y, half }] of this.#badges) {
      if (Math.abs(offsetX - x) <= half && Math.abs(offsetY - y) <= BADGE_HALF_HEIGHT) return this.scene?.rows.get(row);
    }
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
