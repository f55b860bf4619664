// The default gate's checks of what the extra run counted. They apply where there was one, and are else left out.
// So is what it cannot see of a service by its nature, or else no change would ever pass.
import { connectionLeaks, isRepeated } from '../../../model/call-faults.js';
import type { Call } from '../../../model/calls.js';
import { changeIn } from '../../../model/changes.js';
import type { LabelComparison } from '../../../model/comparison.js';
import { placeInWords } from '../../../model/culprit-words.js';
import { limits } from '../../../model/limits.js';
import type { Budget, Variant } from '../../../model/report.js';
import { growthInWords } from '../../../text/report/work.js';
import { counted, list, number } from '../../../text/words.js';
import { findHeapGrowth, isHeapMeasured } from '../../measure/live-heap.js';
import { findNewlyUncounted, findUncounted, listQueries, listUnseenLabels } from '../../measure/queries.js';
import { findMoreQueries, findNewLoop, isNewAndMeasured, listEarlierQueries } from '../faults.js';
import { type LabelJudgement, ofAllLabels } from './absolute.js';
import { type Judgement, type Match, met, missed, unknown } from './judgement.js';

const optOut = 'To gate without the extra run, add --no-calls.';
const allowCache = "If it is a cache that is still filling, add a budget such as 'memory<+20%'.";

function describeLoop(loop: Call): string {
  const site = placeInWords(loop);
  return `A request sends one query ${number(loop.repeats)} times${site ? ` from ${site}` : ''}`;
}

function judgeLoop(label: LabelComparison, match: Match): Judgement | undefined {
  const loop = findNewLoop(label, match);
  if (!loop) return undefined;
  const { title, earlier } = match;
  const fact = describeLoop(loop);
  if (findMoreQueries(label) || isNewAndMeasured(label, match)) return missed(`${fact}.`);
  const { from = null, to = null } = changeIn(label, 'queries') ?? {};
  if (!earlier.extraRun) return unknown(`${fact}, and the queries of ${title} were not recorded: record it again.`);
  if (from === null || to === null) return unknown(`${fact}, and its queries in ${title} are not known.`);
  // A loop whose length varies can cross the line by chance.
  const wasSent = listEarlierQueries(label, match).some(({ statement }) => statement === loop.statement);
  return wasSent || to - from < 1
    ? undefined
    : unknown(`${fact}, but the two sides' counts do not settle whether that is new.`);
}

/** The queries of these labels are unknown, or among those of no label. */
function judgeUnseen(names: string[], { variant, earlier, title }: Match): Judgement {
  const words = `The extra run knew no request of ${list(
    names.map((name) => `"${name}"`),
    6,
  )}`;
  const known = new Set(listQueries(earlier, null).flatMap((call) => (isRepeated(call) ? call.statement : [])));
  const loop = listQueries(variant, null).find(
    (call) => call.label === null && isRepeated(call) && !known.has(call.statement),
  );
  if (loop) return unknown(`${words}. ${describeLoop(loop)}, and its label is not known.`);
  const listUnseen = (side: Variant) => side.runs.flatMap((run) => listUnseenLabels(side, run));
  const unseenBefore = new Set(listUnseen(earlier));
  return variant.extraRun!.labels.length === 0 || listUnseen(variant).some((name) => !unseenBefore.has(name))
    ? unknown(`${words}. ${optOut}`)
    : met(`${words}. No other repeats a query that it does not in ${title}.`);
}

export function judgeLoops(labels: LabelComparison[], match: Match): Judgement | undefined {
  const { variant } = match;
  const doubts = labels.flatMap((label): LabelJudgement[] => {
    const judgement = judgeLoop(label, match);
    return judgement ? [{ name: label.name, ...judgement }] : [];
  });
  if (doubts.length > 0) return ofAllLabels(doubts);
  if (labels.length === 0 || !variant.extraRun?.seconds || findUncounted(variant)) return undefined;
  const seen = new Set(variant.extraRun.labels.map(({ label }) => label));
  const unseen = labels.flatMap(({ name, kind, requests }) =>
    kind === 'request' && requests[1] > 0 && !seen.has(name) ? name : [],
  );
  return unseen.length > 0
    ? judgeUnseen(unseen, match)
    : met(`No label repeats a query that it does not in ${match.title}.`);
}

function listLeaks(variant: Variant): { kind: 'connections' | 'memory'; text: string }[] {
  const growth = findHeapGrowth(variant);
  const lost = connectionLeaks(variant.extraRun ?? { pools: [] }).map(({ pool, holder }) => ({
    kind: 'connections' as const,
    text: `${placeInWords(holder) ?? 'The service'} never gave ${counted(holder.leaked, 'connection')} back to ${pool.name}.`,
  }));
  return growth ? [...lost, { kind: 'memory', text: `The live heap grew ${growthInWords(growth)}.` }] : lost;
}

/** No short run tells a large cache from a leak. The user can, by a budget on memory: it excuses growth that is no faster than before. */
function isExcused({ variant, earlier }: Match, budgets: readonly Budget[]): boolean {
  const [was, is] = [findHeapGrowth(earlier), findHeapGrowth(variant)];
  if (!was || !is || !budgets.some(({ metric }) => metric === 'memory')) return false;
  return is.bytesPerRequest < limits.slowdown.typical * was.bytesPerRequest;
}

/** Any leak fails. What the extra run may have missed is said here, for this check and for that of loops. */
export function judgeLeaks(match: Match, budgets: readonly Budget[]): Judgement | undefined {
  const { variant, earlier, title } = match;
  const isCache = isExcused(match, budgets);
  const leaks = listLeaks(variant)
    .filter(({ kind }) => kind !== 'memory' || !isCache)
    .slice(0, 2);
  if (leaks.length > 0) {
    const shared = listLeaks(earlier).find(({ kind }) => leaks.some((leak) => leak.kind === kind));
    const also = shared ? ` There is a leak of ${shared.kind} in ${title} too.` : '';
    const hasBudget = budgets.some(({ metric }) => metric === 'memory');
    const advice = shared?.kind === 'memory' && !hasBudget ? ` ${allowCache}` : '';
    return missed(leaks.map(({ text }) => text).join(' ') + also + advice);
  }
  const { extraRun } = variant;
  const doubt = 'Neither a leak nor a repeated query is ruled out';
  if (extraRun?.hasFailed) return unknown(`${doubt}. ${extraRun.problems[0]}`);
  const gap = findNewlyUncounted(variant, earlier);
  if (gap) return unknown(`${doubt}: ${gap}. ${optOut}`);
  const ofPools = extraRun?.pools.length ? 'connections' : undefined;
  if (isCache) return met(`The live heap grows about as fast in ${title}, and is left to the budget on memory.`);
  if (isHeapMeasured(variant)) return met(`No leak of ${ofPools ? 'connections or ' : ''}memory was seen.`);
  return ofPools && met('No leak of connections was seen. The extra run was too short to show one of memory.');
}
