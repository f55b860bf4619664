// What is said of a run in which nothing is to blame: where its time goes.
import type { Call } from '../../../model/calls.js';
import { activityInWords, placeInWords } from '../../../model/culprit-words.js';
import { limits } from '../../../model/limits.js';
import type { Label, Run } from '../../../model/run.js';
import { type TimePart, timeParts } from '../../../model/time.js';
import { counted, named, percent } from '../../../text/words.js';
import { groupBy, highest, sum } from '../../numbers.js';
import { addUpMs, meanMs, timeCalls } from '../time/labels.js';
import { notWatchedInWords } from './limit.js';
import { type Observed, recorded, wasWatched } from './observed.js';
import type { Words } from './words.js';

export const slowByItself = 'The code is slow by itself';

/** Each completes "goes to". */
export const partInWords: Record<TimePart, string> = {
  computing: 'computing',
  collector: 'garbage collection',
  lock: 'waiting for a lock',
  sleep: 'sleeping or blocking on a thread',
  queued: 'waiting for a thread or a core',
  pool: 'waiting for a pool',
  query: 'queries',
  http: 'outgoing calls',
  unseen: 'what no probe sees, such as a timer or the network',
};

/** The largest part of all requests' time, or the one statement that is most of that part. */
export function describeTime(labels: Label[], calls: readonly Call[] = []): Words | undefined {
  const timed = labels.filter(({ time }) => time);
  const allMs = addUpMs(timed, meanMs);
  if (!allMs) return undefined;
  const [{ part, ms }] = timeParts
    .map((part) => ({ part, ms: addUpMs(timed, ({ time }) => time![part]) }))
    .sort((a, b) => b.ms - a.ms) as [{ part: TimePart; ms: number }];
  const made = timed.flatMap((label) =>
    timeCalls(label, calls).flatMap((call) => (call.kind === part ? { call, ms: call.ms * label.requests } : [])),
  );
  const same = groupBy(made, ({ call }) => call.statement).find((alike) => sum(alike.map((each) => each.ms)) > ms / 2);
  const goes = (someMs: number) => `${percent(someMs / allMs)} of the request time goes to`;
  if (!same || part === 'pool') return { headline: `${goes(ms)} ${partInWords[part]}`, evidence: [] };
  const { call } = same.reduce((a, b) => (b.ms > a.ms ? b : a));
  const place = placeInWords(call);
  const doing = activityInWords({ activity: call.kind, statement: call.statement, call: null });
  return {
    headline: `${goes(sum(same.map((each) => each.ms)))} one ${part === 'query' ? 'query' : 'outgoing call'}`,
    evidence: [`${named(call.label!)} spends longest in it, ${doing}${place ? `, from ${place}` : ''}.`],
  };
}

/** A rise in latency, a slow line and failed requests are no all-clear. `time` is from `describeTime`. */
export function describeCalm(
  { summary, errors, episodes = [] }: Pick<Run, 'summary' | 'errors' | 'episodes'>,
  time: Words | undefined,
  hasCulprit: boolean,
): Words {
  const rose = episodes.some(({ course }) => course.metric !== 'error-rate');
  const doubt = rose ? 'No cause found for the rise in latency' : hasCulprit ? slowByItself : undefined;
  const { headline, evidence } = doubt
    ? { headline: doubt, evidence: [] }
    : (time ?? { headline: 'No bottleneck found', evidence: [] });
  if (summary.errorRate! < limits.notableLoss) return { headline, evidence };
  const failed = `${percent(summary.errorRate!)} of the requests failed`;
  const error = `The commonest error was "${errors[0]!.cause}".`;
  return time && !doubt
    ? { headline: `No cause found, but ${failed}`, evidence: [error, `${headline}.`, ...evidence] }
    : { headline: `${headline}, ${doubt ? 'and' : 'but'} ${failed}`, evidence: [error] };
}

/** What speaks against a queue, and what could hide one. */
export function listCalmSigns(observed: Observed): string[] {
  const [peakQueue, peakCpu] = [highest(recorded(observed, 'queue')), highest(recorded(observed, 'cpu'))];
  const queue = peakQueue ? `peaked at ${counted(peakQueue, 'item')}` : 'stayed empty';
  return [
    ...(observed.isLatencySteady ? ['Latency showed no lasting rise during the run.'] : []),
    ...(peakQueue === null ? [] : [`The thread pool's queue ${queue}.`]),
    ...(peakCpu === null ? [] : [`The server's CPU peaked at ${percent(peakCpu / 100)}.`]),
    ...(observed.server ? [] : ['Without server figures, a queue that stood for the whole run would not show.']),
    ...(observed.server && !wasWatched(observed) ? [notWatchedInWords] : []),
  ];
}
