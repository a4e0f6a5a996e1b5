import js from '@eslint/js';
import globals from 'globals';

const TEXT_ONLY = 'Text from a replay must stay text: use `make` or `setText`.';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  {
    files: ['replay/src/tools/view/page/*.js'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-eval': 'error',
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: TEXT_ONLY })),
      ],
    },
  },
  // Some of a test's functions run in the page.
  { files: ['tests/viewer/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
