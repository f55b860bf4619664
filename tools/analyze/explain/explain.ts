// Divides the time that requests took, once, and reads the causes and the culprits from that division.
import type { CallRecording } from '../../model/calls.js';
import { isLibraryLock, unseenInWords } from '../../model/culprit-words.js';
import { limits } from '../../model/limits.js';
import type { Label, Run } from '../../model/run.js';
import type { Culprit, RequestTime, StackRecording } from '../../model/stacks.js';
import type { Measured } from '../measure/samples/measure.js';
import { buildTimeline } from '../measure/timeline.js';
import { rounded, sum } from '../numbers.js';
import { mostOf } from '../stretches.js';
import { findCallFaults } from './causes/calls.js';
import { findCauses, type Found, toDiagnosis } from './causes/diagnose.js';
import { describeCalm, describeTime, listCalmSigns } from './causes/nothing.js';
import { isCrowdedOut, type Observed, wasWatched } from './causes/observed.js';
import { findCulprits } from './stacks/culprits.js';
import { stacksForReport } from './stacks/flame.js';
import { divideTime } from './time/divide.js';
import { meanMs } from './time/labels.js';
import type { Second } from './time/seconds.js';
import { threadTimeByBucket } from './time/threads.js';

/** Following a label costs a pass over the samples, and one that is held up is among those with the most time. */
const mostFollowed = 4;

/** The labels with the most time, each as if it were the whole run. */
function followLabels(run: Observed, labels: Label[], measured: Measured): Observed[] {
  const slowest = labels.toSorted((a, b) => b.requests * meanMs(b) - a.requests * meanMs(a)).slice(0, mostFollowed);
  return slowest.flatMap((label) => {
    const own = measured.followLabel(measured.labels.findIndex((each) => each === label));
    if (own?.clock.bucketSeconds !== measured.clock.bucketSeconds || !label.latencyMs.succeeded) return [];
    const { buckets, clock } = own;
    const client = {
      buckets,
      timeline: buildTimeline({}, buckets, clock, null),
      summary: { ...run.summary, ...label },
    };
    return { ...run, ...client, label: label.name, unloadedMs: label.latencyMs.succeeded.min };
  });
}

function shareRequestTime(observed: Observed, seconds: Second[]): RequestTime | undefined {
  const total = sum(seconds.map(({ inFlight }) => inFlight));
  const onThreads = sum(seconds.map(({ inFlight, threads }) => Math.min(inFlight, threads.all)));
  const queued = sum(seconds.map((second) => second.queued));
  const share = (part: number) => rounded(Math.max(0, part) / (total || 1));
  const unseen = share(total - onThreads - queued);
  // What is in no stack may then just as well have been on a thread that nobody saw.
  return wasWatched(observed) || unseen <= 0.5
    ? { onThreads: share(onThreads), queued: share(queued), unseen }
    : undefined;
}

/** The main cause's first. A starved server has none, and a leak only its own. */
function listCulprits(
  found: Found[],
  { places, seconds }: ReturnType<typeof divideTime>,
  context: Omit<Parameters<typeof findCulprits>[1], 'isHeldUp' | 'seconds'>,
): Culprit[] {
  const [main] = found;
  const ofCalls = found.flatMap(({ fault }) => fault?.culprit ?? []);
  if (main?.words.isStarvedOfCpu || main?.cause === 'connection-leak') return ofCalls;
  // A line that is blocked in a call is that call's affair, unless it holds a thread that others wait for.
  const holdsThread = main?.cause === 'thread-pool-starvation' || main?.cause === 'event-loop-blocked';
  const hasHolder = found.some(({ cause }) => cause === 'pool-exhausted');
  const suspects = places
    .filter(({ isAtCall, stacks }) => holdsThread || !isAtCall || stacks[0]!.stack.activity === 'cpu')
    .filter(({ charges }) => !hasHolder || charges[0]!.use !== 'pool');
  const isHeldUp = !main?.fault && found.some(({ isOnThreads }) => isOnThreads);
  const ofStacks = findCulprits(suspects, { ...context, isHeldUp, seconds });
  return (main?.fault ? [...ofCalls, ...ofStacks] : [...ofStacks, ...ofCalls]).filter(
    ({ file, line }, index, all) =>
      line === null || index === all.findIndex((each) => each.file === file && each.line === line),
  );
}

export function explainRun(
  run: Omit<Observed, 'hasStacks'>,
  measured: Measured,
  { stacks, calls = null }: { stacks?: StackRecording | null; calls?: CallRecording | null },
): Pick<Run, 'diagnoses' | 'culprits' | 'requestTime' | 'stacks'> & { times: Map<string, Label['time']> } {
  const observed = { ...run, hasStacks: Boolean(stacks) };
  const { bucketSeconds } = measured.clock;
  const requests = measured.labels.filter(({ kind }) => kind === 'request');
  const sampled = stacks ? threadTimeByBucket(stacks.windows, measured.clock) : undefined;
  const division = divideTime(observed, requests, sampled, calls);
  const { seconds, times } = division;
  const labels = requests.map((label) => ({ ...label, time: times?.get(label) }));

  const isCrowded = mostOf([{ from: 0, to: seconds.length }], (bucket) => isCrowdedOut(observed, bucket));
  const faults = calls ? findCallFaults({ ...calls, labels }, isCrowded) : [];
  const explained = new Set(faults.flatMap((fault) => fault.labels.map(({ name }) => name)));
  const open = requests.filter(({ name }) => !explained.has(name));
  const followed = run.server && requests.length > 1 ? followLabels(observed, open, measured) : [];
  const found = findCauses([observed, ...followed], seconds, faults);
  const [main] = found;
  const culprits = listCulprits(found, division, { labels: requests, bucketSeconds, revealed: stacks?.revealed ?? [] });

  const diagnoses = found.map((each) => toDiagnosis(each, observed));
  if (!main) {
    const time = wasWatched(observed) ? describeTime(labels, calls?.calls) : undefined;
    const words = describeCalm(observed, time, culprits.length > 0);
    words.evidence.push(...listCalmSigns(observed));
    diagnoses.push(toDiagnosis({ cause: 'none', words, stretches: [] }, observed));
  }
  const lock = culprits.find(({ activity }) => activity === 'lock');
  for (const diagnosis of diagnoses) {
    if (diagnosis.cause === 'lock-contention' && isLibraryLock(lock?.call))
      diagnosis.remedy = `The lock is inside ${lock!.call}, and not in your code. Call that less often.`;
  }
  const requestTime = sampled && shareRequestTime(observed, seconds);
  const isUnseen = ({ latencyMs, time }: Label) =>
    (latencyMs.all?.p50 ?? 0) >= limits.slowLineMs && time!.unseen > latencyMs.all!.mean / 2;
  const unseen =
    requestTime && !main?.fault && !main?.words.isStarvedOfCpu && labels.some(isUnseen) && unseenInWords(requestTime);
  if (unseen) diagnoses[0]!.evidence.push(unseen);
  return {
    diagnoses,
    ...((sampled || culprits.length > 0) && { culprits }),
    ...(requestTime && { requestTime }),
    ...(sampled && { stacks: stacksForReport(sampled, bucketSeconds) }),
    times: new Map(labels.map(({ name, time }) => [name, time])),
  };
}
