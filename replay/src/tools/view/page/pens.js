// The colours and outlines that things are painted with, and the geometry of a shape on screen.
/** @import { Camera } from './camera.js' */
/** @import { Shape } from './frames.js' */

/** @typedef {{fill?: string, stroke?: string, width?: number, dash?: number[], alpha?: number}} Style */

/** Terrain, stone, neutral, harm and help; then the teams', from Okabe and Ito's palette. */
export const PAINTS = ['#4a5f58', '#8d96a3', '#ded8c8', '#ff7a59', '#5fe0b7'];
const TEAM_PAINTS = ['#56b4e9', '#e69f00', '#cc79a7', '#009e73', '#f0e442', '#d55e00', '#4f86e8'];
export const [TERRAIN, NEUTRAL, HARM] = [0, 2, 3];
export const [GROUND, INK, CHALK, RING] = ['#181e24', '#0b0e12', '#f4f6f8', '#f0e442'];
/** In pixels: no unit is drawn smaller. */
const LEAST_RADIUS = 2;
const TURN = 2 * Math.PI;

/**
 * Teams differ in more than colour: every other one is hollow, and every other pair is dashed.
 * @param {number} paint
 */
export function lookOf(paint) {
  const team = paint - PAINTS.length;
  const colour = team < 0 ? PAINTS[paint] : TEAM_PAINTS[team % TEAM_PAINTS.length];
  return { colour, hollow: team > 0 && team % 2 === 1, dash: team > 0 && team % 4 > 1 ? [3, 2] : [] };
}

/**
 * @param {number} paint
 * @param {boolean} faint
 * @returns {Style}
 */
export function bodyStyle(paint, faint, tiny = false) {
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
export function paintPath(context, path, { fill, stroke, width = 1, dash = [], alpha = 1 }) {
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
export function addDisc(path, x, y, radius) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, TURN);
}

/**
 * @param {Path2D} path
 * @param {number[][]} points
 */
export function addLine(path, ...points) {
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
