// Where squads' badges go. Squads in a melee overlap, so their badges are nudged apart.
import { place } from './pens.js';
/** @import { Camera } from './camera.js' */
/** @import { Scene } from './frames.js' */

/** @typedef {{x: number, y: number, half: number}} Badge Its middle and half its width, in pixels. */

/** In pixels: while all squads are smaller, each is its own badge. */
const BADGED_RADIUS = 8;
export const BADGE_HALF_HEIGHT = 8;
/** In pixels, so that a blow can be seen between two badges. */
const BADGE_GAP = 7;
/** Each pair is tried in each round, so with more squads in view than this, only a picked one has a badge. */
const [MAX_NUDGED, NUDGE_ROUNDS] = [300, 40];
/** The same goes for a crowd of this many whose badges would be, on average, this many pixels astray. */
const [CROWD, MAX_STRAY] = [60, 14];

/**
 * @param {Scene} scene
 * @param {Camera} camera
 * @param {string} picked
 */
export function layBadges(scene, camera, picked) {
  /** @type {Map<string, Badge>} By row. */
  const badges = new Map();
  const squads = [...scene.rows].filter(([, shape]) => shape.members && !shape.faint);
  // One that has dwindled needs its badge most.
  const isClose = squads.some(([, { dx, dy }]) => Math.hypot(dx, dy) * camera.scale >= BADGED_RADIUS);
  for (const [row, shape] of squads.filter(([it]) => isClose || it === picked)) {
    const { x, y, radius } = place(shape, camera);
    const isSeen = x > -radius && y > -radius && x < camera.width + radius && y < camera.height + radius;
    if (isSeen) badges.set(row, { x, y, half: 3 + 3.6 * Math.max(2, shape.glyph.length) });
  }
  const all = [...badges.values()];
  const homes = all.map((badge) => ({ ...badge }));
  const alone = new Map([...badges.keys()].flatMap((row, at) => (row === picked ? [[row, homes[at]]] : [])));
  if (all.length > MAX_NUDGED) return alone;
  for (let round = 0; round < NUDGE_ROUNDS && nudge(all); round++);
  const stray = all.reduce((sum, { x, y }, at) => sum + Math.hypot(x - homes[at].x, y - homes[at].y), 0) / all.length;
  return all.length > CROWD && stray > MAX_STRAY ? alone : badges;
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
