// The change that matters most, which a verdict tells beside the ranking or in its place.
import { isSpeedMetric } from '../../../model/changes.js';
import type { Comparison } from '../../../model/comparison.js';
import { findingInWords, findingKinds } from '../../../model/finding-kinds.js';
import type { Finding } from '../../../model/findings.js';
import { isWorkMetric } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import { countWords } from '../../../text/report/brief.js';
import type { Statement } from '../../../text/report/verdict.js';
import { isEndpoint } from '../../compare/pairs.js';
import { beats, holdsUp, isJudged, type Judging } from '../ranking.js';

interface Highlight {
  statements: Statement[];
  /** It is the answer, and the totals come second. */
  opens: boolean;
}

const ofLabels = {
  'label-failing': { kind: 'failing', how: 'failing more' },
  'label-gone': { kind: 'gone', how: 'gone' },
  'label-slower': { kind: 'speed', how: 'slower' },
  'label-faster': { kind: 'speed', how: 'faster' },
  'more-queries': { kind: 'queries', how: 'making more queries' },
  'larger-reply': { kind: 'reply', how: 'replying with more' },
} as const;

const workKinds: Finding['kind'][] = ['more-queries', 'memory-growth', 'larger-reply', 'function-grew'];
const mostQuotedWords = 30;

/** Whether any figure, of the whole or of a label, sets two of these apart. They are then no tie. */
export function differ(variants: readonly Variant[], { contests }: Judging): boolean {
  return contests.some(
    ({ pair, comparison }) =>
      pair.every((one) => variants.includes(one)) &&
      [comparison, ...comparison.labels].some(({ changes }) =>
        changes.some(({ metric, verdict }) => !isWorkMetric(metric) && (verdict === 'worse' || verdict === 'better')),
      ),
  );
}

const listAlongside = ({ variant, change }: Finding, { findings }: Judging) =>
  findings.filter((one) => one.variant === variant && one.change?.against === change?.against);

/** None for the code that grew, which is a cause and no answer, nor for a leak, which `onLeaks` tells. */
export function onFinding(finding: Finding, judging: Judging): Statement[] {
  const { kind, variant: name, label } = finding;
  const { variants, isAgainstRef } = judging;
  if (kind === 'function-grew' || kind === 'connection-leak') return [];
  if (kind === 'memory-growth') return [{ kind: 'memory', name, finding }];
  if (kind === 'drift' || kind === 'tail-rise' || kind === 'failure-stretch') {
    const text = findingInWords(finding, variants.length > 1);
    return [
      countWords(text) > mostQuotedWords
        ? { kind: 'course', name, label, course: kind, finding }
        : { kind: 'quote', text, finding },
    ];
  }
  const { against, singleRun, ...figures } = finding.change!;
  const isBeforeAndAfter = against === null ? variants.length === 1 : isAgainstRef;
  const change = {
    ...figures,
    label: label!,
    sides: isBeforeAndAfter ? null : { name, against },
    isSingleRun: singleRun,
  };
  const { kind: told, how } = ofLabels[kind];
  const count = listAlongside(finding, judging).filter((one) => one.kind === kind).length - 1;
  return [
    { kind: told, ...change, finding },
    // The one that is named must not pass for the only one.
    ...(count > 0 ? [{ kind: 'more-labels', count, how } as const] : []),
  ];
}

const isExplained = (finding: Finding, judging: Judging) =>
  listAlongside(finding, judging).some(({ kind, label }) => label === finding.label && workKinds.includes(kind));

/** Those that a verdict can tell, the gravest first. One label's fault slows the others too, so one with a reason comes before its like. */
export function rankFindings(judging: Judging): Finding[] {
  const rank = (finding: Finding) => findingKinds.indexOf(finding.kind) - Number(isExplained(finding, judging)) / 2;
  const isTellable = ({ kind, variant: name }: Finding) => {
    const variant = judging.variants.find((one) => one.name === name)!;
    // That every request failed is told of the variant as a whole.
    return (
      isJudged(variant) &&
      kind !== 'function-grew' &&
      kind !== 'connection-leak' &&
      (kind !== 'label-failing' || variant.overview!.successRate !== 0)
    );
  };
  return judging.findings.filter(isTellable).sort((a, b) => rank(a) - rank(b));
}

/** A figure of all requests together that is worse. */
export function onWorseWhole({ variant, changes, basis }: Comparison, against: string | null): Statement[] {
  const change = changes.find(
    ({ metric, verdict, ratio, counting }) =>
      isSpeedMetric(metric) && verdict === 'worse' && ratio && counting === 'headline',
  );
  if (!change) return [];
  const gap = { ratio: change.ratio!, interval: basis!.runs.includes(1) ? null : change.interval };
  return [{ kind: 'whole-changed', name: variant, against, metric: change.metric, gap }];
}

/** The gravest change that adds to what the ranking says. */
export function highlight(judging: Judging): Highlight | undefined {
  const judged = judging.variants.filter(isJudged);
  const found = rankFindings(judging).flatMap((finding): Highlight[] => {
    const variant = judged.find(({ name }) => name === finding.variant)!;
    const isBehind = judged.some((other) => beats(judging, other, variant));
    const isGood = finding.kind === 'label-faster';
    // With one label, a change between variants is the one that the ranking tells. Along time, it is why one is behind.
    const isWhole = finding.label === null || variant.labels.filter(isEndpoint).length < 2;
    if (isWhole && !workKinds.includes(finding.kind) && finding.change?.against !== null && (isBehind || isGood))
      return [];
    if (isGood && judged.length > 2) return [];
    const opens = finding.change
      ? !isGood && (judged.length <= 2 || !isBehind)
      : finding.kind === 'memory-growth'
        ? judged.length <= 2
        : judged.length === 1 && holdsUp(variant);
    return [{ opens, statements: onFinding(finding, judging) }];
  });
  const wholes = judging.contests
    .filter(({ ahead }) => !ahead)
    .map(({ comparison }): Highlight => ({ opens: true, statements: onWorseWhole(comparison, comparison.baseline) }));
  return [...found, ...wholes].find(({ opens, statements }) => opens && statements.length > 0) ?? found[0];
}
