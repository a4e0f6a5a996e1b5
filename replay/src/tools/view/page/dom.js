// Builds the page's elements. Strings only ever become text nodes, so a name stays a name.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {string} key Names it from one tick to the next, so that it keeps the focus.
 */
export function linkButton(text, action, key = text) {
  const button = make('button', 'link', text);
  button.dataset.key = key;
  button.addEventListener('click', action);
  return button;
}

/**
 * Gives an element new contents, unless they are the same: that would lose a selection. The focus
 * goes to the new element with the same key, or else stays near.
 * @param {string | HTMLElement} target An element, or its id.
 * @param {HTMLElement[]} elements
 */
export function fill(target, elements) {
  const section = typeof target === 'string' ? byId(target) : target;
  if (elements.length === section.children.length && elements.every((it, at) => it.isEqualNode(section.children[at]))) return;
  const focused = /** @type {HTMLElement | null} */ (section.querySelector(':focus'));
  const twins = () => /** @type {HTMLElement[]} */ ([...section.querySelectorAll('[data-key]')])
    .filter((it) => it.dataset.key === focused?.dataset.key);
  const nth = focused ? twins().indexOf(focused) : -1;
  section.replaceChildren(...elements);
  if (focused) (twins()[nth] ?? twins()[0] ?? section).focus({ preventScroll: true });
}

/**
 * Leaves unchanged text alone, which spares a layout on each frame.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * A cleared context whose units are CSS pixels, sharp on any screen.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/** @param {unknown} error */
export function showFailure(error) {
  byId('failure').hidden = false;
  setText(byId('failure'), `This page cannot go on: ${error}`);
}
