// Whose figures come first, and what they are compared with.
import { limits } from '../../model/limits.js';
import type { Comparison, Report, Variant } from '../../model/report.js';

export interface Focus {
  variant: Variant;
  /** The variant that it is compared with. Absent when there is none, or the --baseline report stands for it. */
  rival?: Variant | undefined;
  /** From the rival or the --baseline report to the variant, where the batch compared them in that order. */
  comparison?: Comparison | undefined;
}

/** Those that met the budget come first, then those that lost no requests, and then the primary metric decides. */
function bestFirst({ variants, primaryMetric }: Report): Variant[] {
  const lost = ({ overview }: Variant) => Number(overview!.failed / overview!.requests >= limits.notableLoss);
  const missed = ({ budget }: Variant) => Number(budget === 'missed');
  const cost = ({ overview }: Variant) =>
    overview!.primary === null ? Number.MAX_VALUE : overview!.primary * (primaryMetric.higherIsBetter ? -1 : 1);
  return variants
    .filter(({ overview }) => overview)
    .sort((a, b) => missed(a) - missed(b) || lost(a) - lost(b) || cost(a) - cost(b));
}

/** In a sweep of several groups, only variants at the same value are compared. */
function listRivals(report: Report, variant: Variant): Variant[] {
  const others = bestFirst(report).filter((other) => other !== variant);
  const setting = report.sweep?.setting;
  const alike = others.filter(({ settings }) => setting && settings[setting] === variant.settings[setting]);
  return alike.length > 0 ? alike : others;
}

/**
 * The variant in trouble, or else the change under test or the last in rank.
 * It is held against what it fell from, the winner, the first that met the budget that it missed, or the best.
 */
export function chooseFocus(report: Report, subject: string | undefined): Focus | undefined {
  const ranked = bestFirst(report);
  const changed = report.against && report.comparisons.at(-1)?.variant;
  const variant = ranked.find(({ name }) => name === (subject ?? changed)) ?? ranked.at(-1);
  if (!variant) return undefined;
  const rivals = listRivals(report, variant);
  const isOwn = (each: { variant: string }) => each.variant === variant.name;
  const falls = report.findings?.filter((each) => isOwn(each) && each.kind !== 'label-faster' && each.change) ?? [];
  const fellFrom = (falls.find(({ isInVerdict }) => isInVerdict) ?? falls[0])?.change;
  const stored = report.baselineComparisons?.find(isOwn);
  if (stored && (rivals.length === 0 || fellFrom?.against === null)) return { variant, comparison: stored };
  const comparison = report.comparisons.find(isOwn);
  const isRegression = report.against || (fellFrom && variant.labels.length > 1);
  const rival =
    rivals.find(({ name }) => isRegression && name === comparison?.baseline) ??
    rivals.find(({ name, group }) => [name, group].includes(report.verdict.winner!)) ??
    report.variants.find((other) => rivals.includes(other) && variant.budget === 'missed' && other.budget === 'met') ??
    rivals[0];
  return { variant, rival, comparison: comparison?.baseline === rival?.name ? comparison : undefined };
}
