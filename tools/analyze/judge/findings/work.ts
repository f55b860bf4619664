import { isRepeated } from '../../../model/call-faults.js';
import type { Call } from '../../../model/calls.js';
import { changeIn } from '../../../model/changes.js';
import type { Change, LabelComparison } from '../../../model/comparison.js';
import { placeInWords } from '../../../model/culprit-words.js';
import type { Finding } from '../../../model/findings.js';
import { limits } from '../../../model/limits.js';
import type { Variant } from '../../../model/report.js';
import {
  addedQueryInWords,
  bytesInWords,
  callInWords,
  growthInWords,
  queriesInWords,
} from '../../../text/report/work.js';
import { named, number, toldApart } from '../../../text/words.js';
import { findLeakSite } from '../../calls/memory.js';
import { findHeapGrowth } from '../../measure/live-heap.js';
import { listQueries } from '../../measure/queries.js';
import type { Match } from '../budgets/judgement.js';
import { findAddedQuery, findMoreQueries, findNewLoop, isNewAndMeasured, listEarlierQueries } from '../faults.js';
import { endpointsIn } from '../reading.js';

type Weighed = { weight: number; finding: Finding };

const heaviestFirst = (all: Weighed[]) => all.sort((a, b) => b.weight - a.weight).map(({ finding }) => finding);

function describeChange({ metric, from, to }: Change, { earlier, isBaseline, comparison }: Match): Finding['change'] {
  const singleRun = comparison.basis!.runs.includes(1);
  return { against: isBaseline ? null : earlier.name, metric, from: from ?? 0, to: to!, singleRun };
}

function describeQuery(call: Call): NonNullable<Finding['call']> {
  const { statement, perRequest, function: name, file, line } = call;
  return { statement, function: name, file, line, ...(isRepeated(call) && { repeated: perRequest }) };
}

function onQueries(label: LabelComparison, match: Match): Weighed[] {
  const { variant, title } = match;
  const more = findMoreQueries(label);
  const loop = (more ?? isNewAndMeasured(label, match)) && findNewLoop(label, match);
  if (!more && !loop) return [];
  const change = changeIn(label, 'queries')!;
  const call = describeQuery(loop || findAddedQuery(label, match)!);
  const [from, to] = toldApart(number, change.from ?? 0, change.to!);
  const fact = more
    ? `makes ${queriesInWords(to)} in ${named(variant.name)}, up from ${from} in ${title}`
    : `is new in ${named(variant.name)}, and makes ${queriesInWords(to)}`;
  const headline = `${named(label.name)} ${fact}. ${addedQueryInWords(call, placeInWords(call))}`;
  const finding = { variant: variant.name, label: label.name, headline, change: describeChange(change, match), call };
  return [{ weight: change.to! - (change.from ?? 0), finding: { kind: 'more-queries', ...finding } }];
}

/** The one reading query that is new or changed, or else the handler. Which line adds the bytes is not known. */
function traceReply(label: LabelComparison, match: Match): Pick<Finding, 'call' | 'site'> & { sentence: string } {
  const before = new Set(listEarlierQueries(label, match).map(({ statement }) => statement));
  const [changed, another] = listQueries(match.variant, label.name).filter(
    ({ statement }) => before.size > 0 && !before.has(statement) && /^\W*(select|with)\b/i.test(statement),
  );
  if (changed?.function && !another) {
    const { function: name, file, line } = changed;
    const sentence = ` It has a new or changed query: ${callInWords(changed, placeInWords(changed))}.`;
    return { sentence, call: describeQuery(changed), site: { function: name, file, line } };
  }
  const site = match.variant.extraRun?.labels.find((row) => row.label === label.name)?.handler;
  return site ? { sentence: ` It runs through ${placeInWords(site)}.`, site } : { sentence: '' };
}

function onReply(label: LabelComparison, match: Match): Weighed[] {
  const { variant, title } = match;
  const change = changeIn(label, 'bytes');
  if (change?.verdict !== 'worse') return [];
  const [from, to] = [change.from!, change.to!];
  if (to < limits.clearFactor * from || to - from < limits.largerReplyBytes) return [];
  const { sentence, ...traced } = traceReply(label, match);
  const headline = `${named(label.name)} replies with ${bytesInWords(to)} in ${named(variant.name)}, up from ${bytesInWords(from)} in ${title}.${sentence}`;
  const finding = { variant: variant.name, label: label.name, headline, change: describeChange(change, match) };
  return [{ weight: to - from, finding: { kind: 'larger-reply', ...finding, ...traced } }];
}

export function workFindings({ matches }: { matches: readonly Match[] }): Finding[] {
  return heaviestFirst(
    matches.flatMap((match) =>
      endpointsIn(match.comparison).flatMap((label) => [...onQueries(label, match), ...onReply(label, match)]),
    ),
  );
}

export function memoryFindings({ variants }: { variants: readonly Variant[] }): Finding[] {
  return heaviestFirst(
    variants.flatMap((variant): Weighed[] => {
      const growth = findHeapGrowth(variant);
      if (!growth) return [];
      const site = findLeakSite(variant.extraRun!.allocations ?? [], growth.bytesPerRequest);
      const origin = site ? ` Most of it is allocated in ${placeInWords(site)}.` : '';
      const headline = `Memory keeps growing after full collections: the live heap went ${growthInWords(growth)}.${origin}`;
      const finding: Finding = { kind: 'memory-growth', variant: variant.name, label: null, headline, growth };
      return [{ weight: growth.bytesPerRequest, finding: { ...finding, ...(site && { site }) } }];
    }),
  );
}
