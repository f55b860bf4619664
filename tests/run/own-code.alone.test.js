// Under --against, each side runs its own code, or the comparison is refused.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { wide } from '../wide.js';
import { committed } from './repository.js';
import { assertRefused, filesNamed, loadlab, program, workFolder } from './support.js';

const LOAD = { ready: '/', route: '/', rate: 15, duration: '1s', repeat: 1 };
const GATED = { duration: '2s', repeat: 2 };
const AGAINST = ['run', 'loadlab.yaml', '--against', 'main', '--json', '-'];

const inNode = (ms) => `#!/usr/bin/env node
require('http').createServer((_, reply) => setTimeout(() => reply.end(), ${ms})).listen(process.env.PORT, '127.0.0.1');
`;
const inPython = (ms) => `import os, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(${ms} / 1000)
        self.send_response(204)
        self.end_headers()
ThreadingHTTPServer(('127.0.0.1', int(os.environ['PORT'])), Shop).serve_forever()
`;

/** For each run of each side, whether it was the service of 5 ms or that of 100 ms. */
function assertSpeeds({ stdout, stderr }, ref, working) {
  assert.ok(stdout, stderr);
  const speeds = JSON.parse(stdout).variants.map(({ runs }) => [
    ...new Set(runs.map(({ summary }) => (summary.latencyMs.succeeded.p50 < 90 ? 5 : 100))),
  ]);
  assert.deepEqual(speeds, [[ref], [working]], stderr);
}

const builds = ({ stderr }) => [...stderr.matchAll(/^Building for (.*)/gm)].map(([, name]) => name);

test('Python', async (t) => {
  const venv = join(workFolder(t), 'venv');
  await execa(process.platform === 'win32' ? 'python' : 'python3', ['-m', 'venv', venv]);
  const env = { PATH: [join(venv, 'bin'), join(venv, 'Scripts'), process.env.PATH].join(delimiter) };
  const python = async (cwd, ...args) => (await execa('python', args, { cwd, env })).stdout;
  await python(venv, '-m', 'pip', 'install', 'setuptools==80.9.0');
  const INSTALL = '-m pip install --no-index --no-build-isolation';

  async function shop(t, scenario, installedAs) {
    const repository = await committed(t, {
      'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n',
      'run.py': 'import shop.__main__\n',
      'src/shop/__init__.py': '',
      'src/shop/__main__.py': inPython(5),
      '.gitignore': 'build\n*.egg-info\n__pycache__\nresults\n',
      'loadlab.yaml': { ...LOAD, command: 'python -m shop', ...scenario },
    });
    const install = () => python(repository.folder, ...`${INSTALL} ${installedAs}`.split(' '));
    if (installedAs) await install();
    repository.write('src/shop/__main__.py', inPython(100));
    return { ...repository, run: (...flags) => loadlab(repository.folder, [...AGAINST, ...flags], { env }) };
  }
  const installedMain = () =>
    python(venv, '-c', 'import importlib.util as u; print(u.find_spec("shop.__main__").origin)');

  await t.test(
    '`pip install .` into one venv is repeated before each turn, and last for the working tree',
    async (t) => {
      const result = await (await shop(t, { ...GATED, build: `python ${INSTALL} .` })).run('--gate');
      assertSpeeds(result, 5, 100);
      assert.equal(result.exitCode, 1);
      assert.equal(readFileSync(await installedMain(), 'utf8'), inPython(100));
    },
  );

  await t.test('an editable install from before gives way to the ref', async (t) => {
    const result = await (await shop(t, GATED, '-e .')).run('--gate');
    assertSpeeds(result, 5, 100);
    assert.equal(result.exitCode, 1);
  });

  await t.test('the working tree does not run an outdated installed copy', wide, async (t) => {
    assertSpeeds(await (await shop(t, {}, '.')).run(), 5, 100);
  });

  await t.test(
    'without a probe, the order of builds decides, and an editable install ends at the working tree',
    wide,
    async (t) => {
      const { run } = await shop(t, { repeat: 2, build: `python ${INSTALL} -e .` });
      const result = await run('--no-probe');
      assertSpeeds(result, 5, 100);
      assert.equal(JSON.parse(result.stdout).against.unproven, undefined);
      assert.equal(readFileSync(await installedMain(), 'utf8'), inPython(100));
    },
  );

  await t.test('without a probe, neither a build that installs nothing nor a launcher earns a pass', async (t) => {
    const scenario = { build: 'python --version', command: 'python run.py', warmup: '0s', inTurn: true };
    const result = await (await shop(t, scenario, '-e .')).run('--no-probe', '--gate', '--budget', 'p50<+500%');
    assertSpeeds(result, 100, 100);
    assertRefused(result, /cannot be judged:\s+No probe listed what the service of main loaded/, 3);
  });

  await t.test('without a probe or a build, a service that reads nothing of its tree is refused', async (t) => {
    const { run } = await shop(t, {}, '-e .');
    assertRefused(
      await run('--no-probe'),
      /main ran .*python.*not seen to use any file of its own tree.*Give the scenario a `build`/,
    );
  });
});

