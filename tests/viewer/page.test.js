// States, pairs and findings.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import {
  FIRST_TEAM, HOSTILE, RING, SECOND_TEAM, box, click, clickAt, field, film, filmDuel, mishaps, open, openFixture, paint, path, point, press,
  reenact, ringed, run, seek, stateAt, text, texts, tick,
} from './workshop.js';

const DUEL = filmDuel();

/** Makes a page of `border-clash`, and of the same less one command. */
function filmPair() {
  if (!existsSync(path('less.html'))) {
    reenact('record', 'border-clash', '-o', 'all.replay', '--ticks', '2000');
    writeFileSync(path('less.jsonl'), reenact('export', 'all.replay').split('\n').toSpliced(1, 1).join('\n'));
    reenact('record', 'border-clash', '--commands', 'less.jsonl', '-o', 'less.replay', '--ticks', '2000');
    reenact('view', 'all.replay', 'less.replay', '-o', 'less.html');
  }
  return 'less.html';
}

test('a click shows the fields that `state` prints, and names stay text', async () => {
  const page = await open(DUEL, '#tick=100');
  await clickAt(page, '.field > canvas', await paint(page, FIRST_TEAM));
  assert.equal(await text(page, '#picked-title'), `${HOSTILE} #0 (archer) units[0]`);
  await click(page, '#picked summary', 'position');
  const { position, health } = stateAt('duel.replay', 100).units[0];
  assert.deepEqual(await field(page, '#picked', 'x'), [`${position.x}`]);
  assert.deepEqual(await field(page, '#picked', 'health'), [`${health}`]);

  for (const [tab, panel] of [['log', '#log'], ['commands', '#tab'], ['setup', '#tab'], ['file', '#tab']]) {
    await click(page, `#tab-${tab}`);
    assert((await text(page, panel)).includes(HOSTILE), tab);
  }
  assert.equal(await page.$('img'), null);
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = '<b>')), /TrustedHTML|Sink type mismatch/);
  await assert.rejects(page.evaluate(() => window.trustedTypes.createPolicy('other', {})), /polic/i);
  // The browser reports both refusals, in its own time.
  await new Promise((done) => setTimeout(done, 500));
  for (const mishap of mishaps.splice(0)) assert.match(mishap, /Trusted|Content.Security.Policy/i);
});

test('a number past 2^53 keeps every digit', async () => {
  const page = await open(DUEL);
  await click(page, '#tab-state');
  await click(page, '#tab summary', 'rng');
  const [, digits] = /"state":(\d{17,})/.exec(reenact('state', 'duel.replay', '--tick', '0', '--json'));
  assert.deepEqual(await field(page, '#tab', 'state'), [digits]);
});

