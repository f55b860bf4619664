// The default gate's checks of what the extra run counted. One that no probe can make is left out, and so claims no pass.
import { connectionLeaks, findNewLeaks, isRepeated } from '../../../model/call-faults.js';
import type { Call } from '../../../model/calls.js';
import { changeIn } from '../../../model/changes.js';
import type { LabelComparison } from '../../../model/comparison.js';
import { placeInWords } from '../../../model/culprit-words.js';
import { growthInWords } from '../../../text/report/work.js';
import { counted, list, number } from '../../../text/words.js';
import { findHeapGrowth, isHeapMeasured, measureLastingPace } from '../../measure/live-heap.js';
import { findUncounted, listQueries } from '../../measure/queries.js';
import { findMoreQueries, findNewLoop, isNewAndMeasured, listEarlierQueries } from '../faults.js';
import { type LabelJudgement, ofAllLabels } from './absolute.js';
import { type Judgement, type Match, met, missed, unknown } from './judgement.js';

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
  return variant.extraRun!.labels.length === 0
    ? unknown(`${words}.`)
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

/** A leak that the earlier side has too is not this change's doing. */
export function judgeLeaks({ variant, earlier, title }: Match): Judgement | undefined {
  const { extraRun = { pools: [] } } = variant;
  if (variant.extraRun?.hasFailed)
    return unknown(`Neither a leak nor a repeated query is ruled out. ${variant.extraRun.problems[0]}`);
  const newHolders = new Set(findNewLeaks(earlier.extraRun, extraRun).map(({ holder }) => holder));
  const leaks = connectionLeaks(extraRun).map(({ pool, holder }) => ({
    text: `${placeInWords(holder) ?? 'The service'} never gave ${counted(holder.leaked, 'connection')} back to ${pool.name}.`,
    isOld: !newHolders.has(holder),
  }));
  const growth = findHeapGrowth(variant);
  if (growth) {
    // The same growth may have stayed just short of a finding there.
    const earlierPace = findHeapGrowth(earlier)?.bytesPerRequest ?? measureLastingPace(earlier);
    leaks.push({
      text: `The live heap grew ${growthInWords(growth)}.`,
      isOld: growth.bytesPerRequest < 2 * earlierPace,
    });
  }
  const fresh = leaks.filter(({ isOld }) => !isOld).map(({ text }) => text);
  if (fresh.length > 0) return missed(fresh.slice(0, 2).join(' '));
  if (leaks[0]) return met(`No leak is new, but ${title} has this one too. ${leaks[0].text}`);
  const seen = [
    variant.extraRun?.pools.length && !findUncounted(variant) ? 'connections' : [],
    isHeapMeasured(variant) ? 'memory' : [],
  ].flat();
  return seen.length > 0 ? met(`No leak of ${list(seen).replace(' and ', ' or ')} was seen.`) : undefined;
}
