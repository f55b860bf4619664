import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { engines } from '../../dist/run/engines/list.js';
import { openRecorder } from '../../dist/run/recorder.js';
import { masker } from '../../dist/text/masks.js';
import { filesNamed, firstRuns, recordingServer, reportOf, workFolder } from './support.js';

const format = engines.k6.records;
const counting = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

describe('compressing', { skip: process.platform === 'win32' && 'It takes a named pipe.' }, () => {
  test('every byte reaches the file and the watcher, in order, and the file is whole at each look', async (t) => {
    const folder = workFolder(t);
    const file = join(folder, 'k6.json.gz');
    let watched = '';
    const recorder = await openRecorder({ format, scratchFolder: folder, file, take: (chunk) => (watched += chunk) });
    t.after(recorder.close);
    let expected = '';
    for (const count of [1, 600_000, 3]) {
      await execa('sh', ['-c', 'seq -f %.0f "$1" > "$2"', 'sh', String(count), recorder.path]);
      expected += counting(count);
      assert.equal(recorder.catchUp(), null);
      assert.ok(watched === expected && String(gunzipSync(readFileSync(file))) === expected, `after ${count} lines`);
    }
  });

  test('a file that cannot be written is a problem, and does not block the engine', async (t) => {
    const folder = workFolder(t);
    const recorder = await openRecorder({ format, scratchFolder: folder, file: join(folder, 'gone', 'k6.json.gz') });
    t.after(recorder.close);
    await execa('sh', ['-c', 'seq 600000 > "$1"', 'sh', recorder.path]);
    assert.match(recorder.catchUp(), /^The results could not be written.*ENOENT/);
  });

  test("a run records each of k6's requests in a tenth of their JSON", async (t) => {
    const { url, received } = await recordingServer(t);
    const folder = workFolder(t, { 's.yaml': { url, route: '/', users: 10, loops: 300 } });
    const [{ summary, warnings }] = firstRuns(await reportOf(folder, ['run', 's.yaml']));
    assert.deepEqual([summary.succeeded, received.length], [3000, 3000]);
    assert.ok(!warnings.some(({ code }) => code === 'cut-off'));
    const [file, ...others] = filesNamed(folder, /^k6\.json/);
    assert.deepEqual(others, []);
    assert.ok(statSync(file).size < gunzipSync(readFileSync(file)).length / 10);
  });
});

for (const [engine, records] of Object.entries({
  k6: '{"metric":"vus","type":"Point","data":{"value":1234,"tags":{"who":"a §","status":"1234"}}}\n',
  jmeter: 'timeStamp,label,responseMessage\n1234,a §,"two\nlines, ""§"""\n1234,b,c\n',
  locust: '{"startMs":1234,"label":"a §","failure":"\\"§\\""}\n',
})) {
  test(`${engine}'s records are masked before they are kept, wherever a write ends, and its figures stay`, async (t) => {
    const folder = workFolder(t);
    const file = join(folder, 'kept');
    const mask = masker([
      { text: 'hüñter2', shown: '${WORD}' },
      { text: '1234', shown: '${PIN}' },
    ]);
    // Through a plain file, as on Windows.
    const format = { ...engines[engine].records, takesPipe: false };
    const recorder = await openRecorder({ format, scratchFolder: folder, file, masks: { name: mask, failure: mask } });
    for (const byte of Buffer.from(records.replaceAll('§', 'hüñter2'))) {
      appendFileSync(recorder.path, Buffer.of(byte));
      assert.equal(recorder.catchUp(), null);
    }
    assert.equal(readFileSync(file, 'utf8'), records.replaceAll('§', '${WORD}'));
    appendFileSync(recorder.path, '1');
    assert.match(recorder.catchUp(true), /cut off/);
  });
}

test("k6 holds the ballast for a user's own script, in one VU", async (t) => {
  const { url, received } = await recordingServer(t);
  const script = `import http from 'k6/http';
    export const options = { scenarios: { a: { executor: 'per-vu-iterations', vus: 2 } } };
    export default () => void http.get(__ENV.BASE_URL + '/' + (globalThis.loadlabBallast?.byteLength ?? 0));`;
  await reportOf(workFolder(t, { 'own.js': script, 's.yaml': { url, k6: 'own.js' } }), ['run', 's.yaml']);
  assert.deepEqual(received.map(({ url }) => url).sort(), ['/0', `/${128 * 2 ** 20}`]);
});
