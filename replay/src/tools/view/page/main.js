// The present moment, the controls that move it, and the loop that shows it.
import { Camera } from './camera.js';
import { byId, setText, showFailure } from './dom.js';
import { Field } from './field.js';
import { Match } from './match.js';
import { Panel, rowOf } from './panel.js';
import { Timeline, densityAt } from './timeline.js';
import { loading } from './track.js';
/** @import { Shape } from './frames.js' */

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32];
/** While playing, text changes no more often than this, which is also as fast as it can be read. */
const PANEL_MS = 250;
/** A longer wait between frames is a hidden tab, and no time passes in the match. */
const LONGEST_FRAME_MS = 250;
const [PAN_PIXELS, ZOOM_STEP] = [80, 1.4];
/** How many times its own size a unit has around it when the view is fitted, or is on culprits. */
const [FIT_ROOM, CLOSE_ROOM] = [2, 6];
/** In pixels: fitting makes no unit larger than this. */
const FITTED_RADIUS = 24;

class Viewer {
  /** In ticks, and only a fraction while playing. */
  time = 0;
  playing = false;
  picked = '';
  targets = true;
  camera = new Camera();
  speed = /** @type {HTMLSelectElement} */ (byId('speed'));
  tickBox = /** @type {HTMLInputElement} */ (byId('tick'));
  #requested = false;
  #lastFrameMs = 0;
  #lastPanelMs = 0;
  #pressing = false;
  #aimed = false;
  #wholeField = false;

  /** @param {Match} match */
  constructor(match) {
    this.match = match;
    this.fields = match.sides.map((side) => new Field(side, this.camera, this));
    this.panel = new Panel(match, this);
    this.timeline = new Timeline(/** @type {HTMLCanvasElement} */ (byId('timeline')), match, this.seek);
    byId('fields').append(...this.fields.map((field) => field.element));
    this.speed.append(...SPEEDS.map((speed) => new Option(`${speed}×`, String(speed), false, speed === 1)));
    this.#introduce();
    this.#listen();
    this.time = this.#linkedTick() ?? match.opensAt;
    this.redraw();
  }

  get tick() {
    return Math.floor(this.time);
  }

  redraw = () => {
    if (!this.#requested) requestAnimationFrame((now) => this.#frame(now));
    this.#requested = true;
    document.body.ariaBusy = 'true';
  };

  /** Pauses at a tick. */
  seek = (/** @type {number} */ tick) => {
    this.time = this.#within(tick);
    this.playing = false;
    this.redraw();
  };

  pick = (/** @type {string} */ row) => {
    this.picked = row;
    this.redraw();
  };

  reveal = (/** @type {string} */ path) => {
    this.pick(rowOf(path, (row) => Boolean(this.#shapeOf(row))));
    const shape = this.#shapeOf(this.picked);
    if (shape) [this.camera.x, this.camera.y] = [shape.x, shape.y];
  };

  /** @param {string} row */
  #shapeOf(row) {
    return this.fields.map((field) => field.scene?.rows.get(row)).find(Boolean);
  }

  /** @param {number} tick */
  #within(tick) {
    return Math.min(this.match.last, Math.max(this.match.first, tick));
  }

  #linkedTick() {
    const digits = /^#tick=(\d+)$/.exec(location.hash)?.[1];
    return digits === undefined ? undefined : this.#within(Number(digits));
  }

  #introduce() {
    const { sides, findings, pictured } = this.match;
    document.title = `${sides.map((side) => side.name).join(' and ')} · reenact`;
    document.body.classList.toggle('pair', sides.length > 1);
    document.body.classList.toggle('unpictured', !pictured);
    setText(byId('game'), sides[0].stored.header.game);
    const lead = findings.at(0);
    setText(byId('summary'), lead?.summary ?? 'Not played, so nothing was checked.');
    if (!lead) return;
    Object.assign(byId('verdict'), { hidden: false, className: lead.clean ? '' : 'bad', textContent: lead.verdict });
  }

