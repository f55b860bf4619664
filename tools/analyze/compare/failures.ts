import type { Change } from '../../model/comparison.js';
import { limits } from '../../model/limits.js';
import { recordsFailures } from '../../model/warnings.js';
import { mean, sum } from '../numbers.js';
import { criticalValue } from './estimate.js';
import type { Pair, Scope } from './pairs.js';

/** Repeats are pooled, because a median would hide the one run that had the failures. */
export function pooled(scopes: readonly Scope[]) {
  const [failed, requests] = [
    sum(scopes.map(({ counts }) => counts.failed)),
    sum(scopes.map(({ counts }) => counts.requests)),
  ];
  return { failed, requests, share: failed / requests };
}

/** How many failures tell as much as one independent failure: they come in stretches, and differ between runs. */
function estimateClustering(scopes: readonly Scope[]): number {
  const { share } = pooled(scopes);
  const within = mean(scopes.map(({ counts }) => (counts.noise?.failures ?? 1) ** 2));
  if (scopes.length === 1 || share === 0 || share === 1) return within;
  const squares = scopes.map(({ counts }) => (counts.failed - share * counts.requests) ** 2 / counts.requests);
  return Math.max(within, sum(squares) / (share * (1 - share)) / (scopes.length - 1));
}

/** The root of the likelihood ratio, which holds for few failures too, with half a failure given to chance. */
function scoreDifference(sides: { failed: number; requests: number }[]): number {
  const share = sum(sides.map(({ failed }) => failed)) / sum(sides.map(({ requests }) => requests));
  const part = (seen: number, expected: number) => (seen > 0 ? 2 * seen * Math.log(seen / expected) : 0);
  const parts = sides.map(({ failed, requests }) => {
    const expected = share * requests;
    const seen = failed - Math.max(-0.5, Math.min(0.5, failed - expected));
    return part(seen, expected) + part(requests - seen, requests - expected);
  });
  return Math.sqrt(Math.max(0, sum(parts)));
}

function isBeyondChance({ before, after }: Pair, level: number): boolean {
  // Failures may cluster as much as the baseline's, but no cluster is usual that is larger than all of one run's.
  const largestUsual = Math.max(1, ...before.map(({ run }) => run.summary.failed));
  const clustering = Math.max(estimateClustering(before), Math.min(estimateClustering(after), largestUsual));
  const sides = [before, after].map(pooled).map(({ failed, requests }) => ({
    failed: failed / clustering,
    requests: requests / clustering,
  }));
  return scoreDifference(sides) >= criticalValue(level, 200);
}

export function failureChange(pair: Pair, level: number): Pick<Change, 'from' | 'to' | 'verdict'> {
  const [from, to] = [pair.before, pair.after].map((side) =>
    side.length > 0 && side.every(({ run }) => recordsFailures(run)) ? pooled(side).share : null,
  );
  if (from == null || to == null || from === to) return { from: from ?? null, to: to ?? null, verdict: 'unclear' };
  // A label can be too rare for any test, and still plainly broken.
  const isBroken = to >= limits.brokenShare && pooled(pair.after).failed >= limits.fewestBrokenRequests;
  const isFirst = from === 0 && (isBroken || pair.before.every(({ run }) => run.summary.failed === 0));
  return { from, to, verdict: isFirst || isBeyondChance(pair, level) ? (to > from ? 'worse' : 'better') : 'unclear' };
}
