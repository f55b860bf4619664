// Whatever `init` writes, `run` accepts.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { init } from '../../dist/commands/init.js';
import { planScenario } from '../../dist/commands/plan.js';
import { readScenario } from '../../dist/scenario/file.js';
import { workFolder } from '../run/support.js';
import { certificatesIn } from '../run/trouble-server.js';
import { fixture, fixturePath } from './import-support.js';

/** Plans what `init` wrote as `run` does, with only the variables that `init` asked for. */
async function initAndPlan(folder, options) {
  const { paths, notes } = await init(folder, options);
  const asked = /^Set (.*) in the environment/m.exec(notes.join('\n'))?.[1].match(/\b[A-Z]\w*/g) ?? [];
  const lookup = (name) => (!asked.includes(name) ? undefined : name === 'BASE_URL' ? 'https://example.com' : '8080');
  const { variants } = await planScenario(readScenario(paths[0]), {}, lookup);
  const steps = variants[0].flows.journeys.flows.flatMap((flow) => flow.steps.map(({ name }) => name));
  return { ...variants[0].settings, steps, notes: notes.join('\n') };
}

function withGiven(t, content) {
  const folder = workFolder(t, { given: content });
  return { folder, from: join(folder, 'given') };
}

for (const name of readdirSync(fixturePath('')).filter((each) => each !== 'a.txt')) {
  test(`run accepts what init makes of ${name}`, async (t) => {
    const isDescription = /\.(json|yaml)$/.test(name);
    for (const writes of isDescription ? [false, true] : [false]) {
      const { steps } = await initAndPlan(workFolder(t), { from: fixturePath(name), writes });
      assert.ok(steps.length > 0);
    }
  });
}

test('a client certificate is written if it can be used, and otherwise the keys to add are told', async (t) => {
  const folder = workFolder(t);
  const command = fixture('curl-cert.txt').replaceAll(/client\.\w+/g, (file) => `'${join(folder, file)}'`);
  const importTo = (name) => initAndPlan(join(folder, name), { from: command });
  const missing = await importTo('missing');
  assert.equal(missing.cert, undefined);
  assert.match(missing.notes, /No client certificate is sent. There is no file .*add `cert: .*pem` and `key: .*key`/);
  const { cert, key } = await (await certificatesIn(folder)).client();
  const whole = await importTo('whole');
  assert.deepEqual([whole.cert, whole.key], [cert, key]);
  writeFileSync(key, readFileSync(join(folder, 'own.key')));
  assert.match((await importTo('other')).notes, /No client certificate is sent. The key .* does not belong/);
});

const ONLY_WRITES = {
  OpenAPI: { openapi: '3.0.0', paths: { '/orders': { post: {} }, '/logout': { post: {} } } },
  Swagger: { swagger: '2.0', paths: { '/orders': { post: {} } } },
  Postman: JSON.stringify({ item: [{ request: { method: 'POST', url: 'example.com/orders' } }] }),
};

for (const [format, document] of Object.entries(ONLY_WRITES)) {
  test(`${format} with only writes is imported only with --writes`, async (t) => {
    const { folder, from } = withGiven(t, document);
    const message = /nothing was written.\n {2}POST \/orders: It changes data.\n[^]*add --writes/;
    await assert.rejects(init(folder, { from }), { exitCode: 2, message });
    assert.deepEqual(readdirSync(folder), ['given']);
    const { steps, notes } = await initAndPlan(folder, { from, writes: true });
    assert.deepEqual(steps, ['POST /orders']);
    assert.match(notes, /1 step may change data/);
  });
}

test('one POST of curl is sent as it was typed, and needs no --writes', async (t) => {
  const from = 'curl https://example.com/orders -d a=1';
  await assert.rejects(init(workFolder(t), { from, writes: true }), /--writes is for OpenAPI/);
  assert.deepEqual((await initAndPlan(workFolder(t), { from })).steps, ['POST /orders']);
});

test('where no request can be sent, the cause is named and nothing is written', async (t) => {
  const { log } = JSON.parse(fixture('har-lost-body.har'));
  const needsId = { get: { parameters: [{ name: 'id', in: 'path' }] } };
  for (const [content, message] of [
    ['curl https://example.com/a --data-binary @none.bin', /POST \/a: There is no file .*none.bin/],
    [JSON.stringify({ log: { entries: log.entries.slice(0, 1) } }), /POST \/orders: .* does not hold its body/],
    [{ openapi: '3.0.0', paths: { '/a/{id}': needsId } }, /no example for \{id\}.*\nMend that and import it again/],
  ]) {
    const { folder, from } = withGiven(t, content);
    await assert.rejects(init(folder, { from }), { exitCode: 2, message });
    assert.ok(!existsSync(join(folder, 'loadlab.yaml')));
  }
});
