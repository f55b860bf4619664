import type { Variant } from '../model/report.js';
import type { Run } from '../model/run.js';
import { lostShareOf, shortfallOf } from './delivery.js';
import { isClean } from './metrics.js';
import { highest, mean, median, sum } from './numbers.js';
import { number, percent, rate } from './words.js';

/** Losing one point more of the load is enough to move a high percentile. */
const notableLoss = 0.01;
const heavyLoss = 0.05;
const fewestTellingLosses = 5;
const lighterLoad = 0.9;

const cleanRuns = (variant: Variant) => variant.runs.filter(isClean);
const lossesOf = (variant: Variant) => cleanRuns(variant).map((run) => lostShareOf(run.summary));

/** Such as "failed 19% of its requests"; null when next to nothing was lost. */
export function lossInWords(variant: Variant): string | null {
  const summaries = cleanRuns(variant).map((run) => run.summary);
  const failed = sum(summaries.map(({ failed }) => failed)) / sum(summaries.map(({ requests }) => requests));
  const unsent = mean(summaries.map((summary) => shortfallOf(summary).share));
  const parts = [
    ...(failed >= 0.001 ? [failed === 1 ? 'failed every request' : `failed ${percent(failed)} of its requests`] : []),
    ...(unsent >= 0.001 ? [`was not sent ${percent(unsent)} of its load`] : []),
  ];
  return parts.join(' and ') || null;
}

/** Every run of `variant` lost over twice as much of its load as any run of `other`. */
export function losesClearlyMore(variant: Variant, other: Variant): boolean {
  const [own, others] = [lossesOf(variant), lossesOf(other)];
  if (own.length === 0 || others.length === 0) return false;
  const [least, most] = [Math.min(...own), Math.max(...others)];
  const requests = sum(cleanRuns(variant).map(({ summary }) => summary.requests + shortfallOf(summary).count));
  if (least === 1) return most < 1;
  return least > 2 * most && least - most > notableLoss && least * requests >= fewestTellingLosses;
}

export function losesMuch(variant: Variant): boolean {
  return mean(lossesOf(variant)) > heavyLoss;
}

function offeredPerSecond({ summary, spike }: Run): number {
  const sendingSeconds = summary.durationSeconds! - spike!.drainSeconds;
  return (summary.requests + (summary.dropped ?? 0)) / Math.max(1, sendingSeconds);
}

/** How `variant` got less load than `other`, in words; null when it did not. */
export function lighterLoadInWords(variant: Variant, other: Variant): string | null {
  const [own, others] = [cleanRuns(variant), cleanRuns(other)];
  const lighter = (amountOf: (run: Run) => number | null, inWords: (amount: number) => string, noun = '') => {
    const [less, more] = [median(own.map(amountOf)), median(others.map(amountOf))];
    if (less === null || more === null || less >= lighterLoad * more) return null;
    return `was sent less load (${inWords(less)}${noun} against ${inWords(more)})`;
  };
  const plan = own[0]?.load?.description;
  if (plan !== undefined && plan === others[0]?.load?.description) {
    return lighter(({ summary }) => summary.requests + shortfallOf(summary).count, number, ' requests');
  }
  const users = (run: Run) => (run.load?.model === 'closed' ? highest(run.timeline.users ?? []) : null);
  return lighter(users, number, ' users') ?? lighter(offeredPerSecond, rate);
}

/** Why `variant` cannot be called better than `other`, however quick it was; null when it can. */
export function unfairAdvantage(variant: Variant, other: Variant): string | null {
  if (mean(lossesOf(variant)) - mean(lossesOf(other)) > notableLoss) return lossInWords(variant);
  return lighterLoadInWords(variant, other);
}
