import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { planScenario } from '../../dist/commands/plan.js';
import { readScenario } from '../../dist/scenario/file.js';
import { workFolder } from '../run/support.js';

export const load = 'route: /\nstages: 1s:5\n';

export const ownScript = `import http from 'k6/http';
// Reads no __ENV.STAGES.
export const options = { vus: 1, iterations: 1 };
export default () => http.get('http://127.0.0.1:9/');`;

const twoScenarios = `const one = { executor: 'shared-iterations' };
export const options = { scenarios: { a: one, b: one } };
export default () => {};`;

export async function planOf(t, yaml, overrides = {}) {
  return planScenario(
    readScenario(
      join(
        workFolder(t, { 's.yaml': yaml, 'own.js': ownScript, 'two.js': twoScenarios, 'bad.js': 'export default (' }),
        's.yaml',
      ),
    ),
    overrides,
  );
}

/** Each mistake is a scenario, the message that refuses it, and perhaps flags. */
export function testRefusals(mistakes) {
  for (const [name, [yaml, message, overrides]] of Object.entries(mistakes)) {
    test(`refused before any load: ${name}`, (t) =>
      assert.rejects(planOf(t, yaml, overrides), { exitCode: 2, message }));
  }
}
