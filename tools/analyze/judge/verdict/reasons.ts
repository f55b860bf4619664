// What a verdict says of why a label got worse: the other findings on it, with each fact once.
import { placeInWords } from '../../../model/culprit-words.js';
import { findingInWords } from '../../../model/finding-kinds.js';
import type { Finding } from '../../../model/findings.js';
import type { Statement } from '../../../text/report/verdict.js';
import { addedQueryInWords, callInWords } from '../../../text/report/work.js';
import type { Judging } from '../ranking.js';

/** The most telling first. */
const reasonKinds: Finding['kind'][] = ['more-queries', 'larger-reply', 'function-grew'];

const listAlongside = ({ variant, change }: Finding, { findings }: Judging) =>
  findings.filter((one) => one.variant === variant && one.change?.against === change?.against);

export function findReasons(finding: Finding, judging: Judging): Finding[] {
  if (finding.kind !== 'label-slower' && finding.kind !== 'label-failing') return [];
  const own = listAlongside(finding, judging).filter(({ label }) => label === finding.label);
  return reasonKinds.flatMap((kind) => own.filter((one) => one.kind === kind));
}

/** Which call it was, and where it is made. */
function stateCall({ kind, call }: Finding): Statement[] {
  if (!call) return [];
  const site = placeInWords(call);
  const text =
    kind === 'more-queries'
      ? addedQueryInWords(call, site)
      : `${call.repeated ? 'Each' : 'That'} is ${callInWords(call, site)}.`;
  return [{ kind: 'quote', text }];
}

/** A finding, followed by its reasons. The first joins a slowdown in one sentence, unless it is the wait for a pool. */
export function stateWithReasons(finding: Finding, reasons: Finding[], judging: Judging): Statement[] {
  const { variants, isAgainstRef } = judging;
  const quote = (one: Finding): Statement => ({ kind: 'quote', text: findingInWords(one, variants.length > 1) });
  const [first, ...rest] = reasons;
  if (!first) return [quote(finding)];
  const isSameCall = ({ call }: Finding) => call !== undefined && call.statement === first.call?.statement;
  const others = rest.filter((one) => !isSameCall(one)).map(quote);
  const { against, from, to, singleRun } = finding.change!;
  if (finding.kind !== 'label-slower' || from === 0 || first.change!.metric === 'pool-time')
    return [quote(finding), quote(first), ...others];
  const grown = listAlongside(finding, judging).find(({ kind }) => kind === 'function-grew');
  // Where there is only a before and an after, "now" says which is meant.
  const isNow = against === null ? variants.length === 1 : isAgainstRef;
  const slower: Statement = {
    kind: 'slower-with-work',
    label: finding.label!,
    factor: to / from,
    sides: isNow ? null : { variant: finding.variant, against },
    isSingleRun: singleRun,
    work: { ...first.change!, calls: first.call?.repeated },
    isCause: grown ? isSameCall(grown) : first.call?.repeated !== undefined,
  };
  return [slower, ...stateCall(first), ...others];
}
