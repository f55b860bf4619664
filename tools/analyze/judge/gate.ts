import type { Report, Variant } from '../../model/report.js';
import { isShownAs, redactName } from '../../text/masked-names.js';
import { list } from '../../text/words.js';
import { marginInWords, moreRunsAdvice, resultInWords } from '../../text/report/gate.js';
import { findUncounted, listUnseenLabels } from '../measure/queries.js';
import { kindOf } from '../warnings/list.js';
import { isLimitedByBaseline } from './settled.js';

type Gate = Omit<NonNullable<Report['gate']>, 'variants'>;

/** Judges the named variants or sweep groups, or all when none is named. A miss outweighs what cannot be judged. */
export function judgeGate(report: Report, names: string[]): Gate {
  const { budgets, variants, warnings } = report;
  const unknown = (reason: string): Gate => ({ outcome: 'unknown', reasons: [reason] });
  const answersTo = (variant: Variant, name: string) => isShownAs(name, variant.name) || isShownAs(name, variant.group);
  const chosen = variants.filter((variant) => names.length === 0 || names.some((name) => answersTo(variant, name)));
  const results = chosen.flatMap(({ name, budgetResults }) => budgetResults.map((result) => ({ name, ...result })));
  if (budgets.length === 0 && variants.every(({ budgetResults }) => budgetResults.length === 0))
    return unknown("There is no budget to judge. Add one, such as --budget 'p95<500ms'.");
  if (variants.length === 0) return unknown('There is no variant to judge.');

  const quotedNames = variants.map(({ name }) => `"${name}"`);
  const [misses, open] = (['missed', 'unknown'] as const).map((outcome) =>
    results.filter((result) => result.outcome === outcome),
  );
  const reasons = [
    ...misses!.map(resultInWords),
    ...warnings.filter((warning) => kindOf(warning).effect === 'no-pass').map(({ message }) => message),
    ...names
      .filter((name) => !chosen.some((variant) => answersTo(variant, name)))
      .map((name) => `No variant is named "${redactName(name)}". There are ${list(quotedNames, 12)}.`),
    ...chosen.flatMap(({ name, skipped }) => (skipped === null ? [] : `${name} was skipped: ${skipped}`)),
    ...open!.filter(({ name }) => chosen.find((variant) => variant.name === name)!.skipped === null).map(resultInWords),
  ];
  if (misses!.length > 0) return { outcome: 'missed', reasons };
  if (reasons.length > 0) {
    const isNoisy = open!.some(({ needsMoreRuns }) => needsMoreRuns);
    return { outcome: 'unknown', reasons, ...(isNoisy && { note: moreRunsAdvice[wayToMoreRuns(report)] }) };
  }
  if (results.length === 0)
    return unknown('Relative budgets do not apply to the first variant. Gate another one, or add an absolute budget.');
  const factor = ({ ratio }: { ratio: number }) => Math.max(ratio, 1 / ratio);
  const [widest] = results
    .flatMap(({ couldHaveMissed }) => couldHaveMissed ?? [])
    .sort((a, b) => factor(b) - factor(a));
  const isRegressionTest = report.against ?? report.baselineComparisons;
  // Of bare result files, nobody expects more than they hold.
  const unchecked =
    isRegressionTest && report.command?.startsWith('loadlab run ') && chosen.map(describeUnchecked).findLast(Boolean);
  const note = [widest && marginInWords(widest), unchecked].filter(Boolean).join(' ');
  return { outcome: 'met', reasons, ...(note && { note }) };
}

/** What the default gate had to leave out. */
function describeUnchecked(variant: Variant): string | undefined {
  const { extraRun, runs } = variant;
  const gap = findUncounted(variant);
  if (!extraRun || (gap && extraRun.labels.length === 0)) return 'Queries and leaks were not checked.';
  if (gap) return `Not every query was checked: ${gap}.`;
  const unseen = [...new Set(runs.flatMap((run) => listUnseenLabels(variant, run)))];
  return unseen.length > 0 ? `The queries of ${list(unseen, 3)} were not checked.` : undefined;
}

function wayToMoreRuns(report: Report): keyof typeof moreRunsAdvice {
  const { rounds, command, baselineComparisons = [] } = report;
  if (!command?.startsWith('loadlab run ')) return baselineComparisons.length > 0 ? 'baseline-files' : 'files';
  if (isLimitedByBaseline(report)) return 'baseline';
  return rounds?.most === undefined ? 'repeat' : 'max-time';
}
