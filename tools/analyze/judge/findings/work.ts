import { isRepeated } from '../../../model/call-faults.js';
import type { Call } from '../../../model/calls.js';
import { changeIn } from '../../../model/changes.js';
import type { Change, LabelComparison } from '../../../model/comparison.js';
import { placeInWords } from '../../../model/culprit-words.js';
import type { Finding } from '../../../model/findings.js';
import { limits } from '../../../model/limits.js';
import type { Variant } from '../../../model/report.js';
import { addedQueryInWords, bytesInWords, growthInWords, queriesInWords } from '../../../text/report/work.js';
import { named, number, toldApart } from '../../../text/words.js';
import { findHeapGrowth } from '../../measure/live-heap.js';
import type { Match } from '../budgets/judgement.js';
import { findAddedQuery, findMoreQueries, findNewLoop, isNewAndMeasured } from '../faults.js';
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

function onReply(label: LabelComparison, match: Match): Weighed[] {
  const { variant, title } = match;
  const change = changeIn(label, 'bytes');
  if (change?.verdict !== 'worse') return [];
  const [from, to] = [change.from!, change.to!];
  if (to < limits.clearFactor * from || to - from < limits.largerReplyBytes) return [];
  const headline = `${named(label.name)} replies with ${bytesInWords(to)} in ${named(variant.name)}, up from ${bytesInWords(from)} in ${title}.`;
  const finding = { variant: variant.name, label: label.name, headline, change: describeChange(change, match) };
  return [{ weight: to - from, finding: { kind: 'larger-reply', ...finding } }];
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
      const headline = `Memory keeps growing after full collections: the live heap went ${growthInWords(growth)}.`;
      const finding: Finding = { kind: 'memory-growth', variant: variant.name, label: null, headline };
      return [{ weight: growth.bytesPerRequest, finding }];
    }),
  );
}