test('npm exec in a workspace runs the program of each tree, and needs a build for that', async (t) => {
  const scenario = { ...LOAD, ...GATED, command: 'shop-api' };
  const { folder, write, git } = await committed(t, {
    'package.json': '{"name":"root","private":true,"workspaces":["packages/*"]}',
    'packages/api/package.json': '{"name":"shop-api","version":"1.0.0","bin":{"shop-api":"server.js"}}',
    'packages/api/server.js': inNode(5),
    '.gitignore': 'node_modules\nresults\n',
    'loadlab.yaml': scenario,
  });
  await execa('npm', ['install', '--offline', '--no-audit'], { cwd: folder });
  await git('add', '.');
  await git('commit', '--message=Lock');
  write('packages/api/server.js', inNode(100));
  const line = `node "${program}" ${AGAINST.join(' ')} --gate`;
  const run = () => execa('npm', ['exec', '--offline', '-c', line], { cwd: folder, reject: false });
  assertRefused(await run(), /main loaded .*server\.js, which belongs to Working tree.*`npm ci`/);

  write('loadlab.yaml', JSON.stringify({ ...scenario, build: 'npm ci --offline --no-audit' }));
  const result = await run();
  assertSpeeds(result, 5, 100);
  assert.deepEqual([result.exitCode, builds(result)], [1, ['main', 'Working tree']]);
});

test('packages in the working tree are shared, from a subfolder and through a link, also with a file of the same name', async (t) => {
  const { folder, write } = await committed(t, {
    'server.js': `require('banner');\nrequire('./index.js');\n${inNode(5).replace('#!', '//')}`,
    'index.js': 'exports.name = "old";\n',
    '.gitignore': 'node_modules\nresults\n',
    'perf/loadlab.yaml': { ...LOAD, command: 'node "$SHOP/server.js"', env: { SHOP: '${CHECKOUT}' } },
  });
  for (const name of ['index.js', 'node_modules/banner/index.js']) write(name, 'exports.name = "new";\n');
  const link = join(workFolder(t), 'link');
  symlinkSync(folder, link, 'junction');
  const env = { NODE_PATH: join(link, 'node_modules'), CHECKOUT: link };
  assertSpeeds(await loadlab(join(link, 'perf'), AGAINST, { env }), 5, 5);
});

test("a module of the other tree that is loaded under load is noticed, and that batch's gate never passes", async (t) => {
  const { folder, write } = await committed(t, { 'price.js': '', '.gitignore': 'results\n' });
  const late = `let count = 0;
    require('http').createServer((_, reply) => reply.end(String(++count > 5 && require(process.argv[2])))).listen(process.env.PORT, '127.0.0.1');`;
  const { folder: outside } = await committed(t, { 'late.js': late });
  write(
    'loadlab.yaml',
    JSON.stringify({ ...LOAD, duration: '2s', command: `node "${outside}/late.js" "${folder}/price.js"` }),
  );
  assertRefused(await loadlab(folder, AGAINST), /main loaded .*price\.js, which belongs to Working tree/);
  const batch = dirname(filesNamed(join(folder, 'results'), /^batch\.json$/)[0]);
  const { exitCode, all } = await loadlab(folder, ['report', batch, '--budget', 'p95<10s', '--gate']);
  assert.equal(exitCode, 3, all);
});

test('a program on PATH is refused where the build makes another of its name', async (t) => {
  const name = process.platform === 'win32' ? 'shop.exe' : 'shop';
  const installed = workFolder(t);
  copyFileSync(process.execPath, join(installed, name));
  const { folder } = await committed(t, {
    'settings.js': inNode(5),
    'loadlab.yaml': { ...LOAD, build: `echo newer > ${name}`, command: 'shop settings.js' },
  });
  const env = { PATH: installed + delimiter + process.env.PATH };
  assertRefused(await loadlab(folder, [...AGAINST, '--no-probe'], { env }), /main ran .*shop.*, and not its own shop/);
});
