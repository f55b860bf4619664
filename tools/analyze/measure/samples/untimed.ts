// Successes that have no response time, such as the messages that a Locust client receives. They count, and are in no latency.
import type { Label, Run } from '../../../model/run.js';
import { sum } from '../../numbers.js';
import { countRequests } from './latency.js';
import type { LabelTally } from './tally.js';

type Counts = Pick<Label, 'requests' | 'succeeded' | 'failed' | 'successRate' | 'errorRate'>;

function plus<Figures extends Counts>(figures: Figures, successes: number): Figures {
  if (successes === 0) return figures;
  const [requests, succeeded] = [figures.requests + successes, figures.succeeded + successes];
  return { ...figures, requests, succeeded, successRate: succeeded / requests, errorRate: figures.failed / requests };
}

export function withUntimed(run: Run, rows: LabelTally[]): Run {
  const left = new Map(rows.map(({ name, succeeded }) => [name, succeeded]));
  const summary = plus(run.summary, sum(left.values()));
  const labels = run.labels.map((label) => {
    const successes = label.kind === 'request' ? (left.get(label.name) ?? 0) : 0;
    if (successes > 0) left.delete(label.name);
    return plus(label, successes);
  });
  const others = [...left].map(([name, successes]) =>
    plus<Label>({ name, kind: 'request', ...countRequests([]) }, successes),
  );
  return { ...run, summary, labels: [...labels, ...others] };
}
