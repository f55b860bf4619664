import { unseenInWords } from '../../model/culprit-words.js';
import { limits } from '../../model/limits.js';
import type { Label, Run } from '../../model/run.js';
import type { StackRecording } from '../../model/stacks.js';
import { withDelay } from './causes/delay.js';
import { besideCulprit, diagnose, pointsAtCode } from './causes/diagnose.js';
import type { Observed, Seen } from './causes/observed.js';
import type { Measured } from '../measure/samples/measure.js';
import { timeOf } from './stacks/attribute.js';
import { culpritsOf } from './stacks/culprits.js';
import { stacksForReport } from './stacks/flame.js';
import { divideRequestTime } from './stacks/request-time.js';
import { threadsByBucket, threadTimeByBucket } from './stacks/threads.js';
import { timelineOf } from '../measure/timeline.js';

/** Following a label costs a pass over the samples, and one that is held up is among those with the most time. */
const mostFollowed = 4;

function followed(run: Seen, labels: Label[], measured: Measured): Observed[] {
  if (!run.server || labels.length < 2) return [];
  const slowest = labels.toSorted((a, b) => timeOf(b) - timeOf(a)).slice(0, mostFollowed);
  return slowest.flatMap((label) => {
    const own = measured.followLabel(measured.labels.findIndex((each) => each === label));
    if (own?.clock.bucketSeconds !== measured.clock.bucketSeconds || !label.latencyMs.succeeded) return [];
    const { buckets, clock } = own;
    const client = { buckets, timeline: timelineOf({}, buckets, clock, null), summary: { ...run.summary, ...label } };
    return withDelay({ ...run, ...client, label: label.name, unloadedMs: label.latencyMs.succeeded.min });
  });
}

/** Why the requests took as long as they did: the causes, and with stacks the lines of code. */
export function explainRun(
  run: Omit<Seen, 'threads' | 'byLabel'>,
  measured: Measured,
  stacks: StackRecording | null | undefined,
): Pick<Run, 'diagnoses' | 'culprits' | 'requestTime' | 'stacks'> {
  const { bucketSeconds } = measured.clock;
  const labels = measured.labels.filter(({ kind }) => kind === 'request');
  const times = stacks && threadTimeByBucket(stacks.windows, measured.clock);
  const seen = { ...run, threads: times ? threadsByBucket(times, measured.clock) : null, byLabel: [] };
  const observed = withDelay({ ...seen, byLabel: followed(seen, labels, measured) });
  const diagnoses = diagnose(observed);
  if (!times) return { diagnoses };

  const { requestTime, charges } = divideRequestTime(observed, times);
  const hasCause = diagnoses.some((diagnosis) => pointsAtCode(diagnosis, observed));
  const culprits = culpritsOf(charges, {
    labels,
    hasCause,
    inFlight: run.buckets.map(({ meanInFlight }) => meanInFlight),
    bucketSeconds,
    revealed: stacks.revealed ?? [],
  });
  const isSlow = labels.some(({ latencyMs }) => (latencyMs.all?.p50 ?? 0) >= limits.slowLineMs);
  const unseen = isSlow && requestTime && unseenInWords(requestTime);
  if (unseen) diagnoses[0]!.evidence.push(unseen);
  return {
    diagnoses: culprits.length > 0 ? diagnoses.map(besideCulprit) : diagnoses,
    culprits,
    ...(requestTime && { requestTime }),
    stacks: stacksForReport(times, bucketSeconds),
  };
}
