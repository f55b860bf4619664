// The one variant that the first screen explains.
import { changeIn } from '../../model/changes.js';
import type { Finding } from '../../model/findings.js';
import { limits } from '../../model/limits.js';
import type { Report, Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { typicalRun, type Blame } from './runs.js';

export interface Trouble {
  variant: Variant;
  /** Its typical run. */
  run: Run;
  /** Of that run, or after a search of the first rate that missed. */
  blame: Blame;
  /** Its bad ones, the gravest first. */
  findings: Finding[];
}

export const failedShare = ({ overview }: Variant): number => (overview ? overview.failed / overview.requests : 0);

export const listGated = ({ gate, variants }: Pick<Report, 'gate' | 'variants'>): Variant[] =>
  variants.filter(
    ({ name, group }) => gate?.variants.length === 0 || gate?.variants.some((one) => one === name || one === group),
  );

function isBehind({ comparisons }: Report, { name }: Variant): boolean {
  return comparisons.some((one) => {
    const verdict = changeIn(one, one.metric)?.verdict ?? one.verdict;
    return verdict === 'worse' ? one.variant === name : verdict === 'better' && one.baseline === name;
  });
}

/** One that meets its budget is fine, unless the answer tells something bad of it. */
function isInTrouble({ variant, blame, findings }: Trouble, report: Report): boolean {
  const cause = blame.diagnoses[0]?.cause ?? 'none';
  const isBlamed = cause !== 'none' || Boolean(blame.culprits?.length);
  if (variant.capacity) {
    const isShort = report.variants.length === 1 || variant.budget === 'missed' || isBehind(report, variant);
    return isShort && isBlamed && variant.capacity.firstMiss?.outcome === 'missed';
  }
  if (
    cause === 'connection-leak' ||
    findings.some(({ kind, isInVerdict }) => isInVerdict ?? kind === 'connection-leak')
  )
    return true;
  if (variant.budget === 'met' || variant.budget === 'missed') return variant.budget === 'missed';
  // To price something, a scenario fills the CPU on purpose.
  if (report.variants.some(({ asked }) => asked?.kind === 'cost')) return failedShare(variant) >= limits.notableLoss;
  return isBlamed || findings.length > 0 || failedShare(variant) >= limits.notableLoss || isBehind(report, variant);
}

export function findTrouble(report: Report): Trouble | undefined {
  const gated = listGated(report);
  const weigh = ({ variant, findings }: Trouble) => [
    Number(variant.budget === 'missed') + Number(variant.budget === 'missed' && gated.includes(variant)),
    Number(variant.budget === 'missed' && Boolean(variant.asked)),
    Number(findings.some(({ isInVerdict }) => isInVerdict)),
    failedShare(variant) >= limits.notableLoss ? failedShare(variant) : 0,
    (variant.overview?.primary ?? 0) * (report.primaryMetric.higherIsBetter ? -1 : 1),
  ];
  // What is wrong with the ref is no news on the change.
  return report.variants
    .slice(report.against ? 1 : 0)
    .flatMap((variant): Trouble[] => {
      const run = typicalRun(variant);
      const findings = (report.findings ?? []).filter(
        (one) => one.variant === variant.name && one.kind !== 'label-faster',
      );
      return run && variant.overview ? [{ variant, run, blame: variant.capacity?.firstMiss ?? run, findings }] : [];
    })
    .filter((trouble) => isInTrouble(trouble, report))
    .sort(
      (a, b) =>
        weigh(b)
          .map((weight, index) => weight - weigh(a)[index]!)
          .find(Boolean) ?? 0,
    )[0];
}
