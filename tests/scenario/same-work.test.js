// Scenarios that would do other work than they seem to, and so flatter.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { plan } from '../../dist/index.js';
import { workFolder } from '../run/support.js';

const load = 'engine: jmeter\nusers: 2\nloops: 3\n';

test('values that will not differ between requests are pointed out', async (t) => {
  async function notesOn(yaml) {
    const folder = workFolder(t, { 's.yaml': `url: http://127.0.0.1:9\n${load}${yaml}`, 'u.csv': 'id\n1\n2\n' });
    const notes = [];
    await plan(join(folder, 's.yaml'), { onProgress: ({ kind, text }) => kind === 'message' && notes.push(text) });
    return notes.join('\n');
  }
  const withData = (route) => `data: u.csv\nflows: [{ name: A, steps: [{ route: '${route}' }] }]`;
  assert.match(await notesOn("route: '/a/{{random(1,9)}}'"), /\{\{random\(1,9\)\}\} is sent as that very text/);
  assert.match(await notesOn('route: /%7B%7Buuid%7D%7D'), /\{\{uuid\}\} is sent as that very text/);
  assert.match(await notesOn(withData('/a/{id}')), /No step uses a column of u\.csv/);
  assert.doesNotMatch(await notesOn(withData('/a/{{id}}/{{uuid}}')), /No step uses|very text/);
});

test("the load of a user's own plan counts iterations", async (t) => {
  const planText = '<jmeterTestPlan>${__P(users)} ${__P(loops)} ${__P(rampUpSeconds)}</jmeterTestPlan>';
  const folder = workFolder(t, { 's.yaml': `${load}jmeter: own.jmx`, 'own.jmx': planText });
  assert.match((await plan(join(folder, 's.yaml'))).description, /2 users, 3 iterations each \(6 iterations\)/);
});
