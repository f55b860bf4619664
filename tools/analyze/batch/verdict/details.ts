// What a verdict says beside the totals: the finding that matters most, and the line of code.
import { blameInWords } from '../../../model/culprit-words.js';
import { findingInWords } from '../../../model/finding-kinds.js';
import type { Finding } from '../../../model/findings.js';
import type { Variant } from '../../../model/report.js';
import { named } from '../../../text/words.js';
import { isEndpoint } from '../../compare/pairs.js';
import { typicalRunOf } from './phrases.js';
import { beats, hasWorseFigure, holdsUp, isJudged, type Judging } from '../../judge/ranking.js';

export interface Highlight {
  finding: Finding;
  variant: Variant;
  text: string;
  /** It is the answer, and the totals come second. */
  opens: boolean;
}

const changes: Partial<Record<Finding['kind'], string>> = {
  'label-failing': 'fail more often',
  'label-slower': 'are slower',
  'label-faster': 'are faster',
};

/** Where other labels changed the same way, the one that is named must not pass for the only one. */
function extentOf({ kind, change }: Finding, { name, labels }: Variant, { findings }: Judging): string {
  const alike = findings.filter(
    (one) => one.kind === kind && one.variant === name && one.change?.against === change?.against,
  );
  const words = changes[kind];
  return words && alike.length > 1 ? `${alike.length} of ${labels.filter(isEndpoint).length} labels ${words}. ` : '';
}

/** The gravest finding that adds to what the totals say. */
export function highlightOf(judging: Judging): Highlight | undefined {
  const judged = judging.variants.filter(isJudged);
  const candidates = judging.findings.flatMap((finding) => {
    const variant = judged.find(({ name }) => name === finding.variant);
    if (!variant) return [];
    const isBehind = judged.some((other) => beats(judging, other, variant));
    const isGood = finding.kind === 'label-faster';
    // With one label, a change between variants is the one that the ranking tells. Along time, it is why one is behind.
    const isWhole = finding.label === null || variant.labels.filter(isEndpoint).length < 2;
    const isOfBaseline = finding.change?.against === null;
    if (isWhole && !isOfBaseline && (isBehind || isGood)) return [];
    if (isGood && judged.length > 2) return [];
    const opens = finding.change
      ? !isGood && (judged.length <= 2 || !isBehind)
      : finding.course !== undefined && judged.length === 1 && holdsUp(variant);
    return {
      finding,
      variant,
      opens,
      text: extentOf(finding, variant, judging) + findingInWords(finding, judging.variants.length > 1),
    };
  });
  return candidates.find(({ opens }) => opens) ?? candidates[0];
}

/** The top culprit of the variant that the verdict worries about, or else of the slowest that has one. */
export function onCulprit({ variants }: Judging, concern: Variant | undefined): string | undefined {
  const slowestFirst = variants.filter(isJudged).sort((a, b) => (b.overview!.p95Ms ?? 0) - (a.overview!.p95Ms ?? 0));
  for (const variant of concern ? [concern, ...slowestFirst] : slowestFirst) {
    const blame = blameInWords(variant.capacity?.firstMiss ?? typicalRunOf(variant)!);
    if (blame) return variants.length > 1 ? `In ${named(variant.name)}, ${blame}` : blame;
  }
  return undefined;
}

/** A word on "Is the working tree slower than the ref?", where the runs give one. */
export function onWorkingTree(judging: Judging): string | undefined {
  const [ref, tree] = judging.variants;
  if (!judging.isAgainstRef || !ref || !tree) return undefined;
  const kinds = judging.findings.filter(({ variant }) => variant === tree.name).map(({ kind }) => kind);
  if (kinds.includes('label-slower')) return 'Yes.';
  if (beats(judging, ref, tree)) return hasWorseFigure(judging, tree, ref) ? 'Yes.' : undefined;
  return beats(judging, tree, ref) && hasWorseFigure(judging, ref, tree) ? 'No.' : undefined;
}
