// Paints a scene. Shapes that look alike share paths, so that a thousand units take few calls.
/** @import { Camera } from './camera.js' */
/** @import { Scene, Shape } from './frames.js' */

/** Terrain, stone, neutral, harm and help; then the teams', from Okabe and Ito's palette. */
const PAINTS = ['#4a5f58', '#8d96a3', '#ded8c8', '#ff7a59', '#5fe0b7'];
const TEAM_PAINTS = ['#56b4e9', '#e69f00', '#cc79a7', '#009e73', '#f0e442', '#d55e00', '#4f86e8'];
const [TERRAIN, NEUTRAL, HARM] = [0, 2, 3];
const [GROUND, INK, CHALK, RING] = ['#181e24', '#0b0e12', '#f4f6f8', '#f0e442'];
/** In pixels: no unit is drawn smaller than the first, and details appear at the others. */
const [LEAST_RADIUS, BAR_RADIUS, GLYPH_RADIUS, MEMBER_SPACING] = [2, 4, 7, 12];
/** With more shapes than the first, so many share a path. Huge paths are as slow as tiny ones. */
const [FEW_SHAPES, BATCH_SHAPES] = [300, 16];
const TURN = 2 * Math.PI;
/** From the bottom up. */
const [AREAS, LINKS, BODIES, DETAILS, BARS, EVENTS, HALOS, RINGS] = [0, 1, 2, 3, 4, 5, 6, 7];

/**
 * @typedef {{fill?: string, stroke?: string, width?: number, dash?: number[], alpha?: number}} Style
 * @typedef {{path: Path2D, style: Style, size: number}} Batch
 * @typedef {{wrong: Set<string>, watched: Set<string>, picked: string, targets: boolean}} Emphasis
 */

/**
 * Teams differ in more than colour: every other one is hollow, and every other pair is dashed.
 * @param {number} paint
 */
function lookOf(paint) {
  const team = paint - PAINTS.length;
  const colour = team < 0 ? PAINTS[paint] : TEAM_PAINTS[team % TEAM_PAINTS.length];
  return { colour, hollow: team > 0 && team % 2 === 1, dash: team > 0 && team % 4 > 1 ? [3, 2] : [] };
}

/**
 * @param {number} paint
 * @param {boolean} faint
 * @returns {Style}
 */
function bodyStyle(paint, faint, tiny = false) {
  const { colour, hollow, dash } = lookOf(paint);
  if (tiny && !faint) return hollow ? { stroke: colour } : { fill: colour };
  if (faint || paint === TERRAIN) return { fill: `${colour}${faint ? '1c' : '40'}`, stroke: `${colour}70`, dash };
  if (hollow) return { fill: INK, stroke: colour, width: 1.75, dash };
  return { fill: colour, stroke: dash.length ? CHALK : INK, dash };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Path2D} path
 * @param {Style} style
 */
function paintPath(context, path, { fill, stroke, width = 1, dash = [], alpha = 1 }) {
  context.globalAlpha = alpha;
  if (fill) {
    context.fillStyle = fill;
    context.fill(path);
  }
  if (stroke) {
    context.strokeStyle = stroke;
    context.lineWidth = width;
    context.setLineDash(dash);
    context.stroke(path);
  }
  context.globalAlpha = 1;
}

/**
 * A team's look, 14 pixels square.
 * @param {CanvasRenderingContext2D} context
 * @param {number} paint
 */
export function paintSwatch(context, paint) {
  paintPath(context, new Path2D('M2 2h10v10h-10z'), bodyStyle(paint, false));
}

/**
 * @param {Path2D} path
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function addDisc(path, x, y, radius) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, TURN);
}

/**
 * @param {Path2D} path
 * @param {number[][]} points
 */
function addLine(path, ...points) {
  path.moveTo(points[0][0], points[0][1]);
  for (let at = 1; at < points.length; at++) path.lineTo(points[at][0], points[at][1]);
}

/**
 * Where a shape is on screen. `at` gives the point so many pixels ahead of it and to its left.
 * @param {Shape} shape
 * @param {Camera} camera
 */
