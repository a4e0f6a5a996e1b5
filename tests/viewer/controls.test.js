// The keyboard, the pointer, the address and the panes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  CHALK, FIRST_TEAM, HARM, SECOND_TEAM, box, click, clickAt, drag, eventsOf, film, filmDuel, open, paint, point, press, seek, settled,
  stateAt, text, tick, type, value,
} from './workshop.js';

const [DUEL, LAST] = [filmDuel(), 1200];
const [DEATH] = eventsOf('duel.replay', 'died');
const picked = (page) => text(page, '#picked-title .quiet');
const hash = (page) => page.evaluate(() => location.hash);
const focused = (page) => page.evaluate(() => document.activeElement.dataset.key ?? document.activeElement.id);

test('keys and buttons step, play, pause and change speed', async () => {
  const page = await open(DUEL);
  await press(page, 'ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowLeft');
  assert.equal(await tick(page), 2);
  await click(page, '#forward');
  await press(page, 'Shift+ArrowRight');
  assert.equal(await tick(page), 63);
  await page.keyboard.press(' ');
  await page.waitForFunction(() => document.querySelector('#tick').value > 70);
  await press(page, 'Space');
  assert.equal(await text(page, '#play'), 'Play');
  assert((await tick(page)) < LAST);
  await press(page, ...Array(6).fill('ArrowUp'));
  assert.equal(await value(page, '#speed'), '32');
  await click(page, '#play');
  assert.equal(await tick(page), LAST);
});

test('a link, the tick box and the timeline each go to a tick', async () => {
  const page = await open(DUEL, '#tick=77');
  assert.equal(await tick(page), 77);
  await page.evaluate(() => new Promise((done) => {
    addEventListener('hashchange', () => done());
    location.hash = 'tick=99999';
  }));
  await settled(page);
  assert.equal(await tick(page), LAST);
  await seek(page, 123);
  assert.equal(await tick(page), 123);
  await click(page, '#timeline');
  assert(Math.abs((await tick(page)) - LAST / 2) < LAST / 20);
});

test('an empty tick box, and the badge of a match with no finding, go nowhere', async () => {
  const page = await open(DUEL, '#tick=77');
  await seek(page, '');
  assert.equal(await tick(page), 77);
  await press(page, 'g');
  await click(page, '#verdict', 'in-sync');
  assert.equal(await tick(page), 77);
});

test('the address follows the tick and the picked unit, and Link copies it', async () => {
  const page = await open(DUEL, '#tick=77');
  await press(page, 'ArrowRight', 'n', 'n');
  assert.equal(await hash(page), '#tick=78&row=units[1]');
  await click(page, '#link');
  await page.waitForFunction(() => document.querySelector('#link').textContent === 'Copied');
  await press(page, '/', 'Control+v');
  assert.equal(await value(page, '#history input'), await page.evaluate(() => location.href));
  await click(page, '#unpick');
  assert.equal(await hash(page), '#tick=78');
  const linked = await open(DUEL, '#tick=78&row=units[1]');
  assert.deepEqual([await tick(linked), await picked(linked)], [78, 'units[1]']);
});

test('the timeline marks the command and the death', async () => {
  const page = await open(DUEL);
  await press(page, ']');
  assert.equal(await tick(page), 30);
  assert.equal((await paint(page, HARM)).count, 0);
  await press(page, ']');
  assert.equal(await tick(page), DEATH.tick);
  assert((await paint(page, HARM)).count > 0);
  await press(page, 'Home');
  const { x, y } = await paint(page, HARM, '#timeline');
  await clickAt(page, '#timeline', { x: x + 2, y });
  assert.equal(await tick(page), DEATH.tick);
});

test('the pointer and the keys pan and zoom, which frees the camera', async () => {
  const page = await open(DUEL);
  const start = await paint(page, FIRST_TEAM);
  await drag(page, '.field > canvas', 50, -30);
  assert.equal(await value(page, '#follow'), 'nothing');
  await press(page, 'a');
  const moved = await paint(page, FIRST_TEAM);
  assert.deepEqual([moved.x - start.x, moved.y - start.y].map(Math.round), [130, -30]);
  const apart = async () => (await paint(page, SECOND_TEAM)).x - (await paint(page, FIRST_TEAM)).x;
  await press(page, 'f');
  const fitted = await apart();
  await page.mouse.wheel({ deltaY: 300 });
  await page.waitForFunction(() => new Promise((done) => setTimeout(done, 200, true)));
  await settled(page);
  const far = await apart();
  assert(far < fitted * 0.8, `${far} ${fitted}`);
  await press(page, '+');
  assert((await apart()) > far * 1.2);
});

