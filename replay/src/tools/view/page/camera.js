// Which part of the field is on screen. Two fields share one, so they pan and zoom together.
/** @import { Shape } from './frames.js' */

/** Of the view, left free around what is fitted. */
const FIT_MARGIN = 0.12;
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
   * Shows all of these shapes, and room around each of `elbowRoom` times its size.
   * @param {Shape[]} shapes
   */
  fit(shapes, elbowRoom = 1) {
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const { kind, x, y, dx, dy, facing } of shapes) {
      if (kind === 'team' || kind === 'caption') continue;
      const spans = kind === 'field' || kind === 'line' || kind === 'arrow';
      const half = facing < 0 ? [dx, dy] : [Math.max(dx, dy), Math.max(dx, dy)];
      const xs = spans ? [x, x + dx] : [x - half[0] * elbowRoom, x + half[0] * elbowRoom];
      const ys = spans ? [y, y + dy] : [y - half[1] * elbowRoom, y + half[1] * elbowRoom];
      [left, right] = [Math.min(left, ...xs), Math.max(right, ...xs)];
      [bottom, top] = [Math.min(bottom, ...ys), Math.max(top, ...ys)];
    }
    if (left > right) return;
    [this.x, this.y] = [(left + right) / 2, (bottom + top) / 2];
    this.scale = Math.min(this.width / (right - left || 1), this.height / (top - bottom || 1));
    this.zoom(1 - FIT_MARGIN);
  }
}
