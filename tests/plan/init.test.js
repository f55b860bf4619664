import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { assertRefused, loadlab, workFolder } from '../run/support.js';

const PROJECTS = [
  [
    {
      'src/Lib/Lib.csproj': '<Project Sdk="Microsoft.NET.Sdk">',
      'src/My Shop/Shop.csproj': '<Project Sdk="Microsoft.NET.Sdk.Web">',
    },
    /^cd .\.\.\/src\/My Shop. && dotnet run --project Shop.csproj --configuration Release --no-launch-profile$/,
  ],
  [{ 'package.json': '{ "scripts": { "lint": "a \\"}\\"", "start": "node a.js" } }' }, /^cd \.\. && npm start$/],
  [{ 'pom.xml': '<artifactId>spring-boot-maven-plugin</artifactId>' }, /java -jar target\/\*\.jar --server.port=.PORT/],
  [{ 'app/main.py': 'api = FastAPI()' }, /^cd \.\.\/app && uvicorn main:api --port .PORT/],
  [{ 'shop/__init__.py': '', 'shop/main.py': 'api = FastAPI()' }, /^cd \.\. && uvicorn shop\.main:api /],
  [
    { 'src/shop/web.py': '', 'uv.lock': '', 'pyproject.toml': '[tool.fastapi]\nentrypoint = "shop.web:site"' },
    /^cd \.\. && uv run uvicorn shop\.web:site --port .PORT.? --app-dir src$/,
  ],
  [
    {
      'shop/admin.py': 'def main(): pass',
      'shop/cli.py': 'def main(): uvicorn.run(make(), port=int(os.environ["PORT"]))',
      'pyproject.toml': '[project.scripts]\nshop-admin = "shop.admin:main"\nshop-api = "shop.cli:main"',
    },
    /^cd \.\. && shop-api$/,
  ],
  [
    { 'shop/web.py': 'site = Flask(__name__)', 'pyproject.toml': '[tool.poetry.scripts]\nshop = "shop.web:main"' },
    /gunicorn shop\.web:site /,
  ],
  [{ Procfile: 'release: make\nweb: gunicorn "shop:make()"\n' }, /^cd \.\. && gunicorn "shop:make\(\)"$/],
  [{ 'manage.py': "setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')" }, /gunicorn shop.wsgi/],
];

for (const [files, expected] of PROJECTS) {
  test(`init proposes the command for ${Object.keys(files).at(-1)}`, async (t) => {
    const folder = workFolder(t, files);
    const { stdout } = await loadlab(folder, ['init', 'perf']);
    const [line] = /(?<=^# )command: .*/m.exec(readFileSync(join(folder, 'perf', 'loadlab.yaml'), 'utf8'));
    assert.match(parse(line).command, expected);
    assert.ok(stdout.includes(line));
  });
}

test('init proposes nothing for a library', async (t) => {
  const folder = workFolder(t, { 'package.json': '{ "scripts": { "test": "a" }, "bin": { "start": "b" } }' });
  const { exitCode, stdout } = await loadlab(folder, ['init']);
  assert.equal(exitCode, 0);
  assert.doesNotMatch(stdout, /Found/);
});

test('init --from reads standard input, and writes nothing when it refuses or the scenario exists', async (t) => {
  const folder = workFolder(t);
  assertRefused(await loadlab(folder, ['init', '--from', 'a.har']), /Cannot import a.har: There is no such file/);
  assertRefused(await loadlab(folder, ['init', '--from', 'https://example.com/openapi.json']), /fetches nothing/);
  assertRefused(await loadlab(folder, ['init', '--origin', 'example.com']), /--origin needs --from/);
  assert.deepEqual(readdirSync(folder), []);
  const init = (input) => loadlab(folder, ['init', '--from', '-'], { input });
  assert.match((await init('curl -k https://example.com/first')).stdout, /load will go to https:\/\/example.com/);
  assertRefused(await init('curl https://example.com/second'), /exists, so nothing was written/);
  const { insecure, flows } = parse(readFileSync(join(folder, 'loadlab.yaml'), 'utf8'));
  assert.deepEqual([insecure, flows[0].steps], [true, [{ route: '/first' }]]);
});
