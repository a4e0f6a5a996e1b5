// Inflates the other scripts and runs them. They would be most of a short match's page.
(async () => {
  const { nonce, dataset } = /** @type {HTMLScriptElement} */ (document.currentScript);
  const deflated = Uint8Array.from(atob(dataset.code ?? ''), (letter) => letter.charCodeAt(0));
  const code = await new Response(new Blob([deflated]).stream().pipeThrough(new DecompressionStream('deflate'))).text();
  // The page's content security policy allows this one policy, and it gives only this one script.
  const policy = Reflect.get(window, 'trustedTypes')?.createPolicy('reenact', { createScript: () => code });
  const script = Object.assign(document.createElement('script'), { type: 'module', nonce });
  script.text = policy?.createScript('') ?? code;
  document.body.append(script);
})();
