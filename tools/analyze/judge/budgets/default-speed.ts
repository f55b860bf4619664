// The default gate's check of speed. It fails on what the comparison found, and passes only when the comparison could
// have seen a slowdown that matters.
import { toleratedFailures } from '../../../model/budget.js';
import { changeIn } from '../../../model/changes.js';
import type { Change } from '../../../model/comparison.js';
import { labelKey } from '../../../model/labels.js';
import { limits } from '../../../model/limits.js';
import { cleanRunsOf } from '../../../model/metrics.js';
import type { Budget } from '../../../model/report.js';
import { percent } from '../../../text/words.js';
import { describeOpenQuestions } from '../../compare/counting.js';
import { logOf, sum } from '../../numbers.js';
import { endpointsIn, isOnBothSides, slowdownIn, type Subject } from '../reading.js';
import { changeInWords, metWithin, notFound, outlierInWords } from './change-words.js';
import { type Judged, type Judgement, type Match, missed, undecided, unknown } from './judgement.js';
import { pickGravest, isCommon, type SubjectJudgement } from './labels.js';

type Part = keyof typeof limits.slowdown;

const ALIKE_SCATTER = 4;
const TICKS_MS = 2;

/** How much a subject's median differs between a variant's runs. */
function scatterIn(variant: Judged, subject: Subject): number {
  const logs = cleanRunsOf(variant).flatMap((run) => {
    const counts = 'name' in subject ? run.labels.find((label) => labelKey(label) === labelKey(subject)) : run.summary;
    return counts?.latencyMs.succeeded ? logOf(counts.latencyMs.succeeded.p50) : [];
  });
  return Math.max(...logs) - Math.min(...logs);
}

/**
 * The median, unless a busy machine has made it far less steady than p10. More work moves both alike. The machine
 * unsettles both sides, so a median that is unsteady in the variant alone is the variant's own doing.
 */
function typicalIn(subject: Subject, { earlier, variant }: Match): Change {
  const [median, quick] = [changeIn(subject, 'p50')!, changeIn(subject, 'p10')!];
  const width = ({ interval }: Change) => (interval ? Math.log(interval[1] / interval[0]) : NaN);
  const isWider = width(median) > limits.clearFactor * width(quick);
  return isWider && scatterIn(variant, subject) <= ALIKE_SCATTER * scatterIn(earlier, subject) ? quick : median;
}

/** The subjects with enough requests for an interval to rule a slowdown out. The whole stands in for the others. */
function subjectsToClear(match: Match, part: Part): Set<Subject> {
  const { comparison, variant, earlier } = match;
  const total = variant.overview!.requests;
  const isEnough = (requests: [number, number]) =>
    isCommon({ requests }, match) || (part === 'typical' && requests[1] > limits.heavyLoss * total);
  const common = endpointsIn(comparison).filter((label) => isOnBothSides(label) && isEnough(label.requests));
  const covered = sum(common.map(({ kind, requests }) => (kind === 'request' ? requests[1] : 0)));
  const needsWhole = covered < (1 - limits.heavyLoss) * total && isEnough([earlier.overview!.requests, total]);
  return new Set(needsWhole ? [comparison, ...common] : common);
}

/** What keeps a figure that was not found worse from passing. Its interval has to end below `limit`. */
function doubtAbout(change: Change, subject: Subject, limit: number, match: Match): Judgement | undefined {
  const { metric, counting, from, to, interval, withinResolution } = change;
  // A label that had no such figure cannot have become slower.
  if (from === null && counting === 'headline' && !('name' in subject))
    return unknown(`No request of ${match.title} succeeded.`);
  if (from === null && (to !== null || 'name' in subject)) return undefined;
  if (to === null && counting === 'worst')
    return unknown(`${metric} is open: ${describeOpenQuestions(match.variant)}.`);
  if (to === null && counting === 'all') return unknown(`${metric} falls on a request that got no answer.`);
  if (to === null) return unknown('No successful request has a latency.');
  // Where one tick of the clock is a clear difference, an interval of a tick or two is all that it can show.
  const isAtResolution = withinResolution && from! * (limits.clearFactor - 1) <= 1;
  if (isAtResolution && from! * ((interval?.[1] ?? 1) - 1) <= TICKS_MS) return undefined;
  const message = changeInWords(change, match.title);
  const isLikely = (interval?.[0] ?? Infinity) > 1 && to >= limits.clearFactor * from!;
  if (!isAtResolution && (isLikely || ('name' in subject && to >= limits.slowdown.tail * from!)))
    return notFound(change, message, match);
  if ((interval?.[1] ?? 0) < limit) return undefined;
  return undecided(`${message} That does not rule out a slowdown of ${percent(limit - 1)}.`);
}

function judgeSubject(subject: Subject, toClear: Record<Part, Set<Subject>>, match: Match): Judgement | undefined {
  const slowdown = slowdownIn(subject);
  if (slowdown) return missed(changeInWords(slowdown, match.title));
  const typical = typicalIn(subject, match).metric;
  // The p95 of a handful is their slowest.
  const hasTail = !('requests' in subject) || Math.min(...subject.requests) >= limits.fewestRequests;
  return subject.changes
    .filter(({ metric }) => metric === typical || metric === 'p50' || (metric === 'p95' && hasTail))
    .map((change) => {
      const part = change.metric === typical ? 'typical' : 'tail';
      return doubtAbout(change, subject, toClear[part].has(subject) ? limits.slowdown[part] : Infinity, match);
    })
    .find(Boolean);
}

export function judgeSpeed(subjects: Subject[], match: Match, budgets: readonly Budget[]): Judgement {
  const { comparison, title, mostRounds = 1 } = match;
  const toClear = { typical: subjectsToClear(match, 'typical'), tail: subjectsToClear(match, 'tail') };
  const failed = changeIn(comparison, 'error-rate')!.to ?? 0;
  const ofWhole = [
    failed > toleratedFailures(budgets, null) &&
      unknown(`${percent(failed)} of the requests failed, so the speed of the rest proves nothing.`),
    mostRounds > 1 && comparison.basis!.runs[1] < 2 && undecided('One round decides nothing.'),
  ];
  const readRatio = (subject: Subject) => (slowdownIn(subject) ?? changeIn(subject, 'p50'))?.ratio ?? Number.MAX_VALUE;
  const doubts: SubjectJudgement[] = [
    ...ofWhole.map((judgement) => ({ subject: comparison, judgement })),
    ...subjects.map((subject) => ({ subject, judgement: judgeSubject(subject, toClear, match) })),
  ].flatMap(({ subject, judgement }) => (judgement ? { subject, judgement } : []));
  const gravest = pickGravest(doubts.sort((a, b) => readRatio(b.subject) - readRatio(a.subject)));
  if (gravest) return gravest;

  const figures = (some: Subject[], metric: string) =>
    some.map((subject) => ({ subject, change: changeIn(subject, metric)! }));
  const leftOut = outlierInWords(subjects.flatMap(({ changes }) => changes));
  return metWithin(
    `Nothing is found slower than in ${title}.${leftOut}`,
    // Where the labels cover it, the median of the whole only jumps between theirs.
    figures(
      subjects.filter((subject) => subject !== comparison || toClear.typical.has(subject) || subjects.length === 1),
      'p50',
    ),
    figures([...toClear.tail], 'p95'),
  );
}