test('values of every type are read', async () => {
  const page = await openFixture('zoo');
  await click(page, '#tab-setup');
  assert.deepEqual(await texts(page, '#tab summary'), [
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
  assert.match(await text(page, '#diff'), /units\[0\]\.task/);
  for (const side of [0, 1]) {
    assert.match(await ringed(page, side), /at tick 30; ringed: units\[0\]/);
    assert.doesNotMatch(await ringed(page, side), /units\[2\]/);
    assert((await paint(page, RING, undefined, side)).count > 50);
  }
  await press(page, 'r');
  assert.equal((await paint(page, RING)).count, 0);
  await press(page, 'r', 'ArrowLeft');
  assert.match(await text(page, '#diff'), /The states agree/);
  assert.equal((await paint(page, RING)).count, 0);
  assert.deepEqual(await texts(page, '#log .line.command :is(.when, .only)'), ['30', 'duel.replay', '33', 'late.replay']);
  await press(page, 'End');
  assert.match((await texts(page, '.notice'))[1], /last state is that of tick 90/);
});

test('every field that differs is listed and marked, however many there are', async () => {
  const page = await open(filmPair(), '#tick=2000');
  const [left, right] = ['all.replay', 'less.replay'].map((replay) => stateAt(replay, 2000).units);
  const differing = (id) => Object.keys(left[id]).filter((name) => JSON.stringify(left[id][name]) !== JSON.stringify(right[id][name]));
  while (await page.$('#diff [data-key=more]')) await click(page, '#diff [data-key=more]');
  const listed = await texts(page, '#diff td > .link');
  assert(listed.length > 200);
  assert.equal(await text(page, '#diff-title'), `${listed.length} fields differ`);
  const fields = new Set(listed.flatMap((it) => /^units\[\d+\]\.\w+/.exec(it) ?? []));
  assert.deepEqual([...fields], left.flatMap(({ id }) => differing(id).map((name) => `units[${id}].${name}`)));

  const { id } = left.findLast((unit) => differing(unit.id).length);
  await click(page, '#diff td > .link', `units[${id}]`);
  const marked = await texts(page, '#picked .columns > :first-child > .tree > :is(.marked, details) > :is(.key, .marked)');
  assert.deepEqual(marked.map((it) => /^[a-z_]+/.exec(it)[0].replace(/null$/, '')).sort(), differing(id).sort());
});

test('a unit of a pair shows its fields in a small window, and plots both peers', async () => {
  const page = await open(filmPair(), '#tick=2000');
  await press(page, 'n');
  const pane = await box(page, '#picked-body');
  const bottoms = await page.$$eval('#picked .columns > :first-child .key', (keys) => keys.map((key) => key.getBoundingClientRect().bottom));
  assert(bottoms.filter((bottom) => bottom <= pane.bottom).length >= 5, JSON.stringify([pane, bottoms]));
  const row = await text(page, '#picked-title .quiet');
  await click(page, `#picked [data-key="${row}.facing"]`);
  for (const [side, replay] of ['all.replay', 'less.replay'].entries()) {
    const { facing } = stateAt(replay, 2000).units[/\d+/.exec(row)[0]];
    assert.equal(await text(page, `#plot-value-${side}`), `${replay}: ${facing}`);
    assert((await paint(page, [FIRST_TEAM, SECOND_TEAM][side], '#plot-lines')).count > 100);
  }
});

test('a file that left this build shows its last true state, and says so', async () => {
  const page = await openFixture('desync');
  assert.equal(await tick(page), 25);
  assert.equal(await ringed(page, 0), 'alice at tick 25; ringed: counters[3]');
  assert.equal(await ringed(page, 1), 'bob at tick 24; ringed: counters[3]');
  assert.match((await texts(page, '.notice'))[1], /diverges from the recording at tick 25.*picture is of tick 24/);
  assert.match(await text(page, '.digests'), /^Fields whose digests differ at tick \d+:counters\[\]\.value$/);
  await click(page, '#findings button', 'tick 40');
  await click(page, '#findings button', 'counters[3].value');
  const [left, right] = (await field(page, '#picked', 'value')).map(Number);
  assert.equal(right - left, 100);
});

test("all of a finding's differences can be opened", async () => {
  const page = await openFixture('crowd');
  while (await page.$('#findings [data-key=more]')) await click(page, '#findings [data-key=more]');
  assert.equal((await texts(page, '#findings article:first-child td > .link')).length, 400);
  await click(page, '#findings button', 'and 100 more');
  while (await page.$('#diff [data-key=more]')) await click(page, '#diff [data-key=more]');
  assert.equal((await texts(page, '#diff td > .link')).length, 500);
});

test('rollbacks are on the timeline, and a finding names the harmful one and its source line', async () => {
  const write = { path: 'distance', column: 1, old: '1791', new: '1800', at: 'walk.rs:38, in step', text: HOSTILE, callers: ['main.rs:5, in main'] };
  const page = await openFixture('rollback', (data) => ({ ...data, findings: [{ ...data.findings[0], writes: [write] }] }));
  assert.equal(await text(page, '.rollback'), 'The rollback from tick 132 to tick 129 did the harm.guessed for tick 132: [3,66]');
  assert.equal(await text(page, '.write'), `rewound: distance goes from 1791 to 1800 at${write.at}${HOSTILE}called from main.rs:5, in main`);
  const { columns, y } = await paint(page, '#cc79a7', '#timeline');
  assert(columns.filter((count, x) => count && !columns[x - 1]).length > 100);
  await point(page, '#timeline', { x: columns.findIndex(Boolean), y });
  assert.match(await page.$eval('#timeline', (canvas) => canvas.title), /^tick 15 · commands · alice rolls back to tick 9/);
});

test('a broken invariant opens at its tick, with the culprit ringed', async () => {
  const page = await openFixture('invariant');
  assert.equal(await text(page, '#verdict'), 'invariant-broken');
  assert.equal(await ringed(page), 'alice at tick 17; ringed: counters[2]');
  assert((await paint(page, RING, undefined, 0)).count > 50);
  assert((await paint(page, RING, '#timeline')).count > 20);
  await click(page, '#tab-state');
  assert.deepEqual(await field(page, '#tab', 'value'), ['1200']);
  await press(page, 'Home', 'g');
  assert.equal(await tick(page), 17);
});

test('a game that neither draws nor narrates has the timeline, the state and its events', async () => {
  const page = await openFixture('undrawn');
  assert.equal((await box(page, '#fields')).width, 0);
  await press(page, ']', 'ArrowRight');
  assert.deepEqual(await field(page, '#tab', 'tick'), ['4']);
  await click(page, '#tab-log');
  assert.equal(await text(page, '#log .line.refusal'), '24{"add":{"id":0,"amount":-4}} is refused: 0');
});

test('a log that has given up a topic says so', async () => {
  const page = await openFixture('invariant', (data) => {
    data.sides[0].log.find(({ topic }) => topic === 'blow').whole = false;
    return data;
  });
  assert.match(await text(page, '#log .stale'), /has no Blows outside ticks 0 to 30/);
});

test('a game that the program lacks has its stored states and its commands', async () => {
  copyFileSync(new URL('tally.replay', import.meta.url), path('tally.replay'));
  assert.match(run('view', 'tally.replay', '-o', 'tally.html').stderr, /lacks `tally`/);
  const page = await open('tally.html', '#tick=24');
  assert.match(await text(page, '#tab'), /does not have the game.*Fields of earlier tick 20/);
  assert.deepEqual(await field(page, '#tab', 'tick'), ['20']);
  await click(page, '#tab-commands');
  assert.equal(await text(page, '.order.now'), '{"add":{"id":0,"amount":-4}}');
});

test('sampled ticks are told from those that are all kept', async () => {
  // A match that is really sampled takes too long to make, so a short one's ticks are spread out.
  const page = await openFixture('invariant', (data) => {
    const [side] = data.sides;
    side.frames.ticks = side.states.ticks = [[0, 10, 11], [101, 1, 20]];
    side.last_tick = 120;
    return { ...data, last: 120, opens_at: 0 };
  });
  assert.equal(await text(page, '#density'), 'sampled: 1 tick in 10');
  await press(page, 'ArrowRight');
  assert.deepEqual([await tick(page), await text(page, '.notice')], [10, '']);
  await seek(page, 13);
  assert.equal(await text(page, '.notice'), 'The picture is of tick 10.');
  await press(page, 'End', 'ArrowLeft');
  assert.equal(await text(page, '#density'), 'every tick kept here');
  const [stripes, solid] = [await paint(page, '#6b7889', '#timeline'), await paint(page, '#c9d3e0', '#timeline')];
  assert(stripes.count > 100 && solid.count > 100 && stripes.x < solid.x);
});

test('a refusal leaves no page and spoils none', () => {
  const before = readFileSync(path('duel.html'));
  writeFileSync(path('junk.replay'), 'junk');
  film('mud-duel');
  for (const [args, cause] of [
    [['duel.replay', '-o', 'duel.html'], /--force/],
    [['junk.replay', '-o', 'duel.html', '--force'], /junk\.replay/],
    [['duel.replay', '-o', 'duel.replay', '--force'], /also an input/],
    [['duel.replay', '-o', 'none.html', '--from', '5000'], /ticks 0 to 1200/],
    [['duel.replay', 'mud-duel.replay', '-o', 'none.html'], /`mud`, not of `battle`/],
  ]) {
    const { status, stderr } = run('view', ...args);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
  assert(!existsSync(path('none.html')));
  assert.deepEqual(readFileSync(path('duel.html')), before);
});
