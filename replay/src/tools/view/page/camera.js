// Which part of the field is on screen. Two fields share one, so they pan and zoom together.
/** @import { Shape } from './frames.js' */

/** @typedef {{x: number, y: number, scale: number}} Framing */

/** Of the view, left free around what is fitted. */
const FIT_MARGIN = 0.12;
/** In pixels: nearer to the edge than this, a unit is as good as out of sight. */
const EDGE_PIXELS = 12;
/** In pixels for a unit of the game's, which may be a micrometre or a tile. */
const [MIN_SCALE, MAX_SCALE] = [1e-8, 1e3];

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  width = 1;
  height = 1;

  /** @param {number} x */
  screenX(x) {
    return this.width / 2 + (x - this.x) * this.scale;
  }

  /** @param {number} y */
  screenY(y) {
    return this.height / 2 - (y - this.y) * this.scale;
  }

  /**
   * Moves the field by so many pixels.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.x -= right / this.scale;
    this.y += down / this.scale;
  }

  /**
   * Zooms about a point of the screen, which stays where it is.
   * @param {number} factor
   */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const [right, down] = [left - this.width / 2, top - this.height / 2];
    this.pan(-right, -down);
    this.scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, this.scale * factor));
    this.pan(right, down);
  }

  /**
   * Whether a shape would be well within this view.
   * @param {Framing} view
   * @param {Shape} shape
   */
  shows({ x, y, scale }, shape) {
    const edge = EDGE_PIXELS + Math.min(shape.dx, shape.dy) * scale;
    return Math.abs(shape.x - x) * scale < this.width / 2 - edge && Math.abs(shape.y - y) * scale < this.height / 2 - edge;
  }

  /**
   * The view of all of these shapes, with room around each of `elbowRoom` times its size.
   * @param {Shape[]} shapes
   * @returns {Framing | undefined}
   */
  framing(shapes, elbowRoom = 1) {
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const { kind, x, y, dx, dy, facing } of shapes) {
      if (kind === 'team' || kind === 'key' || kind === 'caption') continue;
      const spans = kind === 'field' || kind === 'line' || kind === 'arrow';
      const half = facing < 0 ? [dx, dy] : [Math.max(dx, dy), Math.max(dx, dy)];
      const xs = spans ? [x, x + dx] : [x - half[0] * elbowRoom, x + half[0] * elbowRoom];
      const ys = spans ? [y, y + dy] : [y - half[1] * elbowRoom, y + half[1] * elbowRoom];
      [left, right] = [Math.min(left, ...xs), Math.max(right, ...xs)];
      [bottom, top] = [Math.min(bottom, ...ys), Math.max(top, ...ys)];
    }
    if (left > right) return undefined;
    const scale = Math.min(this.width / (right - left || 1), this.height / (top - bottom || 1)) * (1 - FIT_MARGIN);
    return { x: (left + right) / 2, y: (bottom + top) / 2, scale: Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale)) };
  }
}
