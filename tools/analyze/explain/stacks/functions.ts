// What each of the user's functions costs a request, by the stacks that a report keeps.
import type { Call } from '../../../model/calls.js';
import { limits } from '../../../model/limits.js';
import { cleanRunsOf } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import type { Culprit } from '../../../model/stacks.js';
import { groupBy, known, mean, rounded, sum } from '../../numbers.js';
import { passesThrough } from '../time/labels.js';
import { splitAtOwn } from '../time/threads.js';
import { addUpTime, type Weighed } from './attribute.js';
import { describePlace } from './culprits.js';

/** The slowest probe sees a thread this often, so a function's time is a count of such samples. */
const sampleMs = 200;
const samplingErrors = 3;

/** Thread time for a request, by the deepest of the user's own functions. Time blocked in a call is the call's. */
export function listFunctions({ stacks, summary }: Run, calls: Call[] = []): Map<string | undefined, Weighed[]> {
  const costs = groupBy(stacks?.samples ?? [], ([, at]) => at)
    .map((samples) => {
      const { frames, activity } = stacks!.stacks[samples[0]![1]]!;
      const stack = { frames: frames.map((at) => stacks!.frames[at]!), activity, route: null };
      return { stack, threadMs: sum(samples.map(([, , ms]) => ms)) / summary.requests };
    })
    .filter(({ stack }) => stack.activity === 'cpu' || !calls.some((call) => passesThrough(stack, call)));
  // Lines move between two versions of a file, and a function stays itself.
  const toKey = ({ stack }: Weighed, { own } = splitAtOwn(stack)) => own && JSON.stringify([own.function, own.file]);
  return new Map(groupBy(costs, (cost) => toKey(cost)).map((alike) => [toKey(alike[0]!), alike]));
}

/** A function's stacks, by what it does most. `ms` is its time in a request of these runs. Undefined for the collector. */
export function blameFunction(stacks: Weighed[], ms: number, runs: Run[]): Culprit | undefined {
  const { activity } = stacks.reduce((a, b) => (b.threadMs > a.threadMs ? b : a)).stack;
  if (activity === 'gc') return undefined;
  const place = describePlace(stacks.filter(({ stack }) => stack.activity === activity));
  const share = rounded(Math.min(1, ms / mean(runs.map(({ summary }) => summary.latencyMs.all!.mean))));
  return { ...place, activity, share, labels: [] };
}

/** While the CPU is full, the stacks also count the wait for a core. Only the CPU's own clock then shows more work. */
function computesNoMore(before: Run[], after: Run[]): boolean {
  const readCpu = (runs: Run[]) => mean(known(runs.map(({ server }) => server?.cpuMsPerRequest ?? null)));
  const isFull = after.some(({ diagnoses }) => diagnoses.some(({ cause }) => cause === 'cpu-saturation'));
  return isFull && readCpu(after) < (1 + limits.runNoise) * readCpu(before);
}

/** The functions that took more of each request in every later run than in any earlier one, beyond the error of sampling. */
export function findGrownFunctions(earlier: Variant, variant: Variant) {
  const [before, after] = [earlier, variant].map((each) =>
    cleanRunsOf(each).filter(({ stacks, summary }) => stacks && summary.latencyMs.succeeded),
  ) as [Run[], Run[]];
  if (before.length === 0 || after.length === 0) return [];
  const was = before.map((run) => listFunctions(run, earlier.calls));
  const is = after.map((run) => listFunctions(run, variant.calls));
  const count = (runs: Run[]) => sum(runs.map(({ summary }) => summary.requests));
  const perSecond = (runs: Run[]) => count(runs) / sum(runs.map(({ summary }) => summary.durationSeconds!));
  const allMs = mean(is.map((run) => addUpTime([...run.values()].flat())));
  return [...is[0]!.keys()].flatMap((key) => {
    const timeIn = (runs: typeof is) => runs.map((run) => addUpTime(run.get(key) ?? []));
    const [from, to] = [mean(timeIn(was)), mean(timeIn(is))];
    const error = Math.sqrt(sampleMs * (from / count(before) + to / count(after)));
    const isInEveryRun = Math.min(...timeIn(is)) > limits.clearFactor * Math.max(...timeIn(was));
    if (!key || to < limits.culpritShare * allMs || !isInEveryRun || to - from < samplingErrors * error) return [];
    const culprit = blameFunction(
      is.flatMap((run) => run.get(key) ?? []),
      to,
      after,
    );
    if (!culprit || (culprit.activity === 'cpu' && computesNoMore(before, after))) return [];
    const blamed = after
      .flatMap(({ culprits = [] }) => culprits)
      .find((each) => each.function === culprit.function && each.file === culprit.file);
    // Work in the background takes more of each request as soon as there are fewer, and is no more for that.
    const isBackground = to * perSecond(after) <= limits.clearFactor * from * perSecond(before);
    return blamed || !isBackground ? { culprit: blamed ?? culprit, from, to } : [];
  });
}
