import { everyLabel, satisfies } from '../../../model/budget.js';
import { cleanRunsOf } from '../../../model/metrics.js';
import type { Budget } from '../../../model/report.js';
import { counted, list, toldApart } from '../../../text/words.js';
import { groupEndpoints } from '../../compare/pairs.js';
import { type Counting, describeOpenQuestions, explainCounting } from '../../compare/counting.js';
import { introduce, inWords, type Judged, type Judgement, met, unknown, worstOutcome } from './judgement.js';
import { isCovered, isJudgement, type Measure, measureScopes, measureVariant } from './measure.js';

const pickWorst = ({ operator }: Budget, values: number[]) =>
  (operator.startsWith('<') ? Math.max : Math.min)(...values);

function judgeMeasure(budget: Budget, measure: Measure | Judgement): Judgement {
  if (isJudgement(measure)) return measure;
  const { values } = measure;
  const misses = values.filter((value) => !satisfies(budget, value)).length;
  const where = values.length > 1 ? ` in the worst of ${values.length} runs` : '';
  const how = misses > 0 && values.length > 1 ? `; ${misses} of them missed` : '';
  const [measured, limit] = toldApart((value) => inWords(budget, value), pickWorst(budget, values), budget.limit);
  const why = explainCounting(measure.scopes.filter((_, index) => values[index] === pickWorst(budget, values)));
  const message = `${introduce(budget.metric)} ${measured}${where}, against a limit of ${limit}${how}.${why}`;
  return { outcome: misses > 0 ? 'missed' : 'met', message };
}

export type LabelJudgement = Judgement & { name: string };

/** One judgement of many labels, which are given with the worst first. It quotes the first that decides. */
export function ofAllLabels(judgements: readonly LabelJudgement[]): Judgement {
  const outcome = worstOutcome(judgements.map((judgement) => judgement.outcome));
  const [first, ...others] = judgements.filter((judgement) => judgement.outcome === outcome);
  if (!first) return unknown('There is no complete run with a request.');
  const quoted = `"${first.name}": ${first.message}`;
  if (outcome === 'met') return met(`${counted(judgements.length, 'label')} met it. The worst was ${quoted}`);
  const names = list(
    others.map(({ name }) => `"${name}"`),
    Infinity,
  );
  const also = others.length > 0 ? ` Also ${outcome === 'missed' ? 'missed by' : 'unknown for'} ${names}.` : '';
  const isNoise = [first, ...others].every(({ needsMoreRuns }) => needsMoreRuns);
  return { outcome, message: `${quoted}${also}`, ...(isNoise && { needsMoreRuns: true }) };
}

function judgeEach(budget: Budget, variant: Judged, budgets: readonly Budget[], counting: Counting): Judgement {
  const judgements = groupEndpoints(cleanRunsOf(variant))
    .filter(([first]) => isCovered(budget, first!.counts))
    .map((scopes) => {
      const { name } = scopes[0]!.counts;
      const measure = measureScopes({ ...budget, label: name }, variant, scopes, budgets, counting);
      const badness = isJudgement(measure)
        ? Number.MAX_VALUE
        : Math.abs(pickWorst(budget, measure.values) - (budget.operator.startsWith('<') ? 0 : 100));
      return { name, badness, ...judgeMeasure(budget, measure) };
    });
  return ofAllLabels(judgements.sort((a, b) => b.badness - a.badness));
}

/** A budget has to hold for the successful requests, for all of them, and whatever the records leave open. */
export function judgeAbsolute(budget: Budget, variant: Judged, budgets: readonly Budget[]): Judgement {
  const judgeAs = (counting: Counting) =>
    budget.label === everyLabel
      ? judgeEach(budget, variant, budgets, counting)
      : judgeMeasure(budget, measureVariant(budget, variant, budgets, counting));
  const judgement = judgeAs('all');
  const question = judgement.outcome === 'met' && describeOpenQuestions(variant);
  // What left no sample has no place in time, so it could tip any recovery.
  const couldTip = question && (budget.metric === 'recovery' || judgeAs('worst').outcome !== 'met');
  return couldTip ? unknown(`${judgement.message} But ${question}, which could tip it.`) : judgement;
}
