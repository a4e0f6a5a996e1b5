// What the page says happened, in each of the four games.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import {
  CHALK, FIRST_TEAM, HARM, HOSTILE, SECOND_TEAM, box, click, eventsOf, field, film, filmDuel, labels, open, paint, path, press, reenact,
  seek, settled, stateAt, text, texts, tick, type,
} from './workshop.js';

/** For each game: its deaths with their rows, a field of those that changes, and a command that is refused. */
const GAMES = {
  'border-clash': {
    deaths: (replay) => eventsOf(replay, 'died').map((it) => ({ ...it, row: `units[${it.id}]`, killer: `units[${it.killer}]` })),
    health: (state, { id }) => state.units[id].health,
    refused: [{ owner: 0, order: { charge: { units: [0], target: 9999 } } }, /rome orders .* #0 to charge unknown #9999, but \w+/],
  },
  'arena-pack': {
    deaths: (replay) => eventsOf(replay, 'died').map((it) => ({ ...it, row: `fighters[${it.who}]`, killer: `fighters[${it.killer}]` })),
    health: (state, { who }) => state.fighters[who].health,
    refused: [{ who: 0, input: 'release' }, /cannot release the attack: it is not charging/],
  },
  'tactics-field-battle': {
    deaths: (replay) => eventsOf(replay, 'fell').filter((it) => !it.line).map((it) => {
      const row = `formations[${it.formation}].units[${it.unit}]`;
      const hit = eventsOf(replay, 'shot').filter((shot) => shot.tick === it.tick).at(0);
      return { ...it, row, killer: `formations[${hit.formation}].units[` };
    }),
    health: (state, { formation, unit }) => state.formations[formation].units.find(({ id }) => id === unit).health,
    refused: [{ side: 1, action: 'end_turn' }, /undead cannot end the turn: it is not its turn/],
  },
  'mud-orc-cave': {
    deaths: (replay) => eventsOf(replay, 'you_killed').map((it) => ({ ...it, row: `beings[${it.victim}]`, killer: `beings[${it.who}]` })),
    health: (state, { victim }) => state.beings[victim].health,
    refused: [{ who: 0, action: 'revive' }, /cannot return to life: only a ghost can/],
  },
};

const lines = (page, selector) => texts(page, `${selector} > :last-child`);
const ticks = async (page, selector) => (await texts(page, `${selector} .when`)).map(Number);

async function isInView(page, selector, within) {
  const [inner, outer] = [await box(page, selector), await box(page, within)];
  return inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
}

for (const [name, { deaths, health, refused }] of Object.entries(GAMES)) {
  const replay = `${name}.replay`;

  test(`${name}: both teams are drawn, and the result is in the header and at the end`, async () => {
    const page = await open(film(name));
    for (const team of [FIRST_TEAM, SECOND_TEAM]) assert((await paint(page, team)).count > 20, team);
    const { winner } = JSON.parse(reenact('info', replay, '--json')).outcome;
    assert.deepEqual([await text(page, '#result'), await text(page, '.ending')], [`won by ${winner}`, '']);
    const picture = () => page.$eval('.field > canvas', (canvas) => canvas.toDataURL());
    const before = await picture();
    await press(page, 'End');
    assert.notEqual(await picture(), before);
    assert.deepEqual([await text(page, '.ending'), await text(page, '.captions')], [`Result: won by ${winner}`, '']);
    assert.equal((await lines(page, '#log .line')).at(-1), `Result: won by ${winner}.`);
  });

  test(`${name}: a refusal names its command and reason, and a match may be undecided or cut short`, async () => {
    writeFileSync(path('refused.jsonl'), JSON.stringify({ tick: 1, command: refused[0] }));
    const page = await open(film(`${name}-short`, name, '--commands', 'refused.jsonl', '--ticks', '3'));
    assert.match((await lines(page, '#log .line.refusal')).join(), refused[1]);
    assert.equal(await text(page, '#result'), 'undecided');
    writeFileSync(path('cut.replay'), readFileSync(path(`${name}-short.replay`)).subarray(0, -3));
    reenact('view', 'cut.replay', '-o', 'cut.html', '--force');
    assert.equal(await text(await open('cut.html'), '#result'), 'cut short');
  });

  test(`${name}: the log follows the timeline, is searched and filtered, and jumps`, async () => {
    const page = await open(film(name));
    const all = deaths(replay);
    for (const death of [all.at(-1), all[0]]) {
      await seek(page, death.tick);
      assert(await isInView(page, '#log .line.now', '#log .lines'));
      assert.deepEqual(new Set(await ticks(page, '#log .line.now')), new Set([death.tick]));
      assert.match((await lines(page, '#log .line.now.death')).join(), / is (killed|broken) by /);
    }
    assert(!(await lines(page, '#log .line')).some((line) => line.includes('{')));
    await type(page, '#log input', `BY ${all.at(-1).row}`);
    assert((await lines(page, '#log .line')).every((line) => line.includes('by')));
    assert((await ticks(page, '#log .line.death')).includes(all.at(-1).tick));
    await type(page, '#log input', '');
    for (const chip of await texts(page, '#log .chip[aria-pressed=true]:not(.death)')) await click(page, '#log .chip', chip);
    assert.deepEqual(await texts(page, '#log .line:not(.death, .result)'), []);
    await click(page, '#log .line.death .when', String(all.at(-1).tick));
    assert.equal(await tick(page), all.at(-1).tick);
  });

  test(`${name}: a dead unit has its name, its killer, its history and a plot`, async () => {
    film(name);
    const death = deaths(replay)[0];
    const page = await open(`${name}.html`, `#tick=0&row=${death.row}`);
    const [title, full] = [await text(page, '#picked-title'), health(stateAt(replay, 0), death)];
    assert.notEqual(title.trim(), death.row);
    assert.match(await text(page, '.fate'), new RegExp(`^Later, at tick ${death.tick}: `));
    await click(page, `#picked [data-key="${death.row}.health"]`);
    assert.match((await labels(page, '#plot-lines'))[0], new RegExp(`to ${full}$`));
    await seek(page, death.tick - 1);
    const left = String(health(stateAt(replay, death.tick - 1), death));
    assert.deepEqual([await text(page, '#plot-value-0'), (await field(page, '#picked', 'health'))[0]], [left, left]);
    await seek(page, death.tick);
    assert((await paint(page, HARM)).count > 10);
    assert((await ticks(page, '#history .line.taken')).some((at) => at <= death.tick));
    assert((await ticks(page, '#history .line.death')).includes(death.tick));
    await click(page, '#unplot');
    await click(page, '#picked .fold');
    await click(page, '#picked .fold');
    assert(await isInView(page, '#history .line.now', '#history .lines'));
    await press(page, 'End');
    assert.equal(await text(page, '#picked-title'), title);
    await click(page, `.fate [data-key^="${death.killer}"]`);
    assert((await text(page, '#picked-title .quiet')).startsWith(death.killer));
    assert.equal(await tick(page), death.tick);
    assert((await ticks(page, '#history .line.given')).some((at) => at <= death.tick));
  });
}

test('a history has the orders and the targets of its unit, and of no other', async () => {
  const page = await open(filmDuel(), '#tick=30&row=units[0]');
  assert.deepEqual(await lines(page, '#history .line.now:is(.command, .target)'), [
    `rome orders ${HOSTILE} #0 to attack prey #1.`, `${HOSTILE} #0 targets prey #1: it was ordered to.`,
  ]);
  await press(page, 'n', 'n');
  assert.deepEqual(await texts(page, '#history .line'), []);
});

test('a casualty that was chosen later is traced to its blow', async () => {
  film('tactics-field-battle');
  const strikes = eventsOf('tactics-field-battle.replay', 'struck');
  const fallen = eventsOf('tactics-field-battle.replay', 'fell').find((it) => it.line && !strikes.some((blow) => blow.tick === it.tick));
  const page = await open('tactics-field-battle.html', `#tick=${fallen.tick}&row=formations[${fallen.formation}].units[${fallen.unit}]`);
  const [blow, death] = await texts(page, '.fate');
  assert.match(blow, new RegExp(`^At tick ${strikes.findLast((it) => it.tick < fallen.tick).tick}: \\w+ strikes`));
  assert.match(death, /falls as the casualty/);
});

test('tactics names its formations and has a key', async () => {
  const page = await open(film('tactics-field-battle'));
  const key = await texts(page, '.glyphs span');
  assert(key.includes('sk skeleton') && new Set(key.map((entry) => entry.split(' ')[0])).size === key.length, key.join());
  const written = await page.evaluate(async () => {
    const words = [];
    CanvasRenderingContext2D.prototype.fillText = (word) => words.push(word);
    dispatchEvent(new Event('resize'));
    await new Promise(requestAnimationFrame);
    return words;
  });
  for (const formation of ['vanguard', 'bows', 'horde', 'raiders']) assert(written.includes(formation), formation);
});

test('a long log scrolls to its first line, and the commands go back to theirs', async () => {
  const page = await open(film('border-clash'), '#tick=1500');
  assert((await ticks(page, '#log .line'))[0] > 1);
  for (let turn = 0; turn < 40 && (await ticks(page, '#log .line'))[0] > 1; turn++) {
    await page.$eval('#log .lines', (list) => list.scrollTo(0, 0));
    await settled(page);
  }
  assert.equal((await ticks(page, '#log .line'))[0], 1);
  await press(page, 'End');
  await click(page, '#tab-commands');
  while (await page.$('#tab [data-key=more]')) await click(page, '#tab [data-key=more]');
  const given = reenact('export', 'border-clash.replay').trim().split('\n');
  assert.equal((await texts(page, '#tab .order .code')).length, given.length);
  assert.match((await texts(page, '#tab .order')).at(-1), /^carthage orders .*\{"owner":1/);
});

test('a killing shot is an arrow from the killer, with its head at the victim', async () => {
  filmDuel();
  const [death] = eventsOf('duel.replay', 'died');
  const page = await open('duel.html', `#tick=${death.tick}&row=units[${death.killer}]`);
  const { width } = await box(page, '.field > canvas');
  const [{ columns }, cross] = [await paint(page, CHALK), await paint(page, HARM)];
  const tip = columns.findLastIndex(Boolean);
  assert(cross.x > width / 2 + 40 && Math.abs(tip - cross.x) < 20, `${tip}, ${cross.x}`);
  const [shaft, head] = [columns[tip - 16], Math.max(...columns.slice(tip - 12))];
  assert(shaft > 0 && head > 2 * shaft, `${shaft}, ${head}`);
});

test('an arrow flies from the archers to their target', async () => {
  filmDuel();
  const [shot] = eventsOf('duel.replay', 'projectile');
  const page = await open('duel.html', `#tick=${shot.tick - 1}`);
  await press(page, 't', 'f');
  const before = await paint(page, FIRST_TEAM);
  await seek(page, shot.tick - 1 + Math.floor(shot.flight / 2));
  const during = await paint(page, FIRST_TEAM);
  assert(during.count > before.count && during.x > before.x);
});

test('squads in one place do not cover one another', async () => {
  const seen = [];
  for (const count of [1, 4]) {
    writeFileSync(path('pile.toml'), `
game = "battle"
seconds = 1
map = { width = 80, height = 60 }
owner = [{ name = "rome", nation = "rome" }, { name = "carthage", nation = "carthage" }]
troop = [
  ${'{ owner = "rome", kind = "swordsman", at = [20, 20] },'.repeat(count)}
  { owner = "carthage", kind = "spearman", at = [20, 20] }, { owner = "carthage", kind = "spearman", at = [70, 50] },
]`);
    seen.push((await paint(await open(film(`pile-${count}`, 'pile.toml', '--ticks', '1')), FIRST_TEAM)).count);
  }
  assert(seen[0] > 100 && seen[1] > 3.5 * seen[0], seen.join());
});
