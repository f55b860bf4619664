import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { provide } from '../../dist/setup/provide.js';
import { micromamba } from '../../dist/setup/recipes/micromamba.js';
import { bareMachine, inLoadlab, serve } from './support.js';

const real = await provide(micromamba);
const program = readFileSync(real.command);
const checksum = createHash('sha256').update(program).digest('hex');

async function releases(context, sendProgram) {
  const { url, asked } = await serve(context, (request, response) =>
    request.url.endsWith('.sha256') ? response.end(`${checksum}\n`) : sendProgram(response),
  );
  return { asked, env: { ...bareMachine(context), LOADLAB_MICROMAMBA_RELEASES: url } };
}

test('micromamba is fetched once, checked, and then runs', async (context) => {
  const { env, asked } = await releases(context, (response) => response.end(program));
  const statement = 'await install(micromamba); console.log((await install(micromamba)).version)';
  assert.equal((await inLoadlab(statement, env)).stdout, real.version);
  assert.match(asked.join(' '), /^(\/2\.9\.0-0\/micromamba-[\w-]+)\.sha256 \1$/);
});

function cutShort(response) {
  response.writeHead(200, { 'content-length': program.length });
  response.write(program.subarray(0, 100_000), () => response.destroy());
}

for (const [fault, sendProgram, cause] of [
  ['a wrong checksum', (response) => response.end(program.subarray(1)), /does not match its published checksum/],
  ['a cut download', cutShort, /The download of .* failed \(other side closed\)/],
  ['a missing file', (response) => response.writeHead(404).end(), /The download of .* failed \(status 404\)/],
]) {
  test(`${fault} leaves nothing in the cache, and says how to get the tool by hand`, async (context) => {
    const { env } = await releases(context, sendProgram);
    const { stderr, exitCode } = await inLoadlab(`await ensureTool('k6')`, env);
    assert.match(stderr, cause);
    assert.match(stderr, /set LOADLAB_K6 to its folder\):\n {2}(curl|brew|winget) .*k6/);
    assert.equal(exitCode, 3);
    assert.deepEqual(readdirSync(env.LOADLAB_CACHE), []);
  });
}
