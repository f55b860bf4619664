import type { Recording } from '../../../model/recording.js';
import type { LatencyStats, Label, Run } from '../../../model/run.js';
import { rounded } from '../../numbers.js';
import type { SortedLabel } from './labels.js';
import type { Sorter } from './sort.js';
import { countSamples, computeLatencyStats, findPercentile } from './sorted.js';

export function countRequests(labels: readonly SortedLabel[]): Omit<Label, 'name' | 'kind'> {
  const successes = labels.map((label) => label.successes);
  const failures = labels.map((label) => label.failures);
  const succeeded = countSamples(successes);
  const failed = countSamples(failures);
  const requests = succeeded + failed;
  return {
    requests,
    succeeded,
    failed,
    successRate: requests === 0 ? null : succeeded / requests,
    errorRate: requests === 0 ? null : failed / requests,
    latencyMs: {
      all: computeLatencyStats([...successes, ...failures]),
      succeeded: computeLatencyStats(successes),
      failed: computeLatencyStats(failures),
    },
  };
}

const body = [0, 1, 5, 10, 20, 30, 40, 50, 60, 70, 75, 80, 85];
const tail = [0.1, 0.01, 0.001, 0.0001, 0.00001, 0.000001].flatMap((share) =>
  [100, 70, 50, 30, 20, 15].map((step) => Number((100 - share * step).toFixed(6))),
);

/** Ends at the last percentile that still has a whole sample above it. */
export function computeDistribution(labels: readonly SortedLabel[]): Run['distribution'] {
  const parts = labels.map((label) => label.successes);
  const count = countSamples(parts);
  return [...body, ...tail]
    .filter((percentile) => count * (100 - percentile) >= 99.999)
    .map((percentile) => ({ percentile, latencyMs: rounded(findPercentile(parts, percentile)) }));
}

/** k6's `http_req_duration`: the latency without the wait for a connection. */
export function latencyWithoutConnect({ blocks, labels }: Recording, sorter: Sorter): LatencyStats | null {
  const isRequest = labels.map(({ kind }) => kind === 'request');
  for (const { latencyMs, connectMs, label, length } of blocks) {
    const durations = new Float64Array(length);
    let count = 0;
    for (let row = 0; row < length; row++) {
      if (!isRequest[label[row]!]) continue;
      // k6 measures whole nanoseconds, so rounding to them undoes the error of adding and subtracting.
      durations[count++] = Math.max(0, Math.round((latencyMs[row]! - connectMs[row]!) * 1e6) / 1e6);
    }
    sorter.add(durations, 0, count);
  }
  return computeLatencyStats([sorter.take()]);
}
