// What a verdict says of why a label got worse: the other findings on it, with each fact once.
import { placeInWords } from '../../../model/culprit-words.js';
import { findingInWords } from '../../../model/finding-kinds.js';
import type { Finding } from '../../../model/findings.js';
import type { Statement } from '../../../text/report/verdict.js';
import { addedQueryInWords } from '../../../text/report/work.js';
import type { Judging } from '../ranking.js';

/** The most telling first. */
const reasonKinds: Finding['kind'][] = ['more-queries', 'function-grew', 'larger-reply'];

export function findReasons(finding: Finding, { findings }: Judging): Finding[] {
  if (finding.kind !== 'label-slower' && finding.kind !== 'label-failing') return [];
  return reasonKinds.flatMap((kind) =>
    findings.filter(
      (one) =>
        one.kind === kind &&
        one.variant === finding.variant &&
        one.label === finding.label &&
        one.change?.against === finding.change?.against,
    ),
  );
}

/** The part that grew is no news where it is the query that was just named. */
const repeatsQuery = (grown: Finding, { query }: Finding) =>
  grown.kind === 'function-grew' && query?.function != null && grown.headline.includes(query.function);

/** A finding, followed by its reasons. More work joins the slowdown in one sentence. */
export function stateWithReasons(finding: Finding, reasons: Finding[], judging: Judging): Statement[] {
  const { variants, isAgainstRef } = judging;
  const quote = (one: Finding): Statement => ({ kind: 'quote', text: findingInWords(one, variants.length > 1) });
  const work = reasons.find(({ kind }) => kind !== 'function-grew');
  const others = reasons.filter((one) => !work || !repeatsQuery(one, work));
  if (finding.kind !== 'label-slower' || !work || finding.change!.from === 0) return [finding, ...others].map(quote);
  const { against, from, to, singleRun } = finding.change!;
  // Where there is only a before and an after, "now" says which is meant.
  const isNow = against === null ? variants.length === 1 : isAgainstRef;
  const { query } = work;
  return [
    {
      kind: 'slower-with-work',
      label: finding.label!,
      factor: to / from,
      sides: isNow ? null : { variant: finding.variant, against },
      isSingleRun: singleRun,
      work: work.change!,
      isCause: query?.isRepeated === true && others.every(({ kind }) => kind !== 'function-grew'),
    },
    ...(query ? [{ kind: 'quote', text: addedQueryInWords(query, placeInWords(query)) } as const] : []),
    ...others.filter((one) => one !== work).map(quote),
  ];
}
