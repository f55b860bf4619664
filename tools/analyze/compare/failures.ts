import { mean, sum } from '../numbers.js';
import { type Test, testOf, wellKnown } from './chance.js';
import type { Pair, Scope } from './pairs.js';

export interface FailureChange {
  /** Shares of the requests. Repeats are pooled, because a median would hide the one run that had the failures. */
  from: number;
  to: number;
  failed: number;
  test: Test;
}

export function pooled(scopes: readonly Scope[]) {
  const [failed, requests] = [
    sum(scopes.map(({ counts }) => counts.failed)),
    sum(scopes.map(({ counts }) => counts.requests)),
  ];
  return { failed, requests, share: failed / requests };
}

export const neverFailed = (scopes: readonly Scope[]) =>
  scopes.every(({ run }) => run.summary.failed === 0) && pooled(scopes).failed === 0;

/** How many failures tell as much as one independent failure: they come in stretches, and differ between runs. */
function bunchingOf(scopes: readonly Scope[]): number {
  const { share } = pooled(scopes);
  const within = mean(scopes.map(({ counts }) => (counts.noise?.failures ?? 1) ** 2));
  if (scopes.length === 1 || share === 0 || share === 1) return within;
  const squares = scopes.map(({ counts }) => (counts.failed - share * counts.requests) ** 2 / counts.requests);
  return Math.max(within, sum(squares) / (share * (1 - share)) / (scopes.length - 1));
}

/** The root of the likelihood ratio, which holds for few failures too, with half a failure given to chance. */
function scoreOf(sides: { failed: number; requests: number }[]): number {
  const share = sum(sides.map(({ failed }) => failed)) / sum(sides.map(({ requests }) => requests));
  const part = (seen: number, expected: number) => (seen > 0 ? 2 * seen * Math.log(seen / expected) : 0);
  const parts = sides.map(({ failed, requests }) => {
    const expected = share * requests;
    const seen = failed - Math.max(-0.5, Math.min(0.5, failed - expected));
    return part(seen, expected) + part(requests - seen, requests - expected);
  });
  return Math.sqrt(Math.max(0, sum(parts)));
}

export function failureChange({ before, after }: Pair): FailureChange {
  const [earlier, later] = [pooled(before), pooled(after)];
  // An outage must not excuse itself: no bunch is usual that is larger than all the failures of an earlier run.
  const largestUsual = Math.max(1, ...before.map(({ run }) => run.summary.failed));
  const bunching = Math.max(bunchingOf(before), Math.min(bunchingOf(after), largestUsual));
  const sides = [earlier, later].map(({ failed, requests }) => ({
    failed: failed / bunching,
    requests: requests / bunching,
  }));
  const test = testOf(scoreOf(sides), [{ variance: 1, degrees: wellKnown }]);
  return { from: earlier.share, to: later.share, failed: later.failed, test };
}
