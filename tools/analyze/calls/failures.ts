// Which labels failed in the extra run, by the engine's own judgement. A request that fails may end before its queries.
import type { ExtraRun } from '../../model/calls.js';
import { limits } from '../../model/limits.js';
import type { RecordedLabel, Recording } from '../../model/recording.js';
import type { Run } from '../../model/run.js';
import { groupBy, rounded, sum } from '../numbers.js';

type Count = Pick<Run['summary'], 'requests' | 'failed'>;

/** What ends after `toMs` may have failed only because the engine was stopped. */
function countByLabel({ blocks, labels }: Recording, toMs: number) {
  const counts = labels.map((label) => ({ label, requests: 0, failed: 0 }));
  for (const { length, startMs, latencyMs, label, cause } of blocks) {
    for (let at = 0; at < length; at++) {
      if (startMs[at]! + latencyMs[at]! > toMs) continue;
      counts[label[at]!]!.requests++;
      if (cause[at] !== 0) counts[label[at]!]!.failed++;
    }
  }
  return counts.filter(({ label, requests }) => label.kind === 'request' && requests > 0);
}

const addUp = (some: Count[], key: keyof Count) => sum(some.map((each) => each[key]));

/** Those with a heavy loss beyond that of the measured runs, and beyond chance. With the same loss, a count stands for both. */
export function findFailingLabels(
  recording: Recording,
  toMs: number,
  findLabel: (label: RecordedLabel) => string | null,
  runs: Run[],
): NonNullable<ExtraRun['failing']> {
  return groupBy(countByLabel(recording, toMs), ({ label }) => findLabel(label)).flatMap((alike) => {
    const label = findLabel(alike[0]!.label);
    const measured = runs.flatMap((run): Count[] =>
      label === null ? [run.summary] : run.labels.filter(({ name }) => name === label),
    );
    const usual = addUp(measured, 'failed') / (addUp(measured, 'requests') || 1);
    const requests = addUp(alike, 'requests');
    const errorRate = addUp(alike, 'failed') / requests;
    const chance = limits.chanceErrors * Math.sqrt((usual * (1 - usual)) / requests);
    return errorRate > usual + chance + limits.heavyLoss ? { label, errorRate: rounded(errorRate) } : [];
  });
}
