import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { click, mishaps, open, openFixture, paint, path, press, reenact, run, settled, stateAt, tick } from './workshop.js';

const HOSTILE = '</script><img src=x onerror=alert(1)>';
const [FIRST_TEAM, SECOND_TEAM, RING, DEATH] = ['#56b4e9', '#e69f00', '#f0e442', '#ff7a59'];

// The archers shoot the swordsmen, who have little health, from tick 30 on.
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
reenact('record', 'duel.toml', '-o', 'duel.replay', '--label', `note=${HOSTILE}`);
reenact('view', 'duel.replay', '-o', 'duel.html');
const LAST = 1200;

const ringed = (page, side = 0) => page.locator('.field > canvas').nth(side).getAttribute('aria-label');
const field = (page, section, name) => page.locator(`${section} .leaf:has(> .key:text-is("${name}"))`).allTextContents();

for (const scenario of ['siege', 'arena-pack', 'tactics-field-battle', 'mud-orc-cave']) {
  test(`${scenario} draws both teams, and changes`, async () => {
    reenact('record', scenario, '-o', `${scenario}.replay`, '--ticks', '30');
    reenact('view', `${scenario}.replay`, '-o', `${scenario}.html`);
    const page = await open(`${scenario}.html`);
    for (const team of [FIRST_TEAM, SECOND_TEAM]) assert((await paint(page, team)).count > 20, team);
    const picture = () => page.locator('.field > canvas').evaluate((canvas) => canvas.toDataURL());
    const before = await picture();
    await press(page, 'End');
    assert.notEqual(await picture(), before);
  });
}

test('keys and buttons step, play, pause and change speed', async () => {
  const page = await open('duel.html');
  await press(page, 'ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowLeft');
  assert.equal(await tick(page), 2);
  await click(page, '#forward');
  await press(page, 'Shift+ArrowRight');
  assert.equal(await tick(page), 63);
  await page.keyboard.press('Space');
  await page.waitForFunction(() => document.querySelector('#tick').value > 70);
  await press(page, 'Space');
  assert.equal(await page.textContent('#play'), 'Play');
  assert((await tick(page)) < LAST);
  await press(page, ...Array(6).fill('ArrowUp'));
  assert.equal(await page.inputValue('#speed'), '32');
  await click(page, '#play');
  assert.equal(await tick(page), LAST);
});

test('a link, the tick box and the timeline each go to a tick', async () => {
  const page = await open('duel.html', '#tick=77');
  assert.equal(await tick(page), 77);
  await page.evaluate(() => new Promise((done) => {
    addEventListener('hashchange', done);
    location.hash = 'tick=99999';
  }));
  await settled(page);
  assert.equal(await tick(page), LAST);
  await page.fill('#tick', '123');
  await press(page, 'Enter');
  assert.equal(await page.getAttribute('#link', 'href'), '#tick=123');
  await click(page, '#timeline');
  assert(Math.abs((await tick(page)) - LAST / 2) < LAST / 20);
});

test('the timeline marks the command and the death', async () => {
  const events = reenact('export', 'duel.replay', '--events').trim().split('\n');
  const death = JSON.parse(events.find((line) => line.includes('"died"'))).tick;
  const page = await open('duel.html');
  await press(page, ']');
  assert.equal(await tick(page), 30);
  await click(page, '#tab-commands');
  assert.match(await page.textContent('.command.now'), /"attack"/);
  assert.equal((await paint(page, DEATH)).count, 0);
  await press(page, ']');
  assert.equal(await tick(page), death);
  assert((await paint(page, DEATH)).count > 0);
  await press(page, 'Home');
  const { x, y } = await paint(page, DEATH, '#timeline');
  await click(page, '#timeline', { position: { x: x + 2, y } });
  assert.equal(await tick(page), death);
});

test('an arrow flies from the archers to their target', async () => {
  const events = reenact('export', 'duel.replay', '--events').trim().split('\n').map((line) => JSON.parse(line));
  const shot = events.find(({ event }) => event.projectile);
  const page = await open('duel.html', `#tick=${shot.tick - 1}`);
  await press(page, 't');
  const before = await paint(page, FIRST_TEAM);
  await press(page, ...Array(Math.floor(shot.event.projectile.flight / 2)).fill('ArrowRight'));
  const during = await paint(page, FIRST_TEAM);
  assert(during.count > before.count && during.x > before.x, JSON.stringify({ before, during }));
});

