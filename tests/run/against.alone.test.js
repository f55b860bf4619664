import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { stringify } from 'yaml';
import { matrix } from '../wide.js';
import { committed } from './repository.js';
import { assertRefused, filesNamed, loadlab, until, workFolder } from './support.js';

const service = (extraWork) => `const { createServer } = require('node:http');
function priceBasket() {
  for (const end = performance.now() + ${extraWork}; performance.now() < end; );
}
createServer((request, response) => {
  if (request.url === '/checkout') priceBasket();
  setTimeout(() => response.end('ok'), 60);
}).listen(process.env.PORT, '127.0.0.1');
`;
const script = `import http from 'k6/http';
export const options = { vus: 1, duration: '3s' };
export default () => ['list', 'checkout'].forEach((name) => http.get(__ENV.BASE_URL + '/' + name, { tags: { name } }));
`;
const scenario = {
  build: "node -e \"fs.copyFileSync('../service.js', 'built.js')\"",
  command: 'node built.js',
  k6: 'load.js',
};

/** A repository whose scenario is newer than its only commit, with a stash and a staged change. */
async function repository(t) {
  const { folder, git, write } = await committed(t, {
    'service.js': service(0),
    'notes.txt': '',
    '.gitignore': 'built.js\nresults\n',
  });
  await git('switch', '--create', 'feature');
  for (const command of [['stash'], ['add', '.']]) {
    writeFileSync(join(folder, 'notes.txt'), command[0]);
    await git(...command);
  }
  write('perf/load.js', script);
  write('perf/shop.yaml', stringify(scenario));

  const temporary = workFolder(t);
  const start = (...flags) => loadlab(folder, ['run', 'perf/shop.yaml', ...flags], { env: { TMPDIR: temporary } });
  const state = async () => [
    ...(await Promise.all([
      git('status', '--porcelain'),
      git('stash', 'list'),
      git('worktree', 'list'),
      git('branch'),
    ])),
    readFileSync(join(folder, '.git', 'index'), 'hex'),
    readdirSync(temporary).filter((name) => name.startsWith('loadlab-tree')),
  ];
  return { folder, git, write, start, state };
}

test('a branch that slows one endpoint fails the gate, and an unchanged one passes', async (t) => {
  const { folder, git, write, start, state } = await repository(t);
  const unchanged = await start('--against', 'main', '--gate');
  assert.equal(unchanged.exitCode, 0, unchanged.all);

  write('service.js', service(120));
  const before = await state();
  const { exitCode, stdout, stderr } = await start('--against', 'main', '--gate', '--json', '-');
  assert.equal(exitCode, 1, stderr);
  assert.deepEqual(await state(), before);

  const { variants, findings, verdict, gate, source, against } = JSON.parse(stdout);
  assert.deepEqual(
    variants.map(({ name }) => name),
    ['main', 'Working tree'],
  );
  assert.ok(variants.every(({ runs }) => runs.length >= 3));
  assert.deepEqual(
    findings.filter(({ kind }) => kind === 'label-slower').map(({ label }) => label),
    ['checkout'],
  );
  assert.match(gate.reasons.join('\n'), /^Working tree .*no slowdown.*"checkout"/m);
  assert.match(verdict.text, /checkout/);
  assert.ok(
    findings.some(({ headline }) => headline.includes('priceBasket')),
    JSON.stringify(findings),
  );
  const commit = await git('rev-parse', 'main');
  assert.deepEqual(
    [source, against],
    [
      { commit, branch: 'feature', hasChanges: true },
      { ref: 'main', commit },
    ],
  );
  const batch = dirname(filesNamed(join(folder, 'results'), /^batch\.json$/).at(-1));
  assert.equal((await loadlab(folder, ['report', batch, '--gate', '-f', join(batch, 'again.html')])).exitCode, 1);
});

for (const signal of matrix(['SIGINT', 'SIGKILL'])) {
  test(`after ${signal}, no worktree is left`, async (t) => {
    const { folder, start, state } = await repository(t);
    const before = await state();
    const running = start('--against', 'main');
    await until(() => existsSync(join(folder, 'perf', 'built.js')), 'both builds');
    assert.notDeepEqual(await state(), before);
    running.kill(signal);
    await running;
    await until(async () => String(await state()) === String(before), 'the clean-up');
  });
}

test('what would not compare two trees is refused', async (t) => {
  const { folder, write, start, state } = await repository(t);
  const before = await state();
  const refused = async (changes, flags, message, exitCode) => {
    write('perf/shop.yaml', stringify({ ...scenario, ...changes }));
    assertRefused(await start('--against', ...flags), message, exitCode);
  };
  await refused({}, ['--output=x'], /no branch, tag or commit "--output=x"/);
  await refused({ build: undefined }, ['main', '--url', 'http://127.0.0.1:9'], /has to start each tree's own service/);
  await refused({ variants: [{ name: 'A' }, { name: 'B' }] }, ['main'], /Choose one with --variant: "A", "B"/);
  await refused(
    { command: `node "${folder}/service.js"` },
    ['main'],
    /main loaded .*service\.js, which belongs to Working tree/,
  );
  await refused({ build: `make -C "${folder}"` }, ['main'], /shop\.yaml:1: .*would run the same code/);
  await refused({ build: 'node -e "process.exit(4)"' }, ['main'], /`build` command for main exited with code 4/, 3);
  assert.deepEqual(await state(), before);
});
