// A folder in which the real binary makes pages, and a browser that opens them from there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { after, afterEach } from 'node:test';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';

assert(process.env.REENACT, 'set REENACT to the path of the binary');
const BINARY = resolve(process.env.REENACT);
const FIXTURES = new URL('../../replay/tests/library/pages/', import.meta.url);
export const [FIRST_TEAM, SECOND_TEAM, RING, HARM, CHALK] = ['#56b4e9', '#e69f00', '#f0e442', '#ff7a59', '#f4f6f8'];
export const HOSTILE = '</script><img src=x onerror=alert(1)>';

const isFirefox = process.env.REENACT_BROWSER === 'firefox';
const names = isFirefox ? ['firefox-esr', 'firefox'] : ['chromium', 'chromium-browser', 'google-chrome'];
const executablePath = (process.env.PATH ?? '').split(delimiter)
  .flatMap((directory) => names.map((name) => join(directory, name)))
  .find(existsSync);
assert(executablePath, `${names[0]} is not on PATH`);

const folder = mkdtempSync(join(tmpdir(), 'reenact-viewer-'));
const flags = ['--disable-gpu', '--disable-quic', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
const browser = await puppeteer.launch({ executablePath, ...(isFirefox ? { browser: 'firefox' } : { args: flags }) });
const pages = [];
/** What no page may do: fail, complain, raise a dialog, or ask for anything. */
export const mishaps = [];

afterEach(async () => {
  for (const page of pages.splice(0)) await page.close();
  assert.deepEqual(mishaps.splice(0), []);
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const path = (name) => join(folder, name);

export function run(...args) {
  return spawnSync(BINARY, args, { cwd: folder, encoding: 'utf8', maxBuffer: 1 << 26 });
}

/** Runs a command that must succeed, and returns what it printed. */
export function reenact(...args) {
  const { status, stdout, stderr, error } = run(...args);
  assert.equal(status, 0, `${args.join(' ')}: ${error ?? stderr}`);
  return stdout;
}

/** Makes `NAME.replay` and `NAME.html` of a scenario, unless they are there. */
export function film(name, scenario = name, ...options) {
  if (!existsSync(path(`${name}.html`))) {
    reenact('record', scenario, '-o', `${name}.replay`, ...options);
    reenact('view', `${name}.replay`, '-o', `${name}.html`);
  }
  return `${name}.html`;
}

/** The archers shoot the swordsmen, who have little health, from tick 30 on. */
export function filmDuel() {
  writeFileSync(path('duel.toml'), `
game = "battle"
seconds = 20
map = { width = 80, height = 60 }
owner = [{ name = "rome", nation = "rome" }, { name = "carthage", nation = "carthage" }]
troop = [
  { name = "${HOSTILE}", owner = "rome", kind = "archer", at = [25, 30] },
  { name = "prey", owner = "carthage", kind = "swordsman", at = [45, 30], facing = 180 },
  { name = "reserve", owner = "carthage", kind = "swordsman", at = [70, 50] },
]
stats = [{ kind = "swordsman", health = 20 }]
order = [{ second = 0.5, owner = "rome", attack = { units = "${HOSTILE}", target = "prey" } }]
`);
  return film('duel', 'duel.toml', '--label', `note=${HOSTILE}`);
}

export function stateAt(replay, at) {
  return JSON.parse(reenact('state', replay, '--tick', String(at), '--json'));
}

/** The events of one kind, each with its tick. */
export function eventsOf(replay, kind) {
  const all = reenact('export', replay, '--events').trim().split('\n').map((line) => JSON.parse(line));
  return all.filter(({ event }) => event[kind]).map((line) => ({ tick: line.tick, ...line.event[kind] }));
}

export async function open(name, hash = '', viewport = { width: 1024, height: 640 }) {
  const page = await browser.newPage();
  pages.push(page);
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => mishaps.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && mishaps.push(message.text()));
  page.on('dialog', (dialog) => mishaps.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  // Firefox draws its own controls from `data:` and `chrome:` addresses.
  page.on('request', (request) => request.isNavigationRequest() || /^(data|chrome):/.test(request.url()) || mishaps.push(`request: ${request.url()}`));
  await page.setViewport(viewport);
  await page.goto(pathToFileURL(path(name)) + hash);
  await settled(page);
  return page;
}

/**
 * Opens the binary's page around data that the library's tests keep up to date. It comes from a
 * game with faults, which the binary's own games lack.
 */
export function openFixture(name, edit = (data) => data) {
  const data = JSON.stringify(edit(JSON.parse(readFileSync(new URL(`${name}.json`, FIXTURES), 'utf8')))).replaceAll('<', '\\u003c');
  const html = readFileSync(path(film('mud-duel')), 'utf8').replace(/(?<=json">).*(?=<\/script>)/, () => data);
  writeFileSync(path(`${name}.html`), html);
  return open(`${name}.html`);
}

export async function settled(page) {
  const failure = await page.evaluate(async () => {
    const shown = document.querySelector('#failure');
    const deadline = performance.now() + 20_000;
    // A frame that resizes a pane asks for one more, but only after its own callbacks have run.
    for (let idle = 0; idle < 2 && shown.hidden && performance.now() < deadline;) {
      await new Promise(requestAnimationFrame);
      idle = document.body.ariaBusy === 'false' ? idle + 1 : 0;
    }
    return shown.textContent || (document.body.ariaBusy === 'false' ? '' : 'the page stays busy');
  });
  assert.equal(failure, '');
}

/** A key may have modifiers, as `Shift+N` has. */
export async function press(page, ...keys) {
  for (const chord of keys) {
    const [key, ...held] = chord.split(/\+(?=.)/).reverse();
    for (const modifier of held) await page.keyboard.down(modifier);
    await page.keyboard.press(key === 'Space' ? ' ' : key);
    for (const modifier of held) await page.keyboard.up(modifier);
    await settled(page);
  }
}

/** Clicks the first match, or the first whose text starts with `start`. */
export async function click(page, selector, start = '') {
  const element = await page.evaluateHandle((css, words) => {
    const found = [...document.querySelectorAll(css)].find((it) => it.textContent.startsWith(words));
    found?.scrollIntoView({ block: 'nearest' });
    return found;
  }, selector, start);
  assert(element.asElement(), `there is no ${selector} ${start}`);
  await settled(page);
  await element.click();
  await settled(page);
}

export function box(page, selector) {
  return page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
}

/** Moves the pointer to a place within an element. */
export async function point(page, selector, { x, y }) {
  const { left, top } = await box(page, selector);
  await page.mouse.move(Math.round(left + x), Math.round(top + y));
  await settled(page);
}

export async function clickAt(page, selector, place) {
  await point(page, selector, place);
  await page.mouse.down();
  await page.mouse.up();
  await settled(page);
}

export async function drag(page, selector, right, down) {
  const { left, top, width, height } = await box(page, selector);
  const [x, y] = [left + width / 2, top + height / 2].map(Math.round);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + right, y + down);
  await page.mouse.up();
  await settled(page);
}

/** Types over what an input holds. */
export async function type(page, selector, words) {
  await page.$eval(selector, (input) => (input.focus(), input.select()));
  await page.keyboard.press('Backspace');
  await page.keyboard.type(words);
  await settled(page);
}

export async function seek(page, to) {
  await type(page, '#tick', String(to));
  await press(page, 'Enter');
}

export const text = (page, selector) => page.$eval(selector, (element) => element.textContent);
export const texts = (page, selector) => page.$$eval(selector, (all) => all.map((element) => element.textContent));
export const value = (page, selector) => page.$eval(selector, (input) => input.value);
export const tick = async (page) => Number(await value(page, '#tick'));
export const labels = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.getAttribute('aria-label')));
export const ringed = async (page, side = 0) => (await labels(page, '.field > canvas'))[side];

/** What the tree in a section shows for fields of this name. */
export function field(page, section, name) {
  const leaves = (all, key) => all.filter((leaf) => leaf.firstChild.textContent === key).map((leaf) => leaf.lastChild.textContent);
  return page.$$eval(`${section} .leaf`, leaves, name);
}

/** How many pixels of a canvas have a colour, where their middle is, and how many each column has. */
export function paint(page, colour, selector = '.field > canvas', nth = 0) {
  return page.$$eval(selector, (canvases, hex, index) => {
    const [canvas, wanted] = [canvases[index], hex.match(/\w\w/g).map((pair) => parseInt(pair, 16))];
    const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const columns = Array(width).fill(0);
    let [count, x, y] = [0, 0, 0];
    for (let pixel = 0; pixel * 4 < data.length; pixel++) {
      if (data[pixel * 4 + 3] < 200 || wanted.some((channel, at) => Math.abs(data[pixel * 4 + at] - channel) > 6)) continue;
      [count, x, y] = [count + 1, x + (pixel % width), y + Math.floor(pixel / width)];
      columns[pixel % width]++;
    }
    return { count, x: x / count, y: y / count, columns };
  }, colour, nth);
}
