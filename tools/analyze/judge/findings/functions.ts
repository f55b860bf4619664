import { placeInWords } from '../../../model/culprit-words.js';
import type { Finding } from '../../../model/findings.js';
import { limits } from '../../../model/limits.js';
import { cleanRunsOf } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import type { Culprit, Frame } from '../../../model/stacks.js';
import { duration, named } from '../../../text/words.js';
import { groupBy, mean, sum } from '../../numbers.js';
import type { Match } from '../budgets/judgement.js';
import { slowdownIn } from '../reading.js';

interface Cost {
  /** The deepest of the user's own code. */
  frame: Frame | undefined;
  msPerRequest: number;
}

/** The slowest probe sees a thread this often, so a function's time is a count of such samples. */
const sampleMs = 200;
const samplingErrors = 3;

/** Lines move between two versions of a file, and a function stays itself. */
const placeOf = (frame: Pick<Culprit, 'function' | 'file'>) => JSON.stringify([frame.function, frame.file]);
const keyOf = ({ frame }: Cost) => frame && placeOf(frame);
const timeOf = (costs: readonly Cost[]) => sum(costs.map(({ msPerRequest }) => msPerRequest));
const requestsOf = (runs: readonly Run[]) => sum(runs.map(({ summary }) => summary.requests));
const rateOf = (runs: readonly Run[]) => requestsOf(runs) / sum(runs.map(({ summary }) => summary.durationSeconds!));
const sampledRunsOf = (variant: Variant) =>
  cleanRunsOf(variant).filter(({ stacks, summary }) => stacks && summary.latencyMs.succeeded);

function costsOf({ stacks, summary }: Run): Cost[] {
  const { frames, stacks: paths, samples } = stacks!;
  const deepest = paths.map((path) => path.frames.map((index) => frames[index]!).findLast(({ own }) => own));
  return samples.map(([, stack, ms]) => ({ frame: deepest[stack], msPerRequest: ms / summary.requests }));
}

/** The functions that took more of each request in every later run than in any earlier one, beyond the error of sampling. */
function grownBetween(before: Run[], after: Run[]) {
  const [earlier, later] = [before.map(costsOf), after.map(costsOf)];
  const own = later.flat().filter(({ frame }) => frame);
  return groupBy(own, keyOf).flatMap((costs) => {
    if (timeOf(costs) < limits.culpritShare * timeOf(later.flat())) return [];
    const key = keyOf(costs[0]!);
    const inEach = (runs: Cost[][]) => runs.map((run) => timeOf(run.filter((cost) => keyOf(cost) === key)));
    const [from, to] = [mean(inEach(earlier)), mean(inEach(later))];
    const isInEveryRun = Math.min(...inEach(later)) > limits.clearFactor * Math.max(...inEach(earlier));
    const error = Math.sqrt(sampleMs * (from / requestsOf(before) + to / requestsOf(after)));
    if (!isInEveryRun || to - from < samplingErrors * error) return [];
    // Work in the background takes more of each request as soon as there are fewer, and is no more for that.
    const isBusier = to * rateOf(after) > limits.clearFactor * from * rateOf(before);
    if (!isBusier && !after.some(({ culprits }) => culprits?.some((culprit) => placeOf(culprit) === key))) return [];
    const busiest = groupBy(costs, ({ frame }) => frame!.line).reduce((a, b) => (timeOf(b) > timeOf(a) ? b : a));
    return { frame: busiest[0]!.frame!, from, to };
  });
}

/** For each variant that is slower, as a whole or in a label, the function whose time for each request grew most. */
export function grownFunctions({ matches }: { matches: readonly Match[] }): Finding[] {
  return matches.flatMap((match) => {
    const { variant, earlier, isBaseline, comparison } = match;
    const against = isBaseline ? null : earlier.name;
    const [before, after] = [sampledRunsOf(earlier), sampledRunsOf(variant)];
    if (before.length === 0 || after.length === 0 || variant.capacity || earlier.capacity) return [];
    const isSlower = [comparison, ...comparison.labels].some(slowdownIn);
    const [top] = isSlower ? grownBetween(before, after).sort((a, b) => b.to - b.from - (a.to - a.from)) : [];
    if (!top) return [];
    const { frame, from, to } = top;
    const headline =
      `${placeInWords(frame)} grew most in ${named(variant.name)}: it holds a thread for ${duration(to)} of the average request, ` +
      `${from > 0 ? `against ${duration(from)}` : 'and was not seen'} in ${match.title}.`;
    const change = { against, metric: 'thread-time', from, to, singleRun: Math.min(before.length, after.length) === 1 };
    return { kind: 'function-grew', variant: variant.name, label: null, headline, change };
  });
}
