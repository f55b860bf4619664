import { limits } from '../model/limits.js';
import { cleanRunsOf } from '../model/metrics.js';
import type { Variant } from '../model/report.js';
import type { Run, Summary } from '../model/run.js';
import { percent } from '../text/words.js';
import { groupBy, mean, sum } from './numbers.js';

/** The planned arrivals that left no sample. The plan counts iterations, each of which sends at least one request. */
export function shortfallOf({ requests, journeys, leftOut, planned, dropped, interrupted }: Summary) {
  const begun = journeys ?? requests + (leftOut?.byLabel ?? 0);
  const reported = (dropped ?? 0) + (interrupted ?? 0);
  const gap = Math.round((planned ?? 0) - begun - reported);
  const unexplained = gap > Math.max(2, limits.planTolerance * (planned ?? 0)) ? gap : 0;
  const count = reported + unexplained;
  return { count, unexplained, share: count === 0 ? 0 : Math.min(1, count / (planned || begun + count)) };
}

/** The check that failed most often beyond what failed requests explain, with that excess as a share of the requests. */
export function failedCheckOf({ checks: [worst], summary }: Run) {
  // Checks are of the whole run, whatever was left out.
  const [failed, requests] = [summary.failed + (summary.leftOut?.failed ?? 0), summary.requests];
  if (!worst || worst.failed <= failed) return null;
  return { ...worst, share: Math.min(1, (worst.failed - failed) / requests) };
}

/** In each complete run, the share of the intended load that failed, failed a check or was never sent. */
export function lossesOf(variant: Pick<Variant, 'runs'>): number[] {
  return cleanRunsOf(variant).map((run) => {
    const { share } = shortfallOf(run.summary);
    return share + (1 - share) * Math.min(1, run.summary.errorRate! + (failedCheckOf(run)?.share ?? 0));
  });
}

export const losesMuch = (variant: Variant) => mean(lossesOf(variant)) > limits.heavyLoss;

export const requestLabelsOf = (runs: readonly Run[]) =>
  runs.flatMap((run) => run.labels.filter(({ kind }) => kind === 'request'));

function pooled(counts: readonly Pick<Summary, 'requests' | 'failed'>[]) {
  const failed = sum(counts.map(({ failed }) => failed));
  return { failed, errorRate: failed / sum(counts.map(({ requests }) => requests)) };
}

/** The labels that mostly fail, those with the most failures first. A rare one hardly moves the overall rate. */
export function brokenLabelsOf(variant: Variant) {
  return groupBy(requestLabelsOf(cleanRunsOf(variant)), ({ name }) => name)
    .map((alike) => ({ name: alike[0]!.name, ...pooled(alike) }))
    .filter(({ failed, errorRate }) => failed >= limits.fewestTellingFailures && errorRate >= limits.brokenShare)
    .sort((a, b) => b.failed - a.failed);
}

/** Such as "failed 19% of its requests"; null when next to nothing was lost. */
export function lossInWords(variant: Variant): string | null {
  const runs = cleanRunsOf(variant);
  const shows = (share: number) => share >= 0.001;
  const failed = pooled(runs.map((run) => run.summary)).errorRate;
  const unsent = mean(runs.map((run) => shortfallOf(run.summary).share));
  const check = runs.map(failedCheckOf).find((found) => found && shows(found.share));
  const broken = brokenLabelsOf(variant).find(({ errorRate }) => errorRate > 2 * failed);
  const where = broken ? ` (${percent(broken.errorRate)} of "${broken.name}")` : '';
  const parts = [
    (shows(failed) || broken) &&
      `failed ${failed === 1 ? 'every request' : `${percent(failed)} of its requests`}${where}`,
    check && `failed the check "${check.name}" ${percent(check.failed / (check.failed + check.passed))} of the time`,
    shows(unsent) && `was not sent ${percent(unsent)} of its load`,
  ];
  return parts.filter(Boolean).join(' and ') || null;
}
