import type { Change, LabelComparison } from '../../../model/comparison.js';
import type { Finding } from '../../../model/findings.js';
import { counted, duration, named, number, percent, toldApart } from '../../../text/words.js';
import { logOf } from '../../numbers.js';
import type { Match } from '../budgets/judgement.js';
import { absenceIn, endpointsIn, failingIn, gainIn, slowdownIn } from '../reading.js';

const toFactor = ({ from, to }: Change) => Math.exp(Math.abs(logOf(to!) - logOf(from!)));

function speedInWords(change: Change, sides: string): string {
  const { metric, counting, from, to, ratio } = change;
  const [before, after] = toldApart(duration, from!, to!);
  const size = ratio === null ? '' : `${number(toFactor(change))} times `;
  const figure = `${metric === 'p50' ? 'median' : metric}${counting === 'all' ? ', with its failures,' : ''}`;
  return `is ${size}${to! > from! ? 'slower' : 'faster'} ${sides}: its ${figure} went from ${before} to ${after}`;
}

function findingsIn(label: LabelComparison, match: Match, expectsSameLabels: boolean) {
  const { variant, earlier, title, isBaseline, comparison } = match;
  const sides = `in ${named(variant.name)} than in ${title}`;
  const singles = comparison.basis!.runs.filter((runs) => runs === 1).length;
  const caveat = ['', ' (one run on one side)', ' (one run each)'][singles];
  const found = (kind: Finding['kind'], { metric, from, to }: Change, weight: number, sentence: string) => {
    const change = { against: isBaseline ? null : earlier.name, metric, from: from!, to: to!, singleRun: singles > 0 };
    const headline = `${named(label.name)} ${sentence}.`;
    return [{ weight, finding: { kind, variant: variant.name, label: label.name, headline, change } }];
  };
  const gone = expectsSameLabels && absenceIn(label);
  if (gone) {
    const sentence = `is gone from ${named(variant.name)}: it had ${counted(gone.from!, 'request')} in ${title}`;
    return found('label-gone', gone, gone.from!, sentence);
  }
  const [failing, slower] = [failingIn(label), slowdownIn(label)];
  const speed = slower ?? gainIn(label);
  const failures = failing && `its failures went from ${percent(failing.from!)} to ${percent(failing.to!)}`;
  return [
    ...(failing
      ? found('label-failing', failing, failing.to! - failing.from!, `fails more often ${sides}: ${failures}${caveat}`)
      : []),
    ...(speed
      ? found(slower ? 'label-slower' : 'label-faster', speed, toFactor(speed), speedInWords(speed, sides) + caveat)
      : []),
  ];
}

/** Variants may well call different routes, so a label is gone only from a later version of the same test. */
export function labelFindings({
  matches,
  isAgainstRef,
}: {
  matches: readonly Match[];
  isAgainstRef: boolean;
}): Finding[] {
  return matches
    .flatMap((match) =>
      endpointsIn(match.comparison).flatMap((label) => findingsIn(label, match, isAgainstRef || match.isBaseline)),
    )
    .sort((a, b) => b.weight - a.weight)
    .map(({ finding }) => finding);
}
