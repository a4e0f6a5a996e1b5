// Usage: node play.mjs MODULE.wasm REPLAY...
import { readFileSync } from "node:fs";

const [module, ...replays] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(module));
const { push, play } = instance.exports;

if (replays.length === 0) throw new Error("no replays, so nothing was checked");
for (const replay of replays) {
  readFileSync(replay).forEach((byte) => push(byte));
  const ticks = play();
  console.log(`${replay}: ${ticks < 0 ? "DIFFERS on wasm32" : `${ticks} ticks agree on wasm32`}`);
  if (ticks < 0) process.exitCode = 1;
}
