// The present moment, the actions that move it, and the loop that shows it.
import { Address, readAddress } from './address.js';
import { Camera } from './camera.js';
import { bind } from './controls.js';
import { byId, setText, showFailure } from './dom.js';
import { Field } from './field.js';
import { Follower, rankOf } from './follow.js';
import { Match } from './match.js';
import { Panel, rowOf } from './panel.js';
import { Plot } from './plot.js';
import { Timeline, densityAt } from './timeline.js';
import { loading } from './track.js';
/** @import { Binding } from './controls.js' */

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32];
/** While playing, text changes no more often than this, which is also as fast as it can be read. */
const PANEL_MS = 250;
/** A longer wait between frames is a hidden tab, and no time passes in the match. */
const LONGEST_FRAME_MS = 250;
const [PAN_PIXELS, ZOOM_STEP] = [80, 1.4];

class Viewer {
  /** In ticks, and only a fraction while playing. */
  time = 0;
  playing = false;
  picked = '';
  shown = { targets: true, rings: true };
  camera = new Camera();
  follower = new Follower(this.camera);
  address = new Address();
  speed = /** @type {HTMLSelectElement} */ (byId('speed'));
  following = /** @type {HTMLSelectElement} */ (byId('follow'));
  tickBox = /** @type {HTMLInputElement} */ (byId('tick'));
  #requested = false;
  #lastFrameMs = 0;
  #lastPanelMs = 0;
  #pressing = false;
  #aimed = false;
  #wholeField = false;
  /** What the camera followed before a link sent it to a unit. */
  #followedBefore = '';

  /** @param {Match} match */
  constructor(match) {
    this.match = match;
    this.fields = match.sides.map((side) => new Field(side, this.camera, this));
    this.panel = new Panel(match, this);
    this.timeline = new Timeline(/** @type {HTMLCanvasElement} */ (byId('timeline')), match, this.seek);
    this.chart = new Plot(match, this.timeline, this.redraw);
    byId('fields').append(...this.fields.map((field) => field.element));
    this.speed.append(...SPEEDS.map((speed) => new Option(`${speed}×`, String(speed), false, speed === 1)));
    this.#introduce();
    this.#listen();
    this.time = match.opensAt;
    this.#obeyAddress();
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
    if (row) this.panel.introduce();
    else if (this.#followedBefore) this.#follow(this.#followedBefore);
    this.picked = row;
    this.redraw();
  };

  reveal = (/** @type {string} */ path) => {
    this.pick(rowOf(path, (row) => this.match.labelOf(row) !== '' || this.follower.shapesOf(row).length > 0));
    this.#followedBefore ||= this.follower.mode;
    this.follower.mode = 'unit';
  };

  visit = (/** @type {number} */ tick, /** @type {string} */ row) => {
    this.seek(tick);
    this.reveal(row);
    this.picked = row;
  };

  compare = (/** @type {number} */ tick) => {
    this.seek(tick);
    this.panel.panes.raise('diff');
  };

  plot = (/** @type {string} */ path) => this.chart.choose(path);

  /** The reader has taken the camera. A zoom does not take it off a unit. */
  steer = (/** @type {'pan' | 'zoom'} */ move) => {
    if (move === 'pan' || this.follower.mode === 'fight') this.#follow('nothing');
    this.redraw();
  };

  /** @param {string} mode */
  #follow(mode) {
    [this.follower.mode, this.#followedBefore] = [mode, ''];
    this.redraw();
  }

  /** @param {number} tick */
  #within(tick) {
    return Math.min(this.match.last, Math.max(this.match.first, tick));
  }

