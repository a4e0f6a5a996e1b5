// Paints a scene. Shapes that look alike share paths, so that a thousand units take few calls.
import { BADGE_HALF_HEIGHT } from './badges.js';
import { CHALK, GROUND, HARM, INK, NEUTRAL, PAINTS, RING, TERRAIN, addDisc, addLine, bodyStyle, lookOf, paintPath, place } from './pens.js';
/** @import { Badge } from './badges.js' */
/** @import { Camera } from './camera.js' */
/** @import { Scene, Shape } from './frames.js' */
/** @import { Style } from './pens.js' */

/** In pixels: the sizes at which details appear. */
const [BAR_RADIUS, GLYPH_RADIUS, MEMBER_SPACING] = [4, 7, 12];
/** In pixels: a blow is at least this long, and keeps to its right so that the answer has room. */
const [LEAST_BLOW, BLOW_ASIDE] = [15, 4];
/** With more shapes than the first, so many share a path. Huge paths are as slow as tiny ones. */
const [FEW_SHAPES, BATCH_SHAPES] = [300, 16];
/** From the bottom up. */
const [AREAS, LINKS, BODIES, BADGES, DETAILS, BARS, SHADOWS, EVENTS, HALOS, RINGS] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

/**
 * @typedef {{path: Path2D, style: Style, size: number}} Batch
 * @typedef {{wrong: Set<string>, watched: Set<string>, picked: string, targets: boolean, rings: boolean}} Emphasis
 */

export class Painter {
  /** @type {Batch[][]} */
  #layers = Array.from({ length: RINGS + 1 }, () => []);
  /** @type {Map<string, Batch>} The batch that each style is filling. */
  #filling = new Map();
  /** @type {[text: string, x: number, y: number, size: number, colour: string][]} */
  #words = [];
  /** Whether each unit can afford a path of its own, and so cover those under it. */
  #few = true;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {Map<string, Badge>} badges
   */
  constructor(context, camera, badges) {
    this.badges = badges;
    this.context = context;
    this.camera = camera;
  }

  /**
   * @param {Scene} scene
   * @param {Emphasis} emphasis
   */
  paint(scene, { wrong, watched, picked, targets, rings }) {
    this.#few = scene.shapes.length <= FEW_SHAPES;
    for (const shape of scene.shapes) {
      this.#shape(shape);
      const target = (targets || shape.row === picked) && scene.rows.get(shape.target);
      if (target) this.#link(shape, target, shape.row === picked);
    }
    for (const [shape, progress] of scene.effects) {
      if (shape.kind === 'blow' || shape.kind === 'fatal') this.#blow(shape, scene, picked);
      else this.#shape(shape, progress);
    }
    for (const [row, shape] of rings ? scene.rows : []) if (wrong.has(row) || watched.has(row)) this.#ring(shape, wrong.has(row));
    this.#brackets(scene.rows.get(picked));

    const { context } = this;
    for (const [layer, batches] of this.#layers.entries()) {
      for (const { path, style } of batches) paintPath(context, path, style);
      if (layer === EVENTS) this.#write();
    }
  }

