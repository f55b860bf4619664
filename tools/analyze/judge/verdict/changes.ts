// What a verdict says beside the ranking: the change that matters most, and the line of code.
import { isSpeedMetric } from '../../../model/changes.js';
import { blameInWords } from '../../../model/culprit-words.js';
import { findingKinds } from '../../../model/finding-kinds.js';
import { namesCulprit } from '../../../model/names-culprit.js';
import type { Finding } from '../../../model/findings.js';
import { isWorkMetric } from '../../../model/metrics.js';
import type { Variant } from '../../../model/report.js';
import type { Statement } from '../../../text/report/verdict.js';
import { named } from '../../../text/words.js';
import { isEndpoint } from '../../compare/pairs.js';
import { beats, hasWorseFigure, holdsUp, isJudged, type Judging } from '../ranking.js';
import { typicalRun } from './facts.js';
import { findReasons, stateWithReasons } from './reasons.js';

export interface Highlight {
  variant: Variant;
  statements: Statement[];
  /** The findings that the statements tell. */
  told: Finding[];
  /** It is the answer, and the totals come second. */
  opens: boolean;
}

const plurals: Partial<Record<Finding['kind'], string>> = {
  'label-failing': 'fail more often',
  'label-slower': 'are slower',
  'label-faster': 'are faster',
  'more-queries': 'make more queries',
  'larger-reply': 'have larger replies',
};

const workKinds: Finding['kind'][] = ['more-queries', 'memory-growth', 'larger-reply'];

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

function onFinding(finding: Finding, reasons: Finding[], { labels }: Variant, judging: Judging): Statement[] {
  const { kind, variant, change } = finding;
  const count = judging.findings.filter(
    (one) => one.kind === kind && one.variant === variant && one.change?.against === change?.against,
  ).length;
  const said = stateWithReasons(finding, reasons, judging);
  const how = count > 1 && plurals[kind];
  // The one that is named must not pass for the only one.
  return how ? [{ kind: 'labels-changed', count, of: labels.filter(isEndpoint).length, how }, ...said] : said;
}

/** A latency of all requests that is worse, where the primary one is not. */
function worseWholes({ contests }: Judging): Highlight[] {
  return contests.flatMap(({ pair: [first, variant], comparison, ahead }) => {
    const change = comparison.changes.find(
      ({ metric, verdict, ratio, counting }) =>
        isSpeedMetric(metric) && verdict === 'worse' && ratio && counting === 'headline',
    );
    if (ahead || !change) return [];
    const gap = { ratio: change.ratio!, interval: comparison.verdict === 'single-run' ? null : change.interval };
    return {
      variant,
      told: [],
      opens: true,
      statements: [{ kind: 'whole-changed', name: variant.name, against: first.name, metric: change.metric, gap }],
    };
  });
}

/** The gravest change that adds to what the ranking says. */
export function highlight(judging: Judging): Highlight | undefined {
  const judged = judging.variants.filter(isJudged);
  const found = judging.findings.flatMap((finding): Highlight[] => {
    const variant = judged.find(({ name }) => name === finding.variant);
    // That every request failed is told of the variant as a whole.
    if (!variant || (finding.kind === 'label-failing' && variant.overview!.successRate === 0)) return [];
    const isBehind = judged.some((other) => beats(judging, other, variant));
    const isGood = finding.kind === 'label-faster';
    // With one label, a change between variants is the one that the ranking tells. Along time, it is why one is behind.
    const isWhole = finding.label === null || variant.labels.filter(isEndpoint).length < 2;
    const reasons = findReasons(finding, judging);
    const isOfWork = reasons.length > 0 || workKinds.includes(finding.kind);
    if (isWhole && !isOfWork && finding.change?.against !== null && (isBehind || isGood)) return [];
    if (isGood && judged.length > 2) return [];
    const opens = finding.change
      ? !isGood && (judged.length <= 2 || !isBehind)
      : finding.kind === 'memory-growth'
        ? judged.length <= 2
        : finding.course !== undefined && judged.length === 1 && holdsUp(variant);
    return [{ variant, opens, told: [finding, ...reasons], statements: onFinding(finding, reasons, variant, judging) }];
  });
  // One label's fault slows the others too, so among equally grave findings the one with a reason comes first.
  const rank = ({ told }: Highlight) => findingKinds.indexOf(told[0]!.kind) - (told.length > 1 ? 0.5 : 0);
  found.sort((a, b) => rank(a) - rank(b));
  return [...found, ...worseWholes(judging)].find(({ opens }) => opens) ?? found[0];
}

/** The top culprit of the variant that the verdict worries about, or else of the slowest that has one. */
export function onCulprit({ variants }: Judging, change: Highlight | undefined): Statement[] {
  const concern = change?.opens && change.variant;
  const slowestFirst = variants.filter(isJudged).sort((a, b) => (b.overview!.p95Ms ?? 0) - (a.overview!.p95Ms ?? 0));
  for (const variant of concern ? [concern, ...slowestFirst] : slowestFirst) {
    const run = variant.capacity?.firstMiss ?? typicalRun(variant)!;
    if (namesCulprit(change?.told ?? [], variant.name, run.culprits?.[0])) return [];
    const blame = blameInWords(run);
    if (blame) return [{ kind: 'quote', text: variants.length > 1 ? `In ${named(variant.name)}, ${blame}` : blame }];
  }
  return [];
}

/** A word on "Is the working tree slower than the ref?", where the runs give one. */
export function onWorkingTree(judging: Judging): Statement[] {
  const [ref, tree] = judging.variants;
  if (!judging.isAgainstRef || !ref || !tree) return [];
  const isSlower = (variant: Variant, other: Variant) =>
    beats(judging, other, variant) && hasWorseFigure(judging, variant, other);
  const hasSlowerLabel = judging.findings.some(({ variant, kind }) => variant === tree.name && kind === 'label-slower');
  const isYes = hasSlowerLabel || isSlower(tree, ref) || worseWholes(judging).length > 0;
  return isYes || isSlower(ref, tree) ? [{ kind: 'answer', isYes }] : [];
}
