import type { Budget, Report, Variant } from '../../model/report.js';
import { list, named } from '../../text/words.js';
import { judgeBudgets } from './budgets.js';
import { type Reference, worstOutcome } from './budgets/judgement.js';
import { counterpartOf } from '../compare/pairs.js';

/** A variant, and what it is compared with. */
export interface Match {
  variant: Variant;
  earlier: Variant;
  isBaseline: boolean;
}

export const nameOfEarlier = ({ earlier, isBaseline }: Match) => (isBaseline ? 'the baseline' : named(earlier.name));

/** The sets of variants that are compared with each other, and the earlier report, if there is one. */
interface Standing {
  variants: readonly Variant[];
  fields: readonly Variant[][];
  baseline: Report | null;
}

/** Each variant against its counterpart in the baseline, and against the first of its field. */
export function matchesOf({ variants, fields, baseline }: Standing): Match[] {
  const inBaseline = fields.flat().flatMap((variant) => {
    const earlier = counterpartOf(variant, variants, baseline);
    return earlier ? { variant, earlier, isBaseline: true } : [];
  });
  const inBatch = fields.flatMap(([first, ...others]) =>
    others.map((variant) => ({ variant, earlier: first!, isBaseline: false })),
  );
  return [...inBaseline, ...inBatch];
}

function referenceOf(variant: Variant, standing: Standing, budgets: Budget[]): Reference | string | null {
  const { variants, fields, baseline } = standing;
  if (baseline) {
    const earlier = counterpartOf(variant, variants, baseline);
    if (earlier) return { variant: earlier, title: 'the baseline', budgets: baseline.budgets };
    const names = baseline.variants.map(({ name }) => `"${name}"`);
    return `The baseline has no variant "${variant.name}", only ${list(names, 6)}. Give both the same name.`;
  }
  const [first, second] = fields.find((field) => field.includes(variant))!;
  if (!second) return 'This limit is a change from an earlier report or a first variant: name one with --baseline.';
  return variant === first ? null : { variant: first!, title: named(first!.name), budgets };
}

/** Fills in how each variant that ran stands against the budgets. */
export function judgeVariants(standing: Standing, budgets: Budget[]): void {
  for (const variant of standing.fields.flat()) {
    variant.budgetResults = judgeBudgets(variant, budgets, referenceOf(variant, standing, budgets));
    const outcomes = variant.budgetResults.map(({ outcome }) => outcome);
    variant.budget = outcomes.length === 0 ? null : worstOutcome(outcomes);
  }
}
