// A change, and what its interval leaves possible, as a budget's message gives them.
import type { Change } from '../../../model/comparison.js';
import { limits } from '../../../model/limits.js';
import { isRate } from '../../../model/metrics.js';
import { named, number, toldApart } from '../../../text/words.js';
import { isOfMachine } from '../../compare/objections.js';
import { nameLabel, type Subject } from '../reading.js';
import { introduce, inWords, isShare, type Judgement, type Match, met, undecided, unknown } from './judgement.js';

const signed = (value: number) => `${value < 0 ? '' : '+'}${number(value)}`;
const asChange = (ratio: number) => `${signed(Number((100 * (ratio - 1)).toPrecision(2)))}%`;

/** A change's two values in the unit of a budget on `metric`, and their difference: in points for a share, or in percent. */
export function convertChange(change: Change, metric = change.metric) {
  const inUnit = (value: number) => (isShare({ metric }) ? 100 * (metric === 'error-rate' ? value : 1 - value) : value);
  const [from, to] = [inUnit(change.from!), inUnit(change.to!)];
  return { from, to, difference: isShare({ metric }) || to === from ? to - from : 100 * (to / from - 1) };
}

export function changeInWords(change: Change, title: string, metric = change.metric): string {
  const { from, to, difference } = convertChange(change, metric);
  const [measured, reference] = toldApart((value) => inWords({ metric }, value), to, from);
  const range = change.interval
    ? `; ${100 * (1 - limits.significance)}% interval ${change.interval.map(asChange).join(' to ')}`
    : '';
  const size = Number.isFinite(difference)
    ? ` (${signed(difference)}${isShare({ metric }) ? ' points' : '%'}${range})`
    : '';
  const counting = change.counting === 'headline' || metric === 'throughput' ? '' : ' That is over all requests.';
  return `${introduce(metric)} ${measured}, against ${reference} in ${title}${size}.${counting}${outlierInWords([change])}`;
}

export const outlierInWords = (changes: readonly Change[]): string =>
  changes.some(({ outlier }) => outlier) ? ' A first run was far from the others, and is left out.' : '';

/** For a figure that looks worse, and is not found to be. */
export function notFound(change: Change, message: string, { comparison }: Match): Judgement {
  // More rounds count no more queries.
  if (change.metric === 'queries')
    return unknown(
      change.verdict === 'contested'
        ? `${message} Failures, or a driver without a hook, could explain that.`
        : `${message} The requests that were counted are too few or too unlike to tell that from chance.`,
    );
  if (change.withinResolution) return unknown(`${message} The clock cannot tell so small a difference from none.`);
  if (change.verdict === 'contested' && comparison.objections.some(isOfMachine))
    return undecided(`${message} The machine could explain that.`);
  const noise = comparison.basis!.noise === 'assumed' ? 'the noise of one run each' : 'the noise between runs';
  return undecided(`${message} That cannot be told from ${noise}.`);
}

/** The worst ratio that its interval leaves possible, as a factor above 1 where that is a loss. */
export const boundLoss = ({ metric, interval }: Change): number =>
  !interval ? 1 : isRate(metric) ? 1 / interval[0] : interval[1];

type Figure = { subject: Subject; change: Change };

/** A pass, with the largest loss that it could have missed in each list of figures. */
export function metWithin(message: string, ...lists: Figure[][]): Judgement {
  const bounds = lists.flatMap((figures) => {
    const [worst] = figures
      .filter(({ change }) => boundLoss(change) > 1)
      .sort((a, b) => boundLoss(b.change) - boundLoss(a.change));
    if (!worst) return [];
    const { metric, interval } = worst.change;
    return { metric, label: nameLabel(worst.subject), ratio: interval![Number(!isRate(metric))]! };
  });
  if (bounds.length === 0) return met(message);
  const losses = bounds.map(
    ({ metric, label, ratio }) => `${asChange(ratio)} in ${metric}${label === null ? '' : ` of ${named(label)}`}`,
  );
  return { ...met(`${message} It could have missed ${losses.join(', or ')}.`), couldHaveMissed: bounds[0]! };
}
