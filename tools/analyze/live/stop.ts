import { redactBudget, satisfies } from '../../model/budget.js';
import { limits } from '../../model/limits.js';
import { RECENT_SECONDS } from '../../model/live.js';
import { isLatencyMetric } from '../../model/metrics.js';
import type { Recording } from '../../model/recording.js';
import type { Budget } from '../../model/report.js';
import { isShownAs } from '../../text/masked-names.js';
import { counted, duration, number, percent, toldApart } from '../../text/words.js';
import { countSamples, computeLatencyStats } from '../measure/samples/sorted.js';
import { computeOpenEndedStats } from '../measure/samples/unanswered.js';
import { failedIn, requestsIn, stretchOf, withoutStale, type Stretch } from './recent.js';

/** As for a budget, a label's requests come before whatever else has its name. */
function labelsUnder({ label }: Budget, { labels }: Recording): boolean[] {
  const isNamed = labels.map(
    ({ name, method }) =>
      label === null || [name, `${method} ${name}`].some((own) => own === label || isShownAs(own, label)),
  );
  const isRequest = labels.map(({ kind }, id) => isNamed[id]! && kind === 'request');
  return isRequest.includes(true) ? isRequest : isNamed;
}

function breachOf(limit: Budget, stretches: Stretch[]): string | null {
  const { metric } = limit;
  const requests = requestsIn(stretches);
  const ofThem = `the last ${counted(requests, 'request')}`;
  const failedPercent = (100 * failedIn(stretches)) / requests;
  const told = (value: number, inWords: (value: number) => string) =>
    satisfies(limit, value) ? null : `${metric} of ${ofThem} was ${toldApart(inWords, value, limit.limit)[0]}`;
  if (!isLatencyMetric(metric)) {
    return told(metric === 'error-rate' ? failedPercent : 100 - failedPercent, (value) => percent(value / 100));
  }
  const latencies = computeLatencyStats(stretches.map(({ successes }) => successes));
  if (!latencies) return `${ofThem} all failed`;
  const answered = stretches.flatMap(({ successes, rejections }) => [successes, rejections]);
  const unanswered = requests - countSamples(answered);
  const ofAll = computeOpenEndedStats(answered, unanswered)[metric];
  if (ofAll === null) return `${number(unanswered)} of ${ofThem} got no answer, so ${metric} was over any limit`;
  return told(Math.max(latencies[metric], ofAll), duration);
}

/** Holds a run in progress to one limit of `stopUnless`. */
export class StopLimit {
  readonly text: string;
  wasJudged = false;
  private stretches: Stretch[] = [];
  private firstMs: number | undefined;

  constructor(private readonly limit: Budget) {
    this.text = redactBudget(limit).text;
  }

  /** Takes the samples written between two times, and says how the limit is crossed, if it is. */
  breachBy(latest: Recording, fromMs: number, nowMs: number): string | null {
    const stretch = stretchOf(latest, labelsUnder(this.limit, latest), fromMs);
    this.stretches = withoutStale([...this.stretches, stretch], nowMs);
    this.firstMs ??= fromMs;
    // The first replies, on new connections to a cold server, are not judged alone.
    if (nowMs - this.firstMs < RECENT_SECONDS * 1000 || requestsIn(this.stretches) < limits.fewestRequests) return null;
    this.wasJudged = true;
    return breachOf(this.limit, this.stretches);
  }
}
