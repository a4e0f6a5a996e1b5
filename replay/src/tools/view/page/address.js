// Keeps the page's address on the present tick and the picked row.
import { byId, setText, showFailure } from './dom.js';
import { whileLoading } from './track.js';

/** Browsers refuse to change an address much more often than this. */
const ADDRESS_MS = 100;
const COPIED_MS = 1500;

/** What the address asks for. */
export function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const digits = parts.get('tick') ?? '';
  return { tick: /^\d+$/.test(digits) ? Number(digits) : undefined, row: parts.get('row') ?? '' };
}

export class Address {
  #hash = '';
  #writtenMs = -Infinity;
  #isWaiting = false;

  /**
   * @param {number} tick
   * @param {string} row
   */
  follow(tick, row) {
    const hash = `#tick=${tick}${row && `&row=${encodeURIComponent(row).replace(/%5B|%5D/g, decodeURIComponent)}`}`;
    if (hash === this.#hash) return;
    this.#hash = hash;
    if (this.#isWaiting) return;
    const wait = this.#writtenMs + ADDRESS_MS - performance.now();
    if (wait <= 0) return this.#write();
    this.#isWaiting = true;
    whileLoading(new Promise((done) => setTimeout(done, wait)).then(() => this.#write())).catch(showFailure);
  }

  #write() {
    [this.#isWaiting, this.#writtenMs] = [false, performance.now()];
    try {
      history.replaceState(null, '', this.#hash);
    } catch {
      // A sandboxed frame may not change its address, and Link works without that.
    }
  }

  async copy() {
    const link = location.href.split('#')[0] + this.#hash;
    // A page that is served over plain HTTP has no `navigator.clipboard`.
    const isCopied = await Promise.resolve().then(() => navigator.clipboard.writeText(link)).then(() => true, () => {
      const put = (/** @type {ClipboardEvent} */ event) => {
        event.clipboardData?.setData('text/plain', link);
        event.preventDefault();
      };
      document.addEventListener('copy', put, { once: true });
      return document.execCommand('copy');
    });
    setText(byId('link'), isCopied ? 'Copied' : 'Copy the address');
    setTimeout(() => setText(byId('link'), 'Link'), COPIED_MS);
  }
}
