import type { Report, Variant } from '../../model/report.js';
import { isShownAs, redactName } from '../../text/masked-names.js';
import { list } from '../../text/words.js';
import type { Outcome } from './budgets/judgement.js';
import { kindOf } from '../warnings/list.js';

/** Judges the named variants or sweep groups, or all when none is named. A miss outweighs what cannot be judged. */
export function judgeGate(report: Report, names: string[]): { outcome: Outcome; reasons: string[] } {
  const { budgets, variants, warnings } = report;
  const unknown = (reason: string) => ({ outcome: 'unknown' as const, reasons: [reason] });
  const answersTo = (variant: Variant, name: string) => isShownAs(name, variant.name) || isShownAs(name, variant.group);
  const chosen = variants.filter((variant) => names.length === 0 || names.some((name) => answersTo(variant, name)));
  const isMissed = chosen.some(({ budget }) => budget === 'missed');
  if (budgets.length === 0 && !isMissed && variants.every(({ budgetResults }) => budgetResults.length === 0))
    return unknown("There is no budget to judge. Add one, such as --budget 'p95<500ms'.");
  if (variants.length === 0) return unknown('There is no variant to judge.');

  const choices = variants.map(({ name }) => `"${name}"`);
  const reasons = [
    ...warnings.filter((warning) => kindOf(warning).effect === 'no-pass').map(({ message }) => message),
    ...names
      .filter((name) => !chosen.some((variant) => answersTo(variant, name)))
      .map((name) => `No variant is named "${redactName(name)}". There are ${list(choices, 12)}.`),
    ...chosen.flatMap(({ name, skipped, budgetResults }) => {
      if (skipped !== null) return `${name} was skipped: ${skipped}`;
      return budgetResults.flatMap(({ budget, outcome, message }) =>
        outcome === 'met'
          ? []
          : `${name} ${outcome === 'missed' ? 'missed' : 'cannot be judged on'} ${budget}: ${message}`,
      );
    }),
  ];
  if (reasons.length === 0 && chosen.every(({ budgetResults }) => budgetResults.length === 0)) {
    return unknown('Relative budgets do not apply to the first variant. Gate another one, or add an absolute budget.');
  }
  return { outcome: isMissed ? 'missed' : reasons.length > 0 ? 'unknown' : 'met', reasons };
}