export function place(shape, camera) {
  const [x, y] = [camera.screenX(shape.x), camera.screenY(shape.y)];
  const angle = (Math.max(shape.facing, 0) * TURN) / 360;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const long = Math.max(shape.dx * camera.scale, LEAST_RADIUS / (shape.kind === 'rect' ? 2 : 1));
  const wide = Math.max(shape.dy * camera.scale, LEAST_RADIUS / (shape.kind === 'rect' ? 2 : 1));
  const radius = shape.kind === 'rect' ? Math.hypot(long, wide) : long;
  const at = (/** @type {number} */ ahead, /** @type {number} */ left) =>
    [x + ahead * cos - left * sin, y - ahead * sin - left * cos];
  return { x, y, cos, sin, long, wide, radius, at };
}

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
   */
  constructor(context, camera) {
    this.context = context;
    this.camera = camera;
  }

  /**
   * @param {Scene} scene
   * @param {Emphasis} emphasis
   */
  paint(scene, { wrong, watched, picked, targets }) {
    this.#few = scene.shapes.length <= FEW_SHAPES;
    for (const shape of scene.shapes) {
      this.#shape(shape);
      const target = (targets || shape.row === picked) && scene.rows.get(shape.target);
      if (target) this.#link(shape, target, shape.row === picked);
    }
    for (const [shape, progress] of scene.effects) this.#shape(shape, progress);
    for (const row of new Set([...wrong, ...watched])) this.#ring(scene.rows.get(row), wrong.has(row));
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
    const spacing = members && !faint ? (2 * wide) / perRank : 0;
    const inRanks = spacing >= MEMBER_SPACING;
    if (shape.kind === 'circle') addDisc(pathFor(faint), x, y, radius);
    else addLine(pathFor(faint || inRanks), at(long, wide), at(long, -wide), at(-long, -wide), at(-long, wide), at(long, wide));
    const ranks = inRanks ? Math.ceil(members / perRank) : 0;
    for (let rank = 0; rank < ranks; rank++) {
      const files = Math.min(perRank, members - rank * perRank);
      for (let file = 0; file < files; file++) {
        const [across, down] = at(long - ((2 * rank + 1) * long) / ranks, ((files - 1) / 2 - file) * spacing);
        addDisc(pathFor(false), across, down, Math.min(spacing, (2 * long) / ranks) * (hollow ? 0.3 : 0.36));
      }
    }
    if (faint || radius < BAR_RADIUS) return;

    if (shape.facing >= 0 && (shape.kind === 'circle' || paint >= PAINTS.length)) {
      const size = Math.min(Math.max(wide * 0.45, 2.5), 7);
      const nose = this.#path(DETAILS, `nose ${paint}`, () => ({ fill: colour }));
      addLine(nose, at(long, size), at(long + size * 1.2, 0), at(long, -size));
    }
    const tall = shape.kind === 'rect' ? Math.abs(long * sin) + Math.abs(wide * cos) : radius;
    if (shape.health >= 0) {
      const [half, thick] = [Math.min(Math.max(radius * 0.6, 4), 16), radius < 9 ? 1.5 : 2.5];
      const top = y - tall - thick - 2;
      this.#path(DETAILS, 'trough', () => ({ fill: '#56606e' })).rect(x - half, top, 2 * half, thick);
      this.#path(BARS, 'health', () => ({ fill: '#d5dde7' })).rect(x - half, top, (half * shape.health) / 50, thick);
    }
    const room = Math.min(Math.min(long, wide) * 1.4, (Math.max(long, wide) * 2.3) / shape.glyph.length, 12);
    if (shape.glyph && inRanks) this.#words.push([shape.glyph, x, y + tall + 7, 10, colour]);
    else if (shape.glyph && room >= GLYPH_RADIUS) this.#words.push([shape.glyph, x, y, room, hollow ? colour : INK]);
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
    const style = () => (bold ? { stroke: CHALK, width: 1.5 } : { stroke: lookOf(from.paint).colour, alpha: 0.45 });
    const ends = [from, to].map(({ x, y }) => [this.camera.screenX(x), this.camera.screenY(y)]);
    addLine(this.#path(LINKS, `link ${from.paint} ${bold}`, style), ...ends);
  }

  /**
   * @param {Shape | undefined} shape
   * @param {boolean} now Whether it is wrong at this tick, rather than at another.
   */
  #ring(shape, now) {
    if (!shape) return;
    const { x, y, radius } = place(shape, this.camera);
    const style = () => (now ? { stroke: RING, width: 2.5 } : { stroke: RING, width: 1.5, dash: [4, 4] });
    addDisc(this.#path(HALOS, 'halo', () => ({ stroke: INK, width: 5 })), x, y, radius + 7);
    addDisc(this.#path(RINGS, `ring ${now}`, style), x, y, radius + 7);
  }

  /** @param {Shape | undefined} shape */
  #brackets(shape) {
    if (!shape) return;
    const { x, y, radius } = place(shape, this.camera);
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
    let current = 0;
    for (const [text, x, y, size, colour] of this.#words) {
      if (Math.round(size) !== current) context.font = `600 ${(current = Math.round(size))}px system-ui, sans-serif`;
      context.fillStyle = colour;
      context.fillText(text, x, y + 0.5);
    }
  }
}
