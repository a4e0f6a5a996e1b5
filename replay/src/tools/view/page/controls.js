// Turns keys and clicks into the page's actions.
import { byId } from './dom.js';

/** @typedef {[keys: string[], button: string, action: () => void]} Binding */

/**
 * @param {Binding[]} bindings
 * @param {() => void} redraw
 */
export function bind(bindings, redraw) {
  // Space plays, unless it is meant for a button that was reached by the keyboard.
  let isPointing = true;
  const isOwnSpace = (/** @type {HTMLElement} */ target) => !isPointing && target.matches('button, summary');
  for (const [, button, action] of bindings.filter(([, id]) => id)) byId(button).addEventListener('click', action);
  addEventListener('pointerdown', () => (isPointing = true));
  addEventListener('click', redraw);
  addEventListener('change', ({ target }) => isPointing && target instanceof HTMLSelectElement && target.blur());
  addEventListener('keyup', (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === ' ' && isPointing && target.matches('button, summary') && !target.closest('dialog')) event.preventDefault();
  });
  addEventListener('keydown', (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === 'Tab') isPointing = false;
    if (event.defaultPrevented || target.closest('input, select, dialog') || (event.key === ' ' && isOwnSpace(target))) return;
    if (event.metaKey || (event.ctrlKey !== event.altKey && !event.getModifierState('AltGraph'))) return;
    if (['ArrowUp', 'ArrowDown'].includes(event.key) && target.closest('.pane')) {
      isPointing = false;
      return walkList(event, target);
    }
    const key = event.key.toLowerCase();
    const bound = (/** @type {string} */ name) => bindings.find(([keys]) => keys.includes(name))?.[2];
    const action = (event.shiftKey && bound(`shift ${key}`)) || bound(key);
    if (!action) return;
    event.preventDefault();
    action();
    redraw();
  });
}

/**
 * Moves the focus up or down a pane. From anywhere but an item, the key scrolls as usual.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} target
 */
function walkList(event, target) {
  const list = target.closest('.columns > div, .body');
  const all = /** @type {HTMLElement[]} */ ([...(list?.querySelectorAll('button, summary') ?? [])]);
  const items = all.filter((item) => !item.closest('details:not([open]) > :not(summary)') && item.offsetParent);
  const next = items.includes(target) && items[items.indexOf(target) + (event.key === 'ArrowDown' ? 1 : -1)];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