test('the pointer and the keys pan and zoom', async () => {
  const page = await open('duel.html');
  const start = await paint(page, FIRST_TEAM);
  await page.mouse.move(400, 400);
  await page.mouse.down();
  await page.mouse.move(450, 370);
  await page.mouse.up();
  await press(page, 'a');
  const moved = await paint(page, FIRST_TEAM);
  assert.deepEqual([moved.x - start.x, moved.y - start.y].map(Math.round), [130, -30]);
  await page.mouse.wheel(0, 300);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await settled(page);
  const far = await paint(page, FIRST_TEAM);
  assert(far.count < start.count);
  await press(page, '+');
  assert((await paint(page, FIRST_TEAM)).count > far.count);
});

test('a click shows the fields that `state` prints, and names stay text', async () => {
  const page = await open('duel.html', '#tick=100');
  const { x, y } = await paint(page, FIRST_TEAM);
  await click(page, '.field > canvas', { position: { x, y } });
  assert.equal(await page.textContent('#picked h2 > span'), `${HOSTILE} (archer) units[0]`);
  await click(page, '#picked summary:has-text("position")');
  const { position, health } = stateAt('duel.replay', 100).units[0];
  assert.deepEqual(await field(page, '#picked', 'x'), [`x${position.x}`]);
  assert.deepEqual(await field(page, '#picked', 'health'), [`health${health}`]);

  await click(page, '#tab-setup');
  assert((await page.textContent('#tab')).includes(HOSTILE));
  await click(page, '#tab-file');
  assert((await page.textContent('#tab')).includes(HOSTILE));
  assert.equal(await page.locator('img').count(), 0);
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = '<b>')), /TrustedHTML/);
  while (!mishaps.length) await page.waitForEvent('console');
  assert.match(mishaps.pop(), /TrustedHTML/);
});

test('a number past 2^53 keeps every digit', async () => {
  const page = await open('duel.html');
  await click(page, '#tab summary:has-text("rng")');
  const [, digits] = /"state":(\d{17,})/.exec(reenact('state', 'duel.replay', '--tick', '0', '--json'));
  assert.deepEqual(await field(page, '#tab', 'state'), [`state${digits}`]);
});

test('values of every type are read', async () => {
  const page = await openFixture('zoo', 'duel.html');
  await click(page, '#tab-setup');
  assert.deepEqual(await page.locator('#tab summary').allTextContents(), [
    'floats[0.1, -2.5e-9, -0]',
    `extremes[-128, 255, ${-(2n ** 63n)}, ${2n ** 128n - 1n}]`,
    'texts["é", "日本"]',
    'map{["a"]: null, ["b"]: {Ok: true}}',
    'bytes[0, 200]',
    'loose{parts: [[1, 2], [3, 4, 5], {age: 6}, {hurt: 7, age: 8}], pens: {[9]: false, [10]: true}, set: [2, …]}',
  ]);
});

test('two recordings open at the first differing tick, ringed and with the diff', async () => {
  writeFileSync(path('late.jsonl'), reenact('export', 'duel.replay').replace('"tick":30', '"tick":33'));
  reenact('record', 'duel.toml', '--commands', 'late.jsonl', '-o', 'late.replay', '--ticks', '90');
  const summary = JSON.parse(reenact('view', 'duel.replay', 'late.replay', '-o', 'pair.html', '--json'));
  assert.deepEqual([summary.verdict, summary.opens_at], ['commands-differ', 30]);
  const page = await open('pair.html');
  assert.equal(await tick(page), 30);
  assert.match(await page.textContent('#diff'), /units\[0\]\.task/);
  for (const side of [0, 1]) {
    assert.match(await ringed(page, side), /at tick 30; ringed: units\[0\]/);
    assert.doesNotMatch(await ringed(page, side), /units\[2\]/);
    assert((await paint(page, RING, undefined, side)).count > 50);
  }
  await press(page, 'ArrowLeft');
  assert.match(await page.textContent('#diff'), /The states agree/);
  assert.equal((await paint(page, RING)).count, 0);
  await press(page, 'End');
  assert.match(await page.locator('.notice').nth(1).textContent(), /last state is that of tick 90/);
});

