import type { Finding } from '../../../model/findings.js';
import { limits } from '../../../model/limits.js';
import { cleanRunsOf } from '../../../model/metrics.js';
import { recordsFailures } from '../../../model/warnings.js';
import { duration, named, number, percent, toldApart } from '../../../text/words.js';
import { groupBy, logOf } from '../../numbers.js';
import { machineExcuseOf } from '../../compare/crowding.js';
import { unfairAdvantage } from '../../compare/fairness.js';
import { labelChanges } from '../../compare/among-labels.js';
import { failureChange } from '../../compare/failures.js';
import { type LabelPair, labelPairs } from '../../compare/pairs.js';
import { type Match, nameOfEarlier } from '../references.js';
import { holm } from '../../compare/welch.js';

type Compared = Match & { pairs: LabelPair[] };

/** How the batch's one chance of a false alarm is shared out. The rest is left to the other finders. */
const shares = { p50: 0.6, p95: 0.1, failures: 0.1 };

const standing = (pValues: number[], share: number) => holm(pValues.map((pValue) => pValue / share));

function findingOf(kind: Finding['kind'], match: Match, pair: LabelPair, sentence: string, figures: Figures): Finding {
  const fewest = [pair.before, pair.after].filter((side) => side.length === 1).length;
  const caveat = ['', ' (one run on one side)', ' (one run each)'][fewest];
  return {
    kind,
    variant: match.variant.name,
    label: pair.name,
    headline: `${named(pair.name)} ${sentence}${caveat}.`,
    change: { against: match.isBaseline ? null : match.earlier.name, ...figures, singleRun: fewest > 0 },
  };
}

type Figures = Pick<NonNullable<Finding['change']>, 'metric' | 'from' | 'to'>;

function failingLabels(compared: Compared[]): Finding[] {
  const changes = compared
    .filter(({ variant, earlier }) => [...variant.runs, ...earlier.runs].every(recordsFailures))
    .flatMap((match) => match.pairs.map((pair) => ({ match, pair, ...failureChange(pair) })))
    .filter(({ from, to }) => from + to > 0);
  const stands = standing(
    changes.map(({ test }) => test.pValue),
    shares.failures,
  );
  return changes
    .filter(({ from, to, failed }, index) => {
      // A label can be too rare for any test, and still plainly broken.
      const isNewlyBroken = from === 0 && to >= limits.brokenShare && failed >= limits.fewestBrokenRequests;
      return isNewlyBroken || (stands[index] && to >= 2 * from && to - from > limits.notableLoss);
    })
    .sort((a, b) => b.to - b.from - (a.to - a.from))
    .map(({ match, pair, from, to }) => {
      const sentence =
        `fails more often in ${named(match.variant.name)} than in ${nameOfEarlier(match)}: ` +
        `its failures went from ${percent(from)} to ${percent(to)}`;
      return findingOf('label-failing', match, pair, sentence, { metric: 'error-rate', from, to });
    });
}

function standingChanges(compared: Compared[], metric: 'p50' | 'p95') {
  const changes = compared.flatMap((match) =>
    labelChanges(match.pairs, metric).map((change) => {
      const factor = Math.exp(Math.abs(logOf(change.to) - logOf(change.from)));
      return { ...change, match, metric, factor };
    }),
  );
  const stands = standing(
    changes.map(({ test }) => test.pValue),
    shares[metric],
  );
  return changes.filter(
    ({ from, to, factor }, index) =>
      stands[index] && factor >= limits.clearFactor && Math.abs(to - from) > limits.clearGapMs,
  );
}

/** A label's median speaks for it, and its p95 where only the tail changed that way. */
function changedLabels(compared: Compared[]): Finding[] {
  const changes = [...standingChanges(compared, 'p50'), ...standingChanges(compared, 'p95')];
  const isEarned = ({ match, pair }: (typeof changes)[number]) => {
    const { from, to } = failureChange(pair);
    return to - from <= limits.notableLoss && !unfairAdvantage(match.variant, match.earlier);
  };
  return groupBy(changes, ({ pair }) => pair)
    .map((ofLabel) => ofLabel.find(({ from, to }) => to > from) ?? ofLabel[0]!)
    .filter((change) => change.to > change.from || isEarned(change))
    .filter(({ match: { variant, earlier }, from, to, factor }) =>
      to > from ? !machineExcuseOf(variant, earlier, factor) : !machineExcuseOf(earlier, variant, factor),
    )
    .sort((a, b) => b.factor - a.factor)
    .map(({ match, pair, metric, from, to, factor }) => {
      const way = to > from ? 'slower' : 'faster';
      const [before, after] = toldApart(duration, from, to);
      // Under one tick of the clock, there is no ratio.
      const size = from > 0 && to > 0 ? `${number(factor)} times ` : '';
      const sentence =
        `is ${size}${way} in ${named(match.variant.name)} than in ${nameOfEarlier(match)}: ` +
        `its ${metric === 'p50' ? 'median' : metric} went from ${before} to ${after}`;
      return findingOf(`label-${way}`, match, pair, sentence, { metric, from, to });
    });
}

export function labelFindings({ matches }: { matches: readonly Match[] }): Finding[] {
  const compared = matches
    // Each search ends at a rate of its own, so their latencies do not compare.
    .filter(({ variant, earlier }) => !variant.capacity && !earlier.capacity)
    .map((match) => ({ ...match, pairs: labelPairs(cleanRunsOf(match.earlier), cleanRunsOf(match.variant)) }));
  return [...failingLabels(compared), ...changedLabels(compared)];
}
