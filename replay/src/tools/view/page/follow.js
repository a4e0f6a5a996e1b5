// Aims the camera: at all units, at the picked one, or at the fight as it moves.
/** @import { Camera, Framing } from './camera.js' */
/** @import { Scene, Shape } from './frames.js' */

/** How many times its own size a unit has around it when the view is fitted, or is on a few culprits. */
const [FIT_ROOM, CLOSE_ROOM, FEW_CULPRITS] = [2, 6, 8];
/** In pixels: fitting makes no unit larger than this. */
const FITTED_RADIUS = 24;
/** The fight is given this part of the view, and gets a closer one once it needs less than that. */
const [FIGHT_PART, LEAST_PART] = [0.85, 0.45];
/** While playing, the camera looks for the fight this often, and goes most of the way in this time. */
const [LOOK_MS, EASING_MS] = [200, 300];

/**
 * 0 for a unit, 1 for a building or a group, 2 for the dead, and 3 for walls and the like.
 * @param {Shape} shape
 */
export function rankOf({ kind, paint, faint, facing, health }) {
  if (paint < 2) return 3;
  if (faint) return health < 0 ? 1 : 2;
  return kind === 'circle' || facing >= 0 ? 0 : 1;
}

export class Follower {
  /** @type {string} `fight`, `unit` or `nothing`. */
  mode = 'fight';
  /** @type {Scene[]} */
  scenes = [];
  /** @type {Framing | undefined} */
  #goal;
  #sinceLookMs = 0;
  #hasLooked = false;

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /** @param {string} row */
  shapesOf(row) {
    return this.scenes.flatMap((scene) => scene.rows.get(row) ?? []);
  }

  /** @param {boolean} whole Whether to show the whole field rather than the units. */
  fit(whole) {
    const units = this.scenes.flatMap((scene) => [...scene.rows.values()]);
    Object.assign(this.camera, this.#framing(whole ? [] : units, FIT_ROOM));
  }

  /** @param {Shape[]} shapes */
  closeIn(shapes) {
    Object.assign(this.camera, this.#framing(shapes, shapes.length > FEW_CULPRITS ? FIT_ROOM : CLOSE_ROOM));
  }

  /**
   * @param {string} picked
   * @param {number} elapsedMs Infinite, to go all the way at once.
   */
  follow(picked, elapsedMs) {
    const { camera } = this;
    const [unit] = this.shapesOf(picked);
    if (this.mode === 'unit' && unit) [camera.x, camera.y] = [unit.x, unit.y];
    if (this.mode !== 'fight') return void (this.#goal = undefined);
    this.#sinceLookMs += elapsedMs;
    if (this.#sinceLookMs >= LOOK_MS) this.#look();
    if (!this.#goal) return;
    const part = 1 - Math.exp((-2 * elapsedMs) / EASING_MS);
    camera.x += (this.#goal.x - camera.x) * part;
    camera.y += (this.#goal.y - camera.y) * part;
    camera.scale *= (this.#goal.scale / camera.scale) ** part;
    if (part === 1) this.#goal = undefined;
  }

  /** A camera that never rests is hard to watch, so it gets a new goal only when it has to. */
  #look() {
    this.#sinceLookMs = 0;
    const [fight, view] = [this.fight(), this.#goal ?? this.camera];
    const wanted = fight.length ? this.#framing(fight, FIT_ROOM, FIGHT_PART) : undefined;
    if (!wanted) return;
    const isGood = view.scale >= wanted.scale * LEAST_PART && fight.every((shape) => this.camera.shows(view, shape));
    if (!isGood || !this.#hasLooked) this.#goal = wanted;
    this.#hasLooked = true;
  }

  /** Whoever has a target or is one, and where blows fall. Without any, all who are alive. */
  fight() {
    const fight = this.scenes.flatMap(({ shapes, rows, effects }) => {
      const fighters = shapes.filter((shape) => shape.target && !shape.faint);
      const blows = effects.map(([shape]) => shape).filter(({ kind }) => kind === 'blow' || kind === 'fatal');
      return [...fighters, ...blows].flatMap(({ row, target }) => [rows.get(row) ?? [], rows.get(target) ?? []].flat());
    });
    return fight.length ? fight : this.scenes.flatMap((scene) => [...scene.rows.values()].filter((shape) => rankOf(shape) === 0));
  }

  /**
   * A view of some of the shapes, but from no farther off than shows them all.
   * @param {Shape[]} some
   * @param {number} room
   */
  #framing(some, room, part = 1) {
    const whole = this.camera.framing(this.scenes.flatMap((scene) => scene.shapes));
    const close = this.camera.framing(some, room);
    if (!close || !whole) return whole;
    const largest = some.reduce((most, shape) => Math.max(most, Math.min(shape.dx, shape.dy)), 0);
    close.scale = Math.min(close.scale * part, FITTED_RADIUS / largest);
    return close.scale < whole.scale * 1.25 ? whole : close;
  }
}