test('a file that left this build shows its last true state, and says so', async () => {
  const page = await openFixture('desync', 'duel.html');
  assert.equal(await tick(page), 25);
  assert.equal(await ringed(page, 0), 'alice at tick 25; ringed: counters[3]');
  assert.equal(await ringed(page, 1), 'bob at tick 24; ringed: counters[3]');
  assert.match(await page.locator('.notice').nth(1).textContent(), /leaves the recording at tick 25.*picture is of tick 24/);
  await click(page, '#findings button:text-is("tick 40")');
  await click(page, '#findings button:text-is("counters[3].value")');
  const [left, right] = (await field(page, '#picked', 'value')).map((text) => Number(text.slice('value'.length)));
  assert.equal(right - left, 100);
});

test('a broken invariant opens at its tick, with the culprit ringed', async () => {
  const page = await openFixture('invariant', 'duel.html');
  assert.equal(await page.textContent('#verdict'), 'invariant-broken');
  assert.equal(await ringed(page), 'alice at tick 17; ringed: counters[2]');
  assert((await paint(page, RING, undefined, 0)).count > 50);
  assert((await paint(page, RING, '#timeline')).count > 20);
  assert.deepEqual(await field(page, '#tab', 'value'), ['value1200']);
  await press(page, 'Home', 'g');
  assert.equal(await tick(page), 17);
});

test('a game that does not draw has the timeline and the state', async () => {
  const page = await openFixture('undrawn', 'duel.html');
  assert.equal(await page.isVisible('#fields'), false);
  await press(page, ']', 'ArrowRight');
  assert.deepEqual(await field(page, '#tab', 'tick'), ['tick4']);
});

test('a game that the program lacks has its stored states and its commands', async () => {
  copyFileSync(new URL('tally.replay', import.meta.url), path('tally.replay'));
  assert.match(run('view', 'tally.replay', '-o', 'tally.html').stderr, /lacks `tally`/);
  const page = await open('tally.html', '#tick=24');
  assert.match(await page.textContent('#tab'), /does not have the game.*Fields of earlier tick 20/);
  assert.deepEqual(await field(page, '#tab', 'tick'), ['tick20']);
  await click(page, '#tab-commands');
  assert.equal(await page.textContent('.command.now'), '{"add":{"id":0,"amount":-4}}');
});

test('sampled ticks are told from those that are all kept', async () => {
  // A match that is really sampled takes too long to make, so a short one's ticks are spread out.
  const page = await openFixture('invariant', 'duel.html', (data) => {
    const [side] = data.sides;
    side.frames.ticks = side.states.ticks = [[0, 10, 11], [101, 1, 20]];
    side.last_tick = 120;
    return { ...data, last: 120, opens_at: 0 };
  });
  assert.equal(await page.textContent('#density'), 'sampled: 1 tick in 10');
  await press(page, 'ArrowRight');
  assert.equal(await tick(page), 10);
  await page.fill('#tick', '13');
  await press(page, 'Enter');
  assert.match(await page.textContent('#density'), /the picture is of tick 10/);
  await press(page, 'End', 'ArrowLeft');
  assert.equal(await page.textContent('#density'), 'every tick kept here');
  const [stripes, solid] = [await paint(page, '#6b7889', '#timeline'), await paint(page, '#c9d3e0', '#timeline')];
  assert(stripes.count > 100 && solid.count > 100 && stripes.x < solid.x);
});

test('a refusal leaves no page and spoils none', () => {
  const before = readFileSync(path('duel.html'));
  writeFileSync(path('junk.replay'), 'junk');
  reenact('record', 'mud-duel', '-o', 'other-game.replay');
  for (const [args, cause] of [
    [['duel.replay', '-o', 'duel.html'], /--force/],
    [['junk.replay', '-o', 'duel.html', '--force'], /junk\.replay/],
    [['duel.replay', '-o', 'duel.replay', '--force'], /also an input/],
    [['duel.replay', '-o', 'none.html', '--from', '5000'], /ticks 0 to 1200/],
    [['duel.replay', 'other-game.replay', '-o', 'none.html'], /`mud`, not of `battle`/],
  ]) {
    const { status, stderr } = run('view', ...args);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
  assert(!existsSync(path('none.html')));
  assert.deepEqual(readFileSync(path('duel.html')), before);
});
