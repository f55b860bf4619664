import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { importDirection } from './scripts/import-direction.js';

export default typescript.config(
  { ignores: ['dist', 'types', 'results', '**/node_modules'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'] } },
  { files: ['tools/render/html/page/**', 'tests/browser/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['k6/**', 'templates/**'],
    languageOptions: { globals: { __ENV: 'readonly', __VU: 'readonly', open: 'readonly' } },
  },
  // AssemblyScript has 64-bit integers.
  { files: ['tools/read/kernel/assembly/**'], rules: { 'no-loss-of-precision': 'off' } },
  { files: ['**/*.cjs', 'tests/fixtures/flows/server.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['tools/**/*.{ts,tsx}'],
    plugins: { loadlab: { rules: { 'import-direction': importDirection } } },
    rules: { 'loadlab/import-direction': 'error' },
  },
  {
    files: ['tools/**/*.{ts,tsx}'],
    // The watchdog is a program of its own.
    ignores: ['tools/cli/**', 'tools/process/watchdog.ts'],
    rules: {
      'no-console': 'error',
      'no-restricted-properties': [
        'error',
        ...['stdout', 'stderr', 'exit', 'exitCode'].map((property) => ({
          object: 'process',
          property,
          message: 'The library prints nothing and never exits. That is for cli/.',
        })),
      ],
    },
  },
);
