// What the budgets on every label and the default gate share.
import { toleratedFailures } from '../../../model/budget.js';
import { changeIn } from '../../../model/changes.js';
import type { LabelComparison } from '../../../model/comparison.js';
import { limits } from '../../../model/limits.js';
import type { Budget } from '../../../model/report.js';
import { number, percent } from '../../../text/words.js';
import { absenceIn, endpointsIn, type Subject } from '../reading.js';
import { type LabelJudgement, ofAllLabels } from './absolute.js';
import { type Judgement, type Match, unknown } from './judgement.js';

export const goneLabels = ({ comparison, title }: Match): LabelJudgement[] =>
  endpointsIn(comparison)
    .filter(absenceIn)
    .map(({ name, requests }) => ({
      name,
      ...unknown(`It had no request, against ${number(requests[0])} in ${title}.`),
    }));

export const failingNewLabels = ({ comparison, title }: Match, budgets: readonly Budget[]): LabelJudgement[] =>
  endpointsIn(comparison).flatMap((label) => {
    const { name, requests } = label;
    const share = changeIn(label, 'error-rate')?.to ?? 0;
    if (requests[0] > 0 || share <= toleratedFailures(budgets, name)) return [];
    return { name, ...unknown(`${percent(share)} of the requests failed, and ${title} has none to compare.`) };
  });

/** Whether a label has, or with all rounds would have, enough requests for an interval to rule a slowdown out. */
export function isCommon(
  { requests }: Pick<LabelComparison, 'requests'>,
  { comparison, isBaseline, mostRounds = 0 }: Match,
) {
  const inAll = (count: number, side: number) =>
    isBaseline && side === 0 ? count : count * Math.max(1, mostRounds / comparison.basis!.runs[side]!);
  return Math.min(...requests.map(inAll)) >= limits.fewestToRuleOut;
}

export interface SubjectJudgement {
  subject: Subject;
  judgement: Judgement;
}

/** The gravest of what speaks against a pass: a miss, or else what more runs would not mend. A label says more than the whole. */
export function pickGravest(doubts: readonly SubjectJudgement[]): Judgement | undefined {
  const misses = doubts.filter(({ judgement }) => judgement.outcome === 'missed');
  const lasting = doubts.filter(({ judgement }) => !judgement.needsMoreRuns);
  const gravest = [misses, lasting, doubts].find(({ length }) => length > 0) ?? [];
  const ofLabels = gravest.flatMap(({ subject, judgement }) =>
    'name' in subject ? { name: subject.name, ...judgement } : [],
  );
  return ofLabels.length > 0 ? ofAllLabels(ofLabels) : gravest[0]?.judgement;
}