  #obeyAddress() {
    const { tick = this.tick, row } = readAddress();
    this.seek(tick);
    if (row) this.visit(tick, row);
    else this.pick('');
  }

  #introduce() {
    const { sides, findings, findingTicks, pictured, result } = this.match;
    document.title = `${sides.map((side) => side.name).join(' and ')} · reenact`;
    document.body.classList.toggle('pair', sides.length > 1);
    document.body.classList.toggle('unpictured', !pictured);
    setText(byId('game'), sides[0].stored.header.game);
    const title = sides.map((side) => `${side.name}: ${side.stored.result.words}`).join('\n');
    Object.assign(byId('result'), { textContent: result, title });
    byId('rings').hidden = sides.length < 2 && !findingTicks.length;
    const lead = findings.at(0);
    const summary = lead?.summary ?? 'Not played, so nothing was checked.';
    Object.assign(byId('summary'), { textContent: summary, title: summary });
    if (!lead) return;
    const badge = { hidden: false, disabled: !findingTicks.length, className: lead.clean ? '' : 'bad', textContent: lead.verdict };
    Object.assign(byId('verdict'), badge);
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

  /**
   * Units come first, and walls last.
   * @param {1 | -1} way
   */
  #pickNext(way) {
    const shapes = [...(this.follower.scenes.at(0)?.rows.values() ?? [])].sort((a, b) => rankOf(a) - rankOf(b));
    const index = shapes.findIndex((shape) => shape.row === this.picked);
    // With none picked, going back starts from the last unit.
    const start = index < 0 && way < 0 ? shapes.filter((shape) => rankOf(shape) === 0).length : index;
    const next = shapes.at((start + way) % shapes.length);
    if (next) this.reveal(next.row);
  }

  /** @returns {Binding[]} */
  #bindings() {
    const { match, camera, speed, following } = this;
    const leap = match.realTime ? match.rate : 10;
    const shift = (/** @type {number} */ by) => () => {
      speed.selectedIndex = Math.min(SPEEDS.length - 1, Math.max(0, speed.selectedIndex + by));
    };
    const pan = (/** @type {number} */ right, /** @type {number} */ down) => () => {
      camera.pan(right * PAN_PIXELS, down * PAN_PIXELS);
      this.steer('pan');
    };
    const zoom = (/** @type {number} */ factor) => () => {
      camera.zoom(factor);
      this.steer('zoom');
    };
    const flip = (/** @type {'targets' | 'rings'} */ what) => () => {
      this.shown[what] = !this.shown[what];
      byId(what).ariaPressed = String(this.shown[what]);
    };
    const fit = () => {
      this.follower.fit((this.#wholeField = !this.#wholeField));
      this.steer('pan');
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
      [['end'], 'result', () => this.seek(match.last)],
      [['g'], 'verdict', () => match.findingTicks.length && this.seek(match.opensAt)],
      [['arrowup'], '', shift(1)],
      [['arrowdown'], '', shift(-1)],
      [['w'], '', pan(0, 1)],
      [['a'], '', pan(1, 0)],
      [['s'], '', pan(0, -1)],
      [['d'], '', pan(-1, 0)],
      [['+', '='], 'zoom-in', zoom(ZOOM_STEP)],
      [['-'], 'zoom-out', zoom(1 / ZOOM_STEP)],
      [['f'], 'fit', fit],
      [['c'], '', () => this.#follow(following.options[(following.selectedIndex + 1) % following.length].value)],
      [['t'], 'targets', flip('targets')],
      [['r'], 'rings', flip('rings')],
      [['n'], '', () => this.#pickNext(1)],
      [['shift n'], '', () => this.#pickNext(-1)],
      [['escape'], 'unpick', () => this.pick('')],
      [[], 'unplot', () => this.plot('')],
      [['/'], '', () => this.panel.search(this.tick, this.picked)],
      [['l'], 'link', () => this.address.copy()],
      [['?'], 'show-keys', () => /** @type {HTMLDialogElement} */ (byId('keys')).showModal()],
    ];
  }

  #listen() {
    bind(this.#bindings(), this.redraw);
    // The panel holds still under a pressed pointer, or a click could lose its button.
    byId('side').addEventListener('pointerdown', () => (this.#pressing = true));
    for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => (this.#pressing = false));
    this.following.addEventListener('input', () => this.#follow(this.following.value));
    this.tickBox.addEventListener('change', () => this.tickBox.value && this.seek(Math.round(Number(this.tickBox.value))));
    this.tickBox.addEventListener('keydown', (event) => event.key === 'Enter' && this.tickBox.blur());
    this.tickBox.addEventListener('blur', this.redraw);
    addEventListener('hashchange', () => this.#obeyAddress());
    addEventListener('resize', this.redraw);
    loading.addEventListener('change', this.redraw);
  }

  /** @param {number} now */
  #frame(now) {
    this.#requested = false;
    const elapsedMs = Math.min(Math.max(now - this.#lastFrameMs, 0), LONGEST_FRAME_MS);
    if (this.playing) {
      this.time = this.#within(this.time + (elapsedMs / 1000) * this.match.rate * Number(this.speed.value));
      this.playing = this.time < this.match.last;
      this.#lastFrameMs = now;
    }
    if (this.match.pictured) this.#showFields(this.playing ? elapsedMs * Math.max(1, Number(this.speed.value)) : Infinity);
    this.timeline.show(this.time);
    this.chart.show(this.time);
    this.#showControls();
    if (!this.#pressing && (!this.playing || now - this.#lastPanelMs > PANEL_MS)) {
      this.#lastPanelMs = now;
      this.panel.show(this.tick, this.picked, this.follower.shapesOf(this.picked).at(0)?.label ?? '');
      this.address.follow(this.tick, this.picked);
    }
    if (this.playing) this.redraw();
    else document.body.ariaBusy = String(loading.count > 0);
  }

  /** @param {number} elapsedMs */
  #showFields(elapsedMs) {
    const { camera, follower, fields, match, tick, picked, playing } = this;
    [camera.width, camera.height] = [fields[0].element.clientWidth, fields[0].element.clientHeight];
    for (const field of fields) {
      const { film } = field.side;
      const scene = film.sceneAt(this.time, playing && match.realTime && !field.side.absence(tick + 1));
      // The old picture stays while the new one is opened, so that scrubbing does not flicker.
      if (scene || film.track.indexAt(tick) < 0) field.scene = scene;
    }
    const scenes = fields.map((field) => field.scene);
    follower.scenes = scenes.flatMap((scene) => scene ?? []);
    const suspects = fields.map((_, side) => match.suspects(side, tick, scenes, playing));
    if (!this.#aimed && !loading.count && follower.scenes.length) {
      this.#aimed = true;
      follower.fit(false);
      const ringed = [...suspects[0].wrong].flatMap((row) => follower.shapesOf(row));
      // A link to a unit opens on the fight around it.
      if (ringed.length || picked) follower.closeIn(ringed.length ? ringed : [...follower.shapesOf(picked), ...follower.fight()]);
      if (ringed.length && !picked) this.#follow('nothing');
    }
    if (this.#aimed) follower.follow(picked, elapsedMs);
    for (const [side, field] of fields.entries()) {
      if (this.#aimed || !field.scene) field.show(tick, { ...suspects[side], ...this.shown, picked }, !playing && !loading.count);
    }
  }

  #showControls() {
    const { match, tick, playing } = this;
    setText(byId('play'), playing ? 'Pause' : 'Play');
    if (document.activeElement !== this.tickBox) this.tickBox.value = String(tick);
    if (this.following.value !== this.follower.mode) this.following.value = this.follower.mode;
    setText(byId('clock'), `of ${match.last}${match.realTime ? ` · ${match.clock(tick)}` : ''}`);
    const shown = match.sides.findIndex((side) => !side.absence(tick));
    const { words } = densityAt(match.sides[Math.max(shown, 0)], tick);
    setText(byId('density'), words);
    byId('density').title = words;
  }
}

addEventListener('error', (event) => showFailure(event.message));
Match.open(JSON.parse(byId('data').textContent ?? '')).then((match) => new Viewer(match)).catch(showFailure);
