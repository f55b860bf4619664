// The default gate's checks of what the extra run counted. One that it could not make is left out, and so claims no pass.
import { connectionLeaks } from '../../../model/call-faults.js';
import { changeIn } from '../../../model/changes.js';
import type { LabelComparison } from '../../../model/comparison.js';
import { placeInWords } from '../../../model/culprit-words.js';
import type { Variant } from '../../../model/report.js';
import { growthInWords } from '../../../text/report/work.js';
import { counted, list, number } from '../../../text/words.js';
import { findHeapGrowth, isHeapMeasured } from '../../measure/live-heap.js';
import { findUncounted } from '../../measure/queries.js';
import { findMoreQueries, findNewLoop, isNewAndMeasured, listEarlierQueries } from '../faults.js';
import { type LabelJudgement, ofAllLabels } from './absolute.js';
import { type Judgement, type Match, met, missed, unknown } from './judgement.js';

function judgeLoop(label: LabelComparison, match: Match): Judgement | undefined {
  const loop = findNewLoop(label, match);
  if (!loop) return undefined;
  const { title, earlier } = match;
  const site = placeInWords(loop);
  const fact = `A request sends one query ${number(loop.repeats)} times${site ? ` from ${site}` : ''}`;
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

export function judgeLoops(labels: LabelComparison[], match: Match): Judgement | undefined {
  const { variant } = match;
  const doubts = labels.flatMap((label): LabelJudgement[] => {
    const judgement = judgeLoop(label, match);
    return judgement ? [{ name: label.name, ...judgement }] : [];
  });
  if (doubts.length > 0) return ofAllLabels(doubts);
  const wasChecked = labels.length > 0 && variant.extraRun?.seconds && !findUncounted(variant);
  return wasChecked ? met(`No label repeats a query that it does not in ${match.title}.`) : undefined;
}

const listConnectionLeaks = ({ extraRun }: Variant) => (extraRun ? connectionLeaks(extraRun) : []);

/** A leak that the earlier side has too is not this change's doing. */
export function judgeLeaks({ variant, earlier, title }: Match): Judgement | undefined {
  const [growth, earlierGrowth] = [findHeapGrowth(variant), findHeapGrowth(earlier)];
  const leaks = listConnectionLeaks(variant).map(({ pool, holder }) => ({
    text: `${placeInWords(holder) ?? 'The service'} never gave ${counted(holder.leaked, 'connection')} back to ${pool.name}.`,
    isOld: listConnectionLeaks(earlier).some(
      (old) =>
        old.holder.function === holder.function && old.holder.file === holder.file && old.holder.label === holder.label,
    ),
  }));
  if (growth) {
    const isOld = growth.bytesPerRequest < 2 * (earlierGrowth?.bytesPerRequest ?? 0);
    leaks.push({ text: `The live heap grew ${growthInWords(growth)}.`, isOld });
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