  /**
   * @param {number} layer
   * @param {string} key Stands for the style, which is only worked out once.
   * @param {() => Style} style
   */
  #path(layer, key, style) {
    let batch = this.#filling.get(layer + key);
    if (!batch || batch.size === BATCH_SHAPES) {
      batch = { path: new Path2D(), style: batch?.style ?? style(), size: 0 };
      this.#filling.set(layer + key, batch);
      this.#layers[layer].push(batch);
    }
    batch.size++;
    return batch.path;
  }

  /**
   * @param {Shape} shape
   * @param {number} [progress] How much of an event's time is over.
   */
  #shape(shape, progress) {
    const { camera } = this;
    const [x, y] = [camera.screenX(shape.x), camera.screenY(shape.y)];
    const [dx, dy] = [shape.dx * camera.scale, -shape.dy * camera.scale];
    const reach = Math.abs(dx) + Math.abs(dy) + (shape.kind === 'text' ? camera.width : 20);
    if (x < -reach || y < -reach || x > camera.width + reach || y > camera.height + reach) return;
    if (shape.kind === 'field') {
      this.#path(AREAS, 'field', () => ({ fill: GROUND, stroke: '#303a48' })).rect(x, y, dx, dy);
    } else if (shape.kind === 'circle' || shape.kind === 'rect') {
      this.#body(shape, progress !== undefined);
    } else if (shape.kind === 'line' || shape.kind === 'arrow') {
      this.#stroke(shape, [x, y, dx, dy], progress);
    } else if (shape.kind === 'text' && dx >= 5) {
      this.#words.push([shape.label, x, y, Math.min(Math.max(dx, 9), 15), PAINTS[NEUTRAL]]);
    } else if (shape.kind === 'death' && shape.dx) {
      const path = this.#path(EVENTS, 'death', () => ({ stroke: PAINTS[HARM], width: 2.5 }));
      addLine(path, [x - 6, y - 6], [x + 6, y + 6]);
      addLine(path, [x - 6, y + 6], [x + 6, y - 6]);
    }
  }

  /**
   * @param {Shape} shape
   * @param {boolean} isEvent
   */
  #body(shape, isEvent) {
    const { paint, faint, members, perRank } = shape;
    const { x, y, cos, sin, long, wide, radius, at } = place(shape, this.camera);
    const { colour, hollow } = lookOf(paint);
    const pathFor = (/** @type {boolean} */ thin) => {
      const layer = isEvent ? EVENTS : thin || paint === TERRAIN ? AREAS : BODIES;
      const own = this.#few && !thin ? shape.row : '';
      const tiny = radius < BAR_RADIUS;
      return this.#path(layer, `body ${paint} ${thin} ${tiny} ${own}`, () => bodyStyle(paint, thin, tiny));
    };
    const badge = !isEvent && members ? this.badges.get(shape.row) : undefined;
    const spacing = members && !faint ? (2 * wide) / perRank : 0;
    const inRanks = spacing >= MEMBER_SPACING;
    // From close by a squad is see-through, so that it hides nobody.
    const outline = badge || inRanks
      ? this.#path(AREAS, `squad ${paint}`, () => ({ fill: `${colour}22`, stroke: `${colour}90` }))
      : pathFor(faint);
    if (shape.kind === 'circle') addDisc(outline, x, y, radius);
    else addLine(outline, at(long, wide), at(long, -wide), at(-long, -wide), at(-long, wide), at(long, wide));
    const ranks = inRanks ? Math.ceil(members / perRank) : 0;
    for (let rank = 0; rank < ranks; rank++) {
      const files = Math.min(perRank, members - rank * perRank);
      for (let file = 0; file < files; file++) {
        const [across, down] = at(long - ((2 * rank + 1) * long) / ranks, ((files - 1) / 2 - file) * spacing);
        const member = this.#path(BODIES, `member ${paint}`, () => ({ ...bodyStyle(paint, false, true), alpha: 0.6 }));
        addDisc(member, across, down, Math.min(spacing, (2 * long) / ranks) * 0.25);
      }
    }
    if (faint || radius < BAR_RADIUS) return;

    if (shape.facing >= 0 && (shape.kind === 'circle' || paint >= PAINTS.length)) {
      const size = Math.min(Math.max(wide * 0.45, 2.5), 7);
      const nose = this.#path(badge ? LINKS : DETAILS, `nose ${paint}`, () => ({ fill: colour, alpha: badge ? 0.6 : 1 }));
      addLine(nose, at(long, size), at(long + size * 1.2, 0), at(long, -size));
    }
    if (badge) return this.#badge(shape, badge, [x, y]);
    const tall = shape.kind === 'rect' ? Math.abs(long * sin) + Math.abs(wide * cos) : radius;
    if (shape.health >= 0) {
      const [half, thick] = [Math.min(Math.max(radius * 0.6, 4), 16), radius < 9 ? 1.5 : 2.5];
      this.#health(shape, [x, y - tall - thick - 2, half, thick]);
    }
    const room = Math.min(Math.min(long, wide) * 1.4, (Math.max(long, wide) * 2.3) / shape.glyph.length, 12);
    if (shape.glyph && room >= GLYPH_RADIUS) this.#words.push([shape.glyph, x, y, room, hollow || inRanks ? colour : INK]);
  }

  /**
   * @param {Shape} shape
   * @param {number[]} onScreen
   */
  #health({ health }, [x, top, half, thick]) {
    this.#path(DETAILS, 'trough', () => ({ fill: '#56606e' })).rect(x - half, top, 2 * half, thick);
    this.#path(BARS, 'health', () => ({ fill: '#d5dde7' })).rect(x - half, top, (half * health) / 50, thick);
  }

  /**
   * @param {Shape} shape
   * @param {Badge} badge
   * @param {number[]} middle The squad's, from which the badge may have been nudged.
   */
  #badge(shape, { x, y, half }, middle) {
    const { colour, hollow } = lookOf(shape.paint);
    const top = y - BADGE_HALF_HEIGHT;
    addLine(this.#path(LINKS, `tether ${shape.paint}`, () => ({ stroke: colour })), middle, [x, y]);
    this.#path(BADGES, `badge ${shape.paint}`, () => bodyStyle(shape.paint, false)).roundRect(x - half, top + 3, 2 * half, 13, 3);
    if (shape.health >= 0) this.#health(shape, [x, top - 1, half, 2.5]);
    this.#words.push([shape.glyph, x, y + 1.5, 10, hollow ? colour : INK]);
  }

  /**
   * Where a row is seen on screen, and how far it reaches in a direction.
   * @param {Shape} shape
   */
  #spot(shape) {
    const badge = this.badges.get(shape.row);
    const { x, y, long, wide, radius } = place(shape, this.camera);
    const box = badge ? [badge.half, BADGE_HALF_HEIGHT] : shape.kind === 'rect' && shape.facing < 0 && [long, wide];
    const reach = (/** @type {number} */ right, /** @type {number} */ down) =>
      (box ? Math.min(box[0] / Math.abs(right), box[1] / Math.abs(down)) : Math.min(long, wide));
    return { x: badge?.x ?? x, y: badge?.y ?? y, radius: badge?.half ?? radius, reach };
  }

  /**
   * An arrow from the edge of one to the edge of the other. A picked unit's own are white.
   * @param {Shape} shape
   * @param {Scene} scene
   * @param {string} picked
   */
  #blow(shape, { rows }, picked) {
    const [from, to] = [shape.row, shape.target].map((row, end) => {
      const unit = rows.get(row);
      const [x, y] = [this.camera.screenX(shape.x + end * shape.dx), this.camera.screenY(shape.y + end * shape.dy)];
      return unit ? this.#spot(unit) : { x, y, reach: () => 0 };
    });
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    if (!length) return;
    const [right, down] = [(to.x - from.x) / length, (to.y - from.y) / length];
    const isFatal = shape.kind === 'fatal';
    // From far off there is no room for a head, and a crowd's arrows would hide it.
    if (length < LEAST_BLOW / 2 && !isFatal) {
      return addLine(this.#path(EVENTS, 'far blow', () => ({ stroke: PAINTS[HARM] })), [from.x, from.y], [to.x, to.y]);
    }
    const size = Math.min(1, length / LEAST_BLOW + (isFatal ? 0.5 : 0.1));
    const [start, end] = [from.reach(right, down), length - to.reach(right, down)];
    const lack = Math.max(0, LEAST_BLOW * size - (end - start)) / 2;
    const along = (/** @type {number} */ pixels, aside = 0) =>
      [from.x + right * pixels - down * (aside + BLOW_ASIDE * size), from.y + down * pixels + right * (aside + BLOW_ASIDE * size)];
    const [head, shaft] = isFatal ? [11 * size, 1.75 * size] : [8 * size, size];
    const [tail, tip] = [start - lack, end + lack];
    const half = [[tail, shaft], [tip - head, shaft], [tip - head, head * 0.55]];
    const points = [...half, [tip, 0], ...half.toReversed().map(([pixels, aside]) => [pixels, -aside])]
      .map(([pixels, aside]) => along(pixels, aside));
    const fill = picked && shape.row === picked ? CHALK : PAINTS[HARM];
    const alpha = !rows.has(picked) || [shape.row, shape.target].some((row) => row && picked.startsWith(row)) ? 1 : 0.45;
    addLine(this.#path(SHADOWS, `blow ${alpha}`, () => ({ stroke: INK, width: 2, alpha })), ...points, points[0]);
    addLine(this.#path(EVENTS, `blow ${fill} ${alpha}`, () => ({ fill, alpha })), ...points);
  }

  /**
   * @param {Shape} shape
   * @param {number[]} onScreen
   * @param {number} [progress]
   */
  #stroke({ kind, paint, faint }, [x, y, dx, dy], progress) {
    const { colour } = lookOf(paint);
    const [layer, width] = progress ? [EVENTS, 2] : [LINKS, faint ? 1 : 2];
    const path = this.#path(layer, `${kind} ${paint} ${faint}`, () => ({ stroke: colour, width, alpha: faint ? 0.4 : 1 }));
    if (kind === 'line') return addLine(path, [x, y], [x + dx, y + dy]);
    const length = Math.hypot(dx, dy) || 1;
    const along = (/** @type {number} */ pixels, aside = 0) =>
      [x + (dx * pixels - dy * aside) / length, y + (dy * pixels + dx * aside) / length];
    // One that has arrived shows the whole way, as that is all that a turn-based game sees of it.
    const tip = length * (progress ?? 1);
    const tail = tip < length ? Math.max(0, tip - Math.max(length / 4, 10)) : 0;
    const head = Math.min(7, (tip - tail) / 3);
    addLine(path, along(tail), along(tip));
    if (head > 2) addLine(path, along(tip - head, head / 2), along(tip), along(tip - head, -head / 2));
  }

  /**
   * @param {Shape} from
   * @param {Shape} to
   * @param {boolean} bold
   */
  #link(from, to, bold) {
    // Between neighbours the line would be hidden under the two.
    const apart = Math.hypot(to.x - from.x, to.y - from.y);
    if (apart < Math.min(from.dx, from.dy) + Math.min(to.dx, to.dy) || apart * this.camera.scale < BAR_RADIUS) return;
    const style = () => (bold ? { stroke: CHALK, dash: [2, 3] } : { stroke: lookOf(from.paint).colour, alpha: 0.45 });
    const ends = [from, to]
      .map((shape) => this.badges.get(shape.row) ?? { x: this.camera.screenX(shape.x), y: this.camera.screenY(shape.y) });
    addLine(this.#path(LINKS, `link ${from.paint} ${bold}`, style), ...ends.map(({ x, y }) => [x, y]));
  }

  /**
   * @param {Shape} shape
   * @param {boolean} now Whether it is wrong at this tick, rather than at another.
   */
  #ring(shape, now) {
    const { x, y, radius } = this.#spot(shape);
    const style = () => (now ? { stroke: RING, width: 2 } : { stroke: RING, width: 1.5, dash: [4, 4] });
    const [across, down] = [radius + 3, this.badges.has(shape.row) ? BADGE_HALF_HEIGHT + 3 : radius + 3];
    for (const path of [this.#path(HALOS, 'halo', () => ({ stroke: INK, width: 4 })), this.#path(RINGS, `ring ${now}`, style)]) {
      path.roundRect(x - across, y - down, 2 * across, 2 * down, this.badges.has(shape.row) ? 6 : across);
    }
  }

  /** @param {Shape | undefined} shape */
  #brackets(shape) {
    if (!shape) return;
    const { x, y, radius } = this.#spot(shape);
    const path = this.#path(RINGS, 'picked', () => ({ stroke: CHALK, width: 2 }));
    const [far, near] = [radius + 6, radius - 1];
    for (const [right, down] of [[1, 1], [1, -1], [-1, 1], [-1, -1]]) {
      addLine(path, [x + right * near, y + down * far], [x + right * far, y + down * far], [x + right * far, y + down * near]);
    }
  }

  #write() {
    const { context } = this;
    context.textAlign = 'center';
    context.textBaseline = 'middle';
    Object.assign(context, { strokeStyle: INK, lineWidth: 3, lineJoin: 'round' }).setLineDash([]);
    let current = 0;
    for (const [text, x, y, size, colour] of this.#words) {
      if (Math.round(size) !== current) context.font = `600 ${(current = Math.round(size))}px system-ui, sans-serif`;
      // Words on the ground may lie across anything.
      if (colour === PAINTS[NEUTRAL]) context.strokeText(text, x, y + 0.5);
      context.fillStyle = colour;
      context.fillText(text, x, y + 0.5);
    }
  }
}
