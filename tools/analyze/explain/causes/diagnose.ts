import type { CauseCode, Diagnosis } from '../../../model/run.js';
import { counted, percent } from '../../../text/words.js';
import { highest, sum } from '../../numbers.js';
import { joined, type Stretch, within } from '../../stretches.js';
import type { Cause, Finding } from './cause.js';
import { cpuSaturation } from './cpu.js';
import { concurrencyLimit } from './limit.js';
import { lockContention } from './lock.js';
import { eventLoopBlocked } from './loop.js';
import { memoryPressure } from './memory.js';
import { notWatchedInWords, type Observed, recorded, wasWatched } from './observed.js';
import { queueing } from './queueing.js';
import { remedyOf } from './remedies.js';
import { starvation } from './starvation.js';

/** Tried in this order: a cause before those that it brings about, and last those that take the delay which is left. */
const causes: Record<CauseCode, Cause> = {
  'memory-pressure': memoryPressure,
  'lock-contention': lockContention,
  'thread-pool-starvation': starvation,
  'cpu-saturation': cpuSaturation,
  'event-loop-blocked': eventLoopBlocked,
  'concurrency-limit': concurrencyLimit,
  queueing,
};

/** A cause accounts for a delay when it shows in this share of it. */
const explainingShare = 0.25;
/** A second cause is named only when it accounts for this share of the first one's waiting. */
const notableShare = 0.2;
const mostSpans = 20;

const noBottleneck = 'No bottleneck found';

function nothingFound(observed: Observed): Finding {
  const { server, summary, errors, episodes = [] } = observed;
  const rose = episodes.some(({ course }) => course.metric !== 'error-rate');
  const headline = rose ? 'No cause found for the rise in latency' : noBottleneck;
  const [peakQueue, peakCpu] = [highest(recorded(observed, 'queue')), highest(recorded(observed, 'cpu'))];
  const queue = peakQueue ? `peaked at ${counted(peakQueue, 'item')}` : 'stayed empty';
  const evidence = [
    ...(observed.isLatencySteady ? ['Latency showed no lasting rise during the run.'] : []),
    ...(peakQueue === null ? [] : [`The thread pool's queue ${queue}.`]),
    ...(peakCpu === null ? [] : [`The server's CPU peaked at ${percent(peakCpu / 100)}.`]),
    ...(server ? [] : ['Without server figures, a queue that stood for the whole run would not show.']),
    ...(server && !wasWatched(observed) ? [notWatchedInWords] : []),
  ];
  if (summary.errorRate! < 0.01) return { headline, evidence };
  return {
    headline: `${headline}, ${rose ? 'and' : 'but'} ${percent(summary.errorRate!)} of the requests failed`,
    evidence: [`The commonest error was "${errors[0]!.cause}".`, ...evidence],
  };
}

function diagnosisOf(cause: Diagnosis['cause'], finding: Finding, stretches: Stretch[], seconds: number): Diagnosis {
  let shown = stretches;
  for (let gap = 2; shown.length > mostSpans; gap *= 2) shown = joined(shown, gap);
  const spans = shown.map(({ from, to }) => ({ fromSeconds: from * seconds, toSeconds: to * seconds }));
  const headline = finding.unless ? `${finding.headline}, unless ${causes[finding.unless].clause}` : finding.headline;
  return { cause, unless: null, threadsNeeded: null, threadsAvailable: null, ...finding, headline, spans };
}

/** The cause under which requests spent the most time comes first. Time under several counts for the one tried first. */
export function diagnose(observed: Observed): Diagnosis[] {
  const { bucketSeconds } = observed.timeline;
  const found: { code: CauseCode; stretches: Stretch[]; waiting: number; ownWaiting: number }[] = [];
  const explained = new Set<number>();
  const bucketsOf = (stretches: Stretch[]) => within([...observed.buckets.keys()], stretches);
  const waitingIn = (buckets: number[]) => sum(buckets.map((bucket) => observed.buckets[bucket]!.meanInFlight));
  const isUnexplained = (stretch: Stretch) =>
    bucketsOf([stretch]).filter((bucket) => explained.has(bucket)).length <
    explainingShare * (stretch.to - stretch.from);
  for (const [code, cause] of Object.entries(causes) as [CauseCode, Cause][]) {
    if (cause.needs.some((role) => recorded(observed, role).length === 0)) continue;
    const stretches = cause.rule(observed, (delay) => delay.filter(isUnexplained));
    const buckets = bucketsOf(stretches);
    const ownWaiting = waitingIn(buckets.filter((bucket) => !explained.has(bucket)));
    if (stretches.length > 0) found.push({ code, stretches, waiting: waitingIn(buckets), ownWaiting });
    for (const bucket of buckets) explained.add(bucket);
  }
  if (found.length === 0) return [diagnosisOf('none', nothingFound(observed), [], bucketSeconds)];
  return found
    .sort((a, b) => b.ownWaiting - a.ownWaiting)
    .filter(({ waiting }) => waiting >= notableShare * found[0]!.waiting)
    .map(({ code, stretches }) => {
      const diagnosis = diagnosisOf(code, causes[code].explain(observed, stretches), stretches, bucketSeconds);
      const remedy = remedyOf(diagnosis, observed.server?.runtime);
      return { ...diagnosis, ...(remedy && { remedy }) };
    });
}

/** For a run with a culprit. Where nothing held requests up, a line that is slow by itself is still no all-clear. */
export function besideCulprit(diagnosis: Diagnosis): Diagnosis {
  if (diagnosis.cause !== 'none') return diagnosis;
  const headline = diagnosis.headline.replace(noBottleneck, 'The code is slow by itself').replace(', but', ', and');
  return { ...diagnosis, headline };
}

/** Such as "thread-pool starvation (unless the CPU was full)"; undefined when the diagnosis explains nothing. */
export function causeInWords({ cause, unless }: Diagnosis): string | undefined {
  const noun = cause === 'none' ? undefined : causes[cause].noun;
  return noun && unless ? `${noun} (unless ${causes[unless].clause})` : noun;
}

/** Whether the diagnosis names a cause for which a line of code can be to blame. */
export function pointsAtCode({ cause }: Diagnosis, observed: Observed): boolean {
  return cause !== 'none' && causes[cause].noun !== undefined && (causes[cause].showsInStacks?.(observed) ?? true);
}
