// Runs a faulty service through `loadlab run`, with each fault as a variant, and checks what the report blames.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { reportOf, workFolder } from '../run/support.js';
import { matrix } from '../wide.js';
import { faultLine } from './probed.js';

/** Users who each ask for /orders ten times a second at most, beside a steady trickle on the healthy endpoints. */
const scriptOf = (users) => `
import http from 'k6/http';
import { sleep } from 'k6';
const get = (path) => http.get(__ENV.BASE_URL + path, { tags: { name: 'GET ' + path } });
export const options = {
  noConnectionReuse: true,
  scenarios: {
    orders: { executor: 'constant-vus', vus: ${users}, duration: '5s', exec: 'orders' },
    others: { executor: 'constant-arrival-rate', rate: 12, duration: '5s', preAllocatedVUs: 40, exec: 'others' },
  },
};
export const orders = () => sleep(Math.max(0, 0.1 - get('/orders').timings.duration / 1000));
export const others = () => get(['/a', '/b', '/c'][(__VU + __ITER) % 3]);
`;

export function scenarioFiles({ command, args, folder }, { faults, users, env, ...settings }) {
  const scenario = {
    command: [command, ...args]
      .map((word) => `"${word}"`)
      .join(' ')
      .replace(/^/, `cd "${folder}" && `),
    ready: '/health',
    k6: 'load.js',
    calls: false,
    ...settings,
    variants: faults.map((name) => ({ name, env: { ...env, LOADLAB_PROJECT: folder, FAULT: name } })),
  };
  return { 's.yaml': scenario, 'load.js': scriptOf(users) };
}

/** `causes` gives each fault's cause. Those in `unseen` are on no thread, so that no line may be blamed. */
export async function checkFaults(t, service, { file, causes, unseen, ...load }) {
  const files = scenarioFiles(service, {
    ...load,
    faults: matrix([...new Set(['sleep', 'none', ...Object.keys(causes)])], 2),
  });
  const report = await reportOf(workFolder(t, files), ['run', 's.yaml']);
  for (const { name, runs } of report.variants) {
    await t.test(name, () => {
      const [{ diagnoses, culprits, summary }] = runs;
      const seen = JSON.stringify({ diagnoses, culprits });
      assert.deepEqual([diagnoses[0].cause, summary.failed], [causes[name], 0], seen);
      if (unseen.includes(name)) assert.match(diagnoses[0].evidence.join(' '), /awaited call/);
      if (name === 'none' || unseen.includes(name)) return assert.deepEqual(culprits, []);
      // A collection stops a thread at its next safe point, which may lie on the line after the allocation.
      const line = faultLine(join(service.folder, file), name);
      assert.equal(culprits[0]?.file, file, seen);
      assert.ok([line, ...(name === 'memory' ? [line + 1] : [])].includes(culprits[0].line), seen);
      assert.deepEqual(
        culprits[0].labels.filter((label) => label !== 'GET /orders'),
        [],
      );
    });
  }
}
