import { connectionLeaks } from '../../../model/call-faults.js';
import type { LabelComparison } from '../../../model/comparison.js';
import { placeInWords } from '../../../model/culprit-words.js';
import type { Finding } from '../../../model/findings.js';
import { cleanRunsOf } from '../../../model/metrics.js';
import { shortenStatement } from '../../../text/report/statements.js';
import { duration, named } from '../../../text/words.js';
import { isStarved } from '../../explain/causes/diagnose.js';
import { findGrowth, findNewLoop, type Growth } from '../../explain/growth.js';
import type { Match } from '../budgets/judgement.js';
import { failingIn, slowdownIn, type Subject } from '../reading.js';

const isWorse = (subject: Subject) => slowdownIn(subject) ?? failingIn(subject);
const gotWorse = ({ comparison }: Match) => [comparison, ...comparison.labels].some(isWorse);

/** A new loop of queries; or what grew in a variant that is slower or fails more, as a whole or in a label. */
export function explainMatch(match: Match): Growth | undefined {
  const { earlier, variant, comparison } = match;
  if (variant.capacity || earlier.capacity) return undefined;
  // A lack of CPU and a leak each make everything else slower.
  const isLeaking = variant.extraRun && connectionLeaks(variant.extraRun).length > 0;
  if (isLeaking || isStarved(variant.runs[variant.overview?.typicalRun ?? 0])) return undefined;
  const findIn = (labels: LabelComparison[]) =>
    findGrowth(
      earlier,
      variant,
      labels.map(({ name }) => name),
    );
  // The answer names a label that got worse, so the reason is sought there first.
  const worse = comparison.labels.filter(isWorse);
  return (
    findNewLoop(earlier, variant) ??
    (worse.length > 0 ? findIn(worse) : undefined) ??
    (isWorse(comparison) && findIn(comparison.labels))
  );
}

function describeGrowth({ culprit, fault, label, from, to }: Growth, { variant, title }: Match): string {
  const { activity, statement = '' } = culprit;
  const place = placeInWords(culprit);
  const before = `${from > 0 ? `against ${duration(from)}` : 'and was not seen'} in ${title}`;
  const grew = `grew most in ${named(variant.name)}`;
  if (!fault) return `${place} ${grew}: it holds a thread for ${duration(to)} of the average request, ${before}.`;
  const takes = `it takes ${duration(to)} of ${label === null ? 'the average request' : named(label)}, ${before}`;
  if (activity === 'query' || activity === 'http')
    return `${shortenStatement(statement)}${place ? `, from ${place},` : ''} ${grew}: ${takes}.`;
  return `The wait for ${statement} ${grew}: ${takes}. ${place ?? 'Code outside your own'} holds its connections longest.`;
}

/** For each variant that got worse, the call or the function whose time for each request grew most. */
export function grownFunctions({ matches }: { matches: readonly Match[] }): Finding[] {
  return matches.flatMap((match) => {
    const { variant, earlier, isBaseline } = match;
    const growth = gotWorse(match) && explainMatch(match);
    // The finding of more queries has told of a loop.
    if (!growth || growth.to <= growth.from || growth.fault?.cause === 'repeated-query') return [];
    const { culprit, fault, label, from, to } = growth;
    const metric = `${fault ? culprit.activity : 'thread'}-time`;
    const singleRun = [earlier, variant].some((each) => cleanRunsOf(each).length === 1);
    const change = { against: isBaseline ? null : earlier.name, metric, from, to, singleRun };
    const { statement = '', function: name, file, line, repeats } = culprit;
    const call = fault && { call: { statement, function: name, file, line, ...(repeats && { repeated: repeats }) } };
    const headline = describeGrowth(growth, match);
    return { kind: 'function-grew', variant: variant.name, label, headline, change, ...call };
  });
}
