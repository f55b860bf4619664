// A server that the machine keeps from the CPU.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { everySecond, readFirstScreen, reportOf } from './builders.js';
import { holder, shop, stackAt, blameIn, compare, grownIn, loop } from './call-builders.js';

/** A loop that computes nearly all the time, and gets these `cores`. */
const computing = ({ machineCores = 2, dependencyCores = 0, processors = 2, cores = 0.1, changes = {}, pool } = {}) =>
  shop(changes, {
    pool,
    cpu: everySecond(11, () => ({ generatorCores: 0.1, machineCores, dependencyCores })),
    threads: [[stackAt('cpu', 9, 'json.dumps'), 0.9]],
    reading: (at) => ({
      processors,
      parallelism: 1,
      cpuSeconds: cores * at,
      loopDelayMs: 400,
      loopBusySeconds: 0.9 * at,
    }),
    measuredMs: (_, index) => (index < 4 ? 30 : 300),
  });

test('a server that the machine starves of CPU gets no diagnosis of its code, and no culprit', () => {
  const leak = holder('Report', 40, 5000, { leaked: 5 });
  // On a full machine; on the one core that it may use; with much CPU for each request; with faults that are counted.
  for (const given of [{}, { machineCores: 1.1, processors: 1 }, { cores: 0.82 }, { changes: loop }, { pool: leak }]) {
    const report = compare(shop(), computing(given), { budgets: ['p95<100ms'] });
    const [{ isStarvedOfCpu, remedy }, ...others] = report.variants[1].runs[0].diagnoses;
    assert.deepEqual([blameIn(report.variants[1]), isStarvedOfCpu, others], [['cpu-saturation'], true, []]);
    assert.deepEqual(grownIn(report), []);
    assert.match(remedy, /does not share with other programs/);
  }
});

test('a limit that is missed by waiting for a core, with no queue, is put down to the machine', () => {
  const judge = (machineCores, cores) => {
    const variant = shop(
      {},
      {
        cpu: everySecond(11, () => ({ generatorCores: 0.1, machineCores })),
        threads: [[stackAt('cpu', 9, 'json.dumps'), 0.3]],
        reading: (at) => ({ parallelism: 1, cpuSeconds: cores * at, loopBusySeconds: 0.3 * at }),
        measuredMs: () => 5,
      },
    );
    return reportOf({ api: variant }, { budgets: ['p95<3ms'] });
  };
  const crowded = judge(2, 0.05);
  assert.deepEqual(blameIn(crowded.variants[0]), ['cpu-saturation']);
  assert.match(readFirstScreen(crowded), /Why: .*shared with other programs[^]*Try: Run again on cores/);
  assert.notEqual(blameIn(judge(0.5, 0.3).variants[0])[0], 'cpu-saturation');
});

test("a starved server's new loop and its leak are still findings with their lines, and fail the gate", () => {
  for (const [given, kind, check, line] of [
    [{ changes: loop }, 'more-queries', 'no new repeated query', 12],
    [{ pool: holder('Report', 40, 5000, { leaked: 5 }) }, 'connection-leak', 'no leak', 40],
  ]) {
    const report = compare(shop(), computing(given), { against: { ref: 'before', commit: '' } });
    const { findings, variants } = report;
    if (kind === 'connection-leak') assert.match(readFirstScreen(report), /Where: at40/);
    assert.equal(findings.find((one) => one.kind === kind).call.line, line);
    assert.equal(variants[1].budgetResults.find(({ budget }) => budget === check).outcome, 'missed');
  }
});

test('a server is not starved by its own work, nor by that of its database', () => {
  assert.deepEqual(blameIn(computing({ machineCores: 1.7, cores: 0.8 })), ['cpu-saturation', 9]);
  assert.deepEqual(blameIn(computing({ processors: 1, cores: 0.95 })), ['cpu-saturation', 9]);
  const [{ isStarvedOfCpu, remedy }] = computing({ dependencyCores: 1.7 }).runs[0].diagnoses;
  assert.deepEqual([isStarvedOfCpu, blameIn(computing({ dependencyCores: 1.7 }))], [undefined, ['cpu-saturation']]);
  assert.match(remedy, /Ask less of its database/);
});
