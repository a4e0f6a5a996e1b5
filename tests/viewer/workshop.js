// A folder in which the real binary makes pages, and a browser that opens them from there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { after, afterEach } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

assert(process.env.REENACT, 'set REENACT to the path of the binary');
const BINARY = resolve(process.env.REENACT);
const FIXTURES = new URL('../../replay/tests/library/pages/', import.meta.url);

const executablePath = (process.env.PATH ?? '').split(delimiter)
  .flatMap((directory) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(directory, name)))
  .find(existsSync);
assert(executablePath, 'chromium is not on PATH');

const folder = mkdtempSync(join(tmpdir(), 'reenact-viewer-'));
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
const context = await browser.newContext({ viewport: { width: 1200, height: 760 }, offline: true });
context.setDefaultTimeout(20_000);
/** What no page may do: fail, complain, raise a dialog, or ask for anything. */
export const mishaps = [];

afterEach(async () => {
  await Promise.all(context.pages().map((page) => page.close()));
  assert.deepEqual(mishaps.splice(0), []);
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const path = (name) => join(folder, name);

export function run(...args) {
  return spawnSync(BINARY, args, { cwd: folder, encoding: 'utf8' });
}

/** Runs a command that must succeed, and returns what it printed. */
export function reenact(...args) {
  const { status, stdout, stderr, error } = run(...args);
  assert.equal(status, 0, `${args.join(' ')}: ${error ?? stderr}`);
  return stdout;
}

export function stateAt(replay, at) {
  return JSON.parse(reenact('state', replay, '--tick', String(at), '--json'));
}

export async function open(name, hash = '') {
  const page = await context.newPage();
  page.on('pageerror', (error) => mishaps.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && mishaps.push(message.text()));
  page.on('dialog', (dialog) => mishaps.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => request.isNavigationRequest() || mishaps.push(`request: ${request.url()}`));
  await page.goto(pathToFileURL(path(name)) + hash);
  await settled(page);
  return page;
}

/**
 * Opens the binary's page around data that the library's tests keep up to date. It comes from a
 * game with faults, which the binary's own games lack.
 */
export function openFixture(name, around, edit = (data) => data) {
  const data = JSON.stringify(edit(JSON.parse(readFileSync(new URL(`${name}.json`, FIXTURES), 'utf8'))));
  const html = readFileSync(path(around), 'utf8').replace(/(?<=json">).*(?=<\/script>)/, () => data);
  writeFileSync(path(`${name}.html`), html);
  return open(`${name}.html`);
}

export function settled(page) {
  return page.waitForSelector('body[aria-busy=false]');
}

export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settled(page);
  }
}

export async function click(page, selector, options) {
  await page.locator(selector).first().click(options);
  await settled(page);
}

export async function tick(page) {
  return Number(await page.inputValue('#tick'));
}

/** How many pixels of a canvas have a colour, and where their middle is. */
export function paint(page, colour, selector = '.field > canvas', nth = 0) {
  return page.locator(selector).nth(nth).evaluate((canvas, hex) => {
    const wanted = hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
    const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    let [count, x, y] = [0, 0, 0];
    for (let pixel = 0; pixel * 4 < data.length; pixel++) {
      if (wanted.some((channel, index) => Math.abs(data[pixel * 4 + index] - channel) > 6)) continue;
      [count, x, y] = [count + 1, x + (pixel % width), y + Math.floor(pixel / width)];
    }
    return { count, x: x / count, y: y / count };
  }, colour);
}