  #toggle() {
    const { first, last, sides } = this.match;
    if (this.playing) {
      // On a tick that was kept, so that what stays on screen really happened.
      const kept = this.fields.flatMap(({ scene, side }) => (scene && !side.absence(this.tick) ? [scene.tick] : []));
      return this.seek(kept.length === sides.length ? Math.max(...kept) : this.tick);
    }
    if (this.time >= last) this.time = first;
    this.playing = true;
    this.#lastFrameMs = performance.now();
  }

  /** @param {boolean} whole Whether to show the whole field rather than the units. */
  #fit(whole) {
    const shapes = this.fields.flatMap((field) => field.scene?.shapes ?? []);
    const units = shapes.filter((shape) => shape.row);
    if (whole || !units.length) this.camera.fit(shapes);
    else this.#closeIn(shapes, units, FIT_ROOM);
    this.#wholeField = whole;
  }

  /**
   * Looks at some of the shapes, but from no farther off than shows them all.
   * @param {Shape[]} shapes
   * @param {Shape[]} some
   * @param {number} room
   */
  #closeIn(shapes, some, room) {
    this.camera.fit(shapes);
    const whole = { ...this.camera };
    this.camera.fit(some, room);
    const largest = some.reduce((most, shape) => Math.max(most, Math.min(shape.dx, shape.dy)), 0);
    this.camera.scale = Math.min(this.camera.scale, FITTED_RADIUS / largest);
    if (this.camera.scale < whole.scale * 1.25) Object.assign(this.camera, whole);
  }

  #pickNext() {
    const rows = [...(this.fields.find((field) => field.scene)?.scene?.rows.keys() ?? [])];
    if (rows.length) this.reveal(rows[(rows.indexOf(this.picked) + 1) % rows.length]);
  }

  /** @returns {[keys: string[], button: string, action: () => void][]} */
  #actions() {
    const { match, camera, speed } = this;
    const leap = match.realTime ? match.rate : 10;
    const shift = (/** @type {number} */ by) => {
      speed.selectedIndex = Math.min(SPEEDS.length - 1, Math.max(0, speed.selectedIndex + by));
    };
    return [
      [[' '], 'play', () => this.#toggle()],
      [['arrowleft', ','], 'back', () => this.seek(match.step(this.tick, -1))],
      [['arrowright', '.'], 'forward', () => this.seek(match.step(this.tick, 1))],
      [['shift arrowleft'], '', () => this.seek(this.tick - leap)],
      [['shift arrowright'], '', () => this.seek(this.tick + leap)],
      [['['], 'mark-back', () => this.seek(match.nextMark(this.tick, -1))],
      [[']'], 'mark-forward', () => this.seek(match.nextMark(this.tick, 1))],
      [['home'], '', () => this.seek(match.first)],
      [['end'], '', () => this.seek(match.last)],
      [['g'], 'verdict', () => this.seek(match.opensAt)],
      [['arrowup'], '', () => shift(1)],
      [['arrowdown'], '', () => shift(-1)],
      [['w'], '', () => camera.pan(0, PAN_PIXELS)],
      [['a'], '', () => camera.pan(PAN_PIXELS, 0)],
      [['s'], '', () => camera.pan(0, -PAN_PIXELS)],
      [['d'], '', () => camera.pan(-PAN_PIXELS, 0)],
      [['+', '='], 'zoom-in', () => camera.zoom(ZOOM_STEP)],
      [['-'], 'zoom-out', () => camera.zoom(1 / ZOOM_STEP)],
      [['f'], 'fit', () => this.#fit(!this.#wholeField)],
      [['t'], 'targets', () => (byId('targets').ariaPressed = String((this.targets = !this.targets)))],
      [['n'], '', () => this.#pickNext()],
      [['escape'], '', () => this.pick('')],
      [['?'], 'show-keys', () => /** @type {HTMLDialogElement} */ (byId('keys')).showModal()],
    ];
  }

  #listen() {
    const actions = this.#actions();
    for (const [, button, action] of actions.filter(([, id]) => id)) byId(button).addEventListener('click', action);
    addEventListener('keydown', (event) => {
      const target = /** @type {HTMLElement} */ (event.target);
      const busy = target.closest(event.key === ' ' ? 'input, select, dialog, button, summary' : 'input, select, dialog');
      if (busy || event.metaKey || (event.ctrlKey !== event.altKey && !event.getModifierState('AltGraph'))) return;
      const key = (event.shiftKey && event.key.startsWith('Arrow') ? 'shift ' : '') + event.key.toLowerCase();
      const action = actions.find(([keys]) => keys.includes(key))?.[2];
      if (!action) return;
      event.preventDefault();
      action();
      this.redraw();
    });
    addEventListener('click', (event) => {
      // Space plays, unless a button was reached by the keyboard.
      const focused = /** @type {HTMLElement} */ (document.activeElement);
      if (event.detail && focused.matches('button, summary')) focused.blur();
      this.redraw();
    });
    // The panel holds still under a pressed pointer, or a click could lose its button.
    byId('fields').nextElementSibling?.addEventListener('pointerdown', () => (this.#pressing = true));
    for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => (this.#pressing = false));
    this.speed.addEventListener('change', () => this.speed.blur());
    this.tickBox.addEventListener('change', () => this.seek(Math.round(Number(this.tickBox.value))));
    this.tickBox.addEventListener('keydown', (event) => event.key === 'Enter' && this.tickBox.blur());
    addEventListener('hashchange', () => this.seek(this.#linkedTick() ?? this.tick));
    addEventListener('resize', this.redraw);
    loading.addEventListener('change', this.redraw);
  }

  /** @param {number} now */
  #frame(now) {
    this.#requested = false;
    if (this.playing) {
      const seconds = Math.min(Math.max(now - this.#lastFrameMs, 0), LONGEST_FRAME_MS) / 1000;
      this.time = this.#within(this.time + seconds * this.match.rate * Number(this.speed.value));
      this.playing = this.time < this.match.last;
      this.#lastFrameMs = now;
    }
    if (this.match.pictured) this.#showFields();
    this.timeline.show(this.time);
    this.#showControls();
    if (!this.#pressing && (!this.playing || now - this.#lastPanelMs > PANEL_MS)) {
      this.#lastPanelMs = now;
      this.panel.show(this.tick, this.picked, this.#shapeOf(this.picked)?.label ?? '');
    }
    if (this.playing) this.redraw();
    else document.body.ariaBusy = String(loading.count > 0);
  }

  #showFields() {
    const { camera, fields, match, tick, picked, targets } = this;
    [camera.width, camera.height] = [fields[0].element.clientWidth, fields[0].element.clientHeight];
    const glide = this.playing && match.realTime;
    for (const field of fields) {
      const { film } = field.side;
      const scene = film.sceneAt(this.time, glide && !field.side.absence(tick + 1));
      // The old picture stays while the new one is opened, so that scrubbing does not flicker.
      if (scene || film.track.indexAt(tick) < 0) field.scene = scene;
    }
    const suspects = fields.map((_, side) => match.suspects(side, tick, fields.map((field) => field.scene)));
    if (!this.#aimed && !loading.count && fields.some((field) => field.scene)) {
      this.#aimed = true;
      this.#fit(false);
      const ringed = [...suspects[0].wrong].flatMap((row) => this.#shapeOf(row) ?? []);
      if (ringed.length) this.#closeIn(fields.flatMap((field) => field.scene?.shapes ?? []), ringed, CLOSE_ROOM);
    }
    if (this.#aimed) fields.forEach((field, side) => field.show(tick, { ...suspects[side], picked, targets }));
    else fields.forEach((field) => field.scene || field.show(tick, { ...suspects[0], picked, targets }));
  }

  #showControls() {
    const { match, tick, playing } = this;
    setText(byId('play'), playing ? 'Pause' : 'Play');
    if (document.activeElement !== this.tickBox) this.tickBox.value = String(tick);
    setText(byId('clock'), `of ${match.last}${match.realTime ? ` · ${match.clock(tick)}` : ''}`);
    byId('link').setAttribute('href', `#tick=${tick}`);
    const shown = match.sides.findIndex((side) => !side.absence(tick));
    const { kind, words } = densityAt(match.sides[Math.max(shown, 0)], tick);
    const pictureTick = this.fields[shown]?.scene?.tick ?? tick;
    const lag = kind === 'sampled' && !playing && pictureTick !== tick ? ` · the picture is of tick ${pictureTick}` : '';
    setText(byId('density'), words + lag);
  }
}

addEventListener('error', (event) => showFailure(event.message));
new Viewer(new Match(JSON.parse(byId('data').textContent ?? '')));
