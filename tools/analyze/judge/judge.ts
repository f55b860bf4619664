// Compares the variants of a batch, and draws every decision from those comparisons.
import { cleanRunsOf } from '../../model/metrics.js';
import type { Budget, Report, Variant } from '../../model/report.js';
import { list, named } from '../../text/words.js';
import { compare, type Plan } from '../compare/compare.js';
import { findCounterpart } from '../compare/pairs.js';
import { sum } from '../numbers.js';
import { reviseBlame } from './blame.js';
import { judgeBudgets } from './budgets.js';
import { type Match, worstOutcome } from './budgets/judgement.js';
import { contestBetween } from './contests.js';
import { collectFindings } from './findings/list.js';
import { runsThatHelp } from './settled.js';

interface Batch extends Pick<Report, 'budgets' | 'rounds' | 'against'> {
  metric: string;
  variants: readonly Variant[];
  /** The sets of variants that are compared with each other. */
  fields: readonly Variant[][];
  baseline: Report | null;
}

/** What a variant's relative budgets hold it to, or why there is nothing; null for the first of several. */
function standardFor(variant: Variant, matches: Match[], { baseline, fields }: Batch): Match | string | null {
  const match = matches.find((one) => one.variant === variant && one.isBaseline === (baseline !== null));
  if (match) return match;
  if (baseline) {
    const names = baseline.variants.map(({ name }) => `"${name}"`);
    return `The baseline has no variant "${variant.name}", only ${list(names, 6)}. Give both the same name.`;
  }
  const isAlone = fields.some((field) => field.length === 1 && field[0] === variant);
  return isAlone ? 'This limit is a change from an earlier report or a first variant: name one with --baseline.' : null;
}

/** Also fills in how each variant that ran stands against the budgets. */
export function judgeBatch(batch: Batch) {
  const { metric, budgets, rounds, variants, fields, baseline } = batch;
  const holdContest = (earlier: Variant, variant: Variant, plan: Omit<Plan, 'metric' | 'budgets'>) =>
    contestBetween([earlier, variant], compare(earlier, variant, { metric, budgets, ...plan }));

  const comparisons = sum(fields.map(({ length }) => Math.max(0, length - 1)));
  const withFirst = fields.flatMap(([first, ...others]) =>
    others.map((variant) => holdContest(first!, variant, { rounds, comparisons })),
  );
  // A ranking needs the other pairs too. They have to differ more, so that equal variants get no second chance to.
  const amongOthers = fields.flatMap(([, ...others]) => {
    const pairs = others.flatMap((earlier, index) =>
      others.slice(index + 1).map((variant) => [earlier, variant] as const),
    );
    return pairs.map((pair) =>
      holdContest(...pair, { rounds, comparisons: comparisons * pairs.length, isWholeOnly: true }),
    );
  });
  const ran = fields.flat();
  const mostAgainst = (earlier: Variant) =>
    rounds?.most && Math.min(rounds.most, runsThatHelp(cleanRunsOf(earlier).length));
  const withBaseline = ran.flatMap((variant) => {
    const earlier = findCounterpart(variant, variants, baseline);
    return earlier
      ? holdContest(earlier, variant, { rounds: { most: mostAgainst(earlier) }, comparisons: ran.length })
      : [];
  });

  const matches = [...withBaseline, ...withFirst].map(({ pair: [earlier, variant], comparison }, index): Match => {
    const isBaseline = index < withBaseline.length;
    const [title, own]: [string, Budget[]] = isBaseline
      ? ['the baseline', baseline!.budgets]
      : [named(earlier.name), budgets];
    return {
      variant,
      earlier,
      comparison,
      isBaseline,
      title,
      budgets: own,
      mostRounds: isBaseline ? mostAgainst(earlier) : rounds?.most,
    };
  });
  const isAgainstRef = batch.against !== undefined;
  for (const variant of ran) {
    const standard = standardFor(variant, matches, batch);
    variant.budgetResults = judgeBudgets(variant, budgets, standard, isAgainstRef || baseline !== null);
    const outcomes = variant.budgetResults.map(({ outcome }) => outcome);
    variant.budget = outcomes.length === 0 ? null : worstOutcome(outcomes);
  }
  const findings = collectFindings({ variants: ran, matches, isAgainstRef });
  reviseBlame(ran, matches, findings, budgets);
  return {
    contests: [...withFirst, ...amongOthers],
    comparisons: withFirst.map(({ comparison }) => comparison),
    baselineComparisons: withBaseline.map(({ comparison }) => comparison),
    findings,
  };
}
