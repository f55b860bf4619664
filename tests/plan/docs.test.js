// The manual's links lead somewhere, it has every public name, and the tutorial quotes the example as it is.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { reportFlags, runFlags } from '../../dist/commands/options.js';
import { bundledPath } from '../../dist/paths.js';
import { scenarioJsonSchema } from '../../dist/scenario/schema.js';
import { loadlab, workFolder } from '../run/support.js';

const read = (path) => readFileSync(bundledPath(path), 'utf8');
const withoutCode = (text) => text.replace(/^```.*?^```/gms, '');
const pages = readdirSync(bundledPath('docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const manual = ['README.md', ...pages].map(read).join('\n');

function listAnchors(path) {
  const headings = [...withoutCode(read(path)).matchAll(/^#+ (.*)/gm)].map((match) => match[1].toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

function listKeys(schema) {
  if (typeof schema !== 'object' || schema === null) return [];
  return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(listKeys)];
}

test('every link leads to a file and a heading', () => {
  const broken = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...pages].flatMap((page) =>
    [...withoutCode(read(page)).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(bundledPath(target)) || (anchor && !listAnchors(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test('the README links to every page', () => {
  assert.deepEqual(
    pages.filter((page) => !read('README.md').includes(`(${page})`)),
    [],
  );
});

test('every flag and scenario key is in the manual', () => {
  const flags = Object.keys({ ...runFlags, ...reportFlags }).map((name) => name.replace(/[A-Z]/g, '-$&').toLowerCase());
  const missing = [
    ...flags.filter((flag) => !new RegExp(`--${flag}(?![\\w-])`).test(manual)),
    ...listKeys(scenarioJsonSchema()).filter((key) => !new RegExp(`\`${key}\`|\\b${key}:`).test(manual)),
  ];
  assert.deepEqual([...new Set(missing)], []);
});

test('no page has npx fetch a package named loadlab, which is not ours', () => {
  assert.doesNotMatch(manual, /npx loadlab/);
});

test('the README quotes the stages of the spike', () => {
  const [stages] = /^const STAGES = .*?^\];/ms.exec(read('k6/spike.js'));
  assert.ok(read('README.md').includes(stages));
});

test("the tutorial quotes the example's scenario, and the line that its patch adds", async (t) => {
  const tutorial = read('docs/tutorial.md');
  assert.ok(tutorial.includes(read('examples/shop/loadlab.yaml')));

  const folder = workFolder(t);
  cpSync(bundledPath('examples', 'shop'), folder, { recursive: true });
  const { exitCode, all } = await loadlab(folder, ['run', 'loadlab.yaml', '--dry-run']);
  assert.equal(exitCode, 0, all);

  await execa('git', ['apply', 'n-plus-one.patch'], { cwd: folder });
  const line = Number(/`server\.js:(\d+)`/.exec(tutorial)[1]);
  assert.match(readFileSync(join(folder, 'server.js'), 'utf8').split('\n')[line - 1], /FROM customers WHERE id/);
});