test('the camera keeps a followed unit in the middle', async () => {
  const page = await open(film('arena-pack'), '#tick=0&row=fighters[0]');
  const { width, height } = await box(page, '.field > canvas');
  for (const to of [0, 200, 500]) {
    await seek(page, to);
    await press(page, ...(to ? [] : ['t']));
    const { x, y, count } = await paint(page, CHALK);
    assert(count > 0 && Math.hypot(x - width / 2, y - height / 2) < 15, `tick ${to}: ${x}, ${y}`);
  }
});

test('the camera follows the fight, so nobody dies off the screen', async () => {
  film('arena-pack');
  const deaths = eventsOf('arena-pack.replay', 'died');
  assert(deaths.length > 3);
  const page = await open('arena-pack.html');
  assert.equal(await value(page, '#follow'), 'fight');
  for (const death of deaths) {
    // A picked unit has white brackets.
    await page.evaluate((row) => new Promise((done) => {
      addEventListener('hashchange', () => done(), { once: true });
      location.hash = `tick=0&row=${row}`;
    }), `fighters[${death.who}]`);
    await settled(page);
    // Back to the view that the page opens with.
    await press(page, 'f', 'f', 'c');
    assert.equal(await value(page, '#follow'), 'fight');
    await seek(page, death.tick);
    assert((await paint(page, CHALK)).count > 50, JSON.stringify(death));
  }
});

test('N starts with the units and not the walls, and Shift+N goes back', async () => {
  const page = await open(film('siege', 'siege', '--ticks', '5'));
  await press(page, 'n');
  assert.equal(await picked(page), 'units[0]');
  await press(page, 'n', 'n', 'Shift+N');
  assert.equal(await picked(page), 'units[1]');
  await press(page, 'Escape', 'Shift+N');
  assert.equal(await picked(page), `units[${stateAt('siege.replay', 0).units.length - 1}]`);
});

test('stepping keeps the focus, and arrows in a list leave the speed alone', async () => {
  const page = await open(DUEL, '#tick=40&row=units[0]');
  await page.focus('#picked [data-key="units[0].health"]');
  const before = await text(page, '#picked-body');
  await press(page, 'Shift+ArrowRight');
  assert.notEqual(await text(page, '#picked-body'), before);
  assert.equal(await focused(page), 'units[0].health');
  await press(page, 'ArrowDown');
  assert.equal(await focused(page), 'units[0].wound');
  await page.focus('#history .lines');
  await press(page, 'Home', 'ArrowDown');
  assert.deepEqual([await tick(page), await value(page, '#speed')], [30, '1']);
  await click(page, '#forward');
  assert.equal(await focused(page), 'forward');
});

test('the tip under a resting pointer changes with the tick', async () => {
  const page = await open(DUEL, `#tick=${DEATH.tick - 1}&row=units[1]`);
  const { width, height } = await box(page, '.field > canvas');
  await point(page, '.field > canvas', { x: width / 2, y: height / 2 });
  assert.match(await text(page, '.tip'), /units\[1\] · [1-9]\d*%$/);
  await press(page, 'ArrowRight');
  assert.match(await text(page, '.tip'), /units\[1\] · 0%$/);
});

test('panes fold and resize', async () => {
  const page = await open(DUEL, '#tick=40&row=units[0]');
  const height = async () => Math.round((await box(page, '#picked')).height);
  const [start, { width }] = [await height(), await box(page, '#side')];
  await drag(page, '#inspector .grip', 0, 60);
  assert(Math.abs((await height()) - start - 60) <= 2);
  await click(page, '#inspector .fold');
  assert((await height()) > start + 130);
  await click(page, '#picked .fold');
  assert((await height()) < 35);
  await drag(page, '#side-grip', -100, 0);
  assert.equal((await box(page, '#side')).width, width + 100);
  await click(page, '#tab-log');
  await type(page, '#log input', 'killed');
  assert((await box(page, '#log .line')).height > 0);
});
