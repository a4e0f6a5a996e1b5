// Where squads' badges go. Squads in a melee overlap, so their badges are nudged apart.
import { place } from './pens.js';
/** @import { Camera } from './camera.js' */
/** @import { Scene } from './frames.js' */

/** @typedef {{x: number, y: number, half: number}} Badge Its middle and half its width, in pixels. */

/** In pixels: a smaller squad is its own badge. */
const BADGED_RADIUS = 8;
export const BADGE_HALF_HEIGHT = 8;
/** In pixels, so that a blow can be seen between two badges. */
const BADGE_GAP = 7;
/** Each pair is tried in each round, so more badges than this stay where they are. */
const [MAX_NUDGED, NUDGE_ROUNDS] = [300, 40];

/**
 * @param {Scene} scene
 * @param {Camera} camera
 */
export function layBadges(scene, camera) {
  /** @type {Map<string, Badge>} By row. */
  const badges = new Map();
  for (const [row, shape] of scene.rows) {
    if (!shape.members || shape.faint || Math.hypot(shape.dx, shape.dy) * camera.scale < BADGED_RADIUS) continue;
    const { x, y, radius } = place(shape, camera);
    const isSeen = x > -radius && y > -radius && x < camera.width + radius && y < camera.height + radius;
    if (isSeen) badges.set(row, { x, y, half: 3 + 3.6 * Math.max(2, shape.glyph.length) });
  }
  const all = [...badges.values()];
  for (let round = 0; all.length <= MAX_NUDGED && round < NUDGE_ROUNDS && nudge(all); round++);
  return badges;
}

/**
 * Moves badges that overlap straight away from each other, and tells whether any did.
 * @param {Badge[]} badges
 */
function nudge(badges) {
  let moved = false;
  for (const [index, a] of badges.entries()) {
    for (let other = 0; other < index; other++) {
      const b = badges[other];
      const isOnTop = a.x === b.x && a.y === b.y;
      const [dx, dy] = isOnTop ? [Math.cos(index), Math.sin(index)] : [a.x - b.x, a.y - b.y];
      const apart = Math.max(Math.abs(dx) / (a.half + b.half + BADGE_GAP), Math.abs(dy) / (2 * BADGE_HALF_HEIGHT + BADGE_GAP));
      if (apart > 0.97) continue;
      const push = (1 / apart - 1) / 2;
      [a.x, a.y, b.x, b.y, moved] = [a.x + dx * push, a.y + dy * push, b.x - dx * push, b.y - dy * push, true];
    }
  }
  return moved;
}
