import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { readResults } from '../../dist/read/results.js';
import { engines } from '../../dist/run/engines/list.js';
import { workFolder } from '../run/support.js';

const point = (tags) =>
  `${JSON.stringify({ metric: 'http_req_duration', type: 'Point', data: { time: '2026-01-01T00:00:00Z', value: 5, tags: { name: '/', status: '200', ...tags } } })}\n`;
const header = 'timeStamp,elapsed,label,responseCode,success\n';

const files = {
  'a k6 request after a long set-up': ['k6', point({ group: '::setup' }).repeat(999) + point({ scenario: 'a' }), true],
  "a k6 script's own group named setup": ['k6', point({ group: '::setup', scenario: 'a' }), true],
  'only set-up and the monitor': ['k6', point({ group: '::setup' }) + point({ scenario: 'monitor' }), false],
  'a WebSocket session': ['k6', point({ status: '101' }).replace('http_req_duration', 'ws_connecting'), true],
  'a k6 line that is cut off': ['k6', point({}).slice(0, 70), false],
  'an empty file': ['k6', '', false],
  'a JMeter sample': ['jmeter', `${header}1767225600000,5,Home,200,true\n`, true],
  'only a header': ['jmeter', header, false],
  'a JMeter row that is cut off': ['jmeter', `${header}1767225600000,5`, false],
};
for (const [name, [engine, text, expected]] of Object.entries(files)) {
  test(`the engine and the reader agree on whether a file holds a request: ${name}`, async (t) => {
    const file = join(workFolder(t, { result: text }), 'result');
    const isRead = await readResults(file).then(Boolean, () => false);
    const { wholeIn, holdLoad } = engines[engine].records;
    assert.deepEqual([holdLoad(text.slice(0, wholeIn(Buffer.from(text)))), isRead], [expected, expected]);
  });
}
