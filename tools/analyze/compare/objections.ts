// What flatters one side of a comparison, other than its speed.
import type { Objection } from '../../model/comparison.js';
import { limits } from '../../model/limits.js';
import { cleanRunsOf } from '../../model/metrics.js';
import type { Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { named, percent } from '../../text/words.js';
import { fullPercent } from '../explain/causes/observed.js';
import { brokenLabelsOf, losesMuch, lossesOf, lossInWords } from '../losses.js';
import { mean, median } from '../numbers.js';
import { warningsWith } from '../warnings/list.js';
import type { Test } from './changes.js';
import { lighterLoadInWords, normalizeRoute } from './lighter-load.js';
import { wasCrowded } from './samples.js';

function inMostRuns(variant: Variant, applies: (run: Run) => boolean): boolean {
  const runs = cleanRunsOf(variant);
  return runs.filter(applies).length > runs.length / 2;
}

/** The server was out of CPU before it had used its own processors, because the machine had no more to give. */
function wasDeniedCpu({ generator, server, diagnoses }: Run): boolean {
  if (generator?.serverCores == null || !(generator.filledBy || generator.stolenShare)) return false;
  const hadItsOwn = 100 * generator.serverCores >= fullPercent * (server?.processors ?? Infinity);
  return !hadItsOwn && diagnoses.some(({ cause }) => cause === 'cpu-saturation');
}

const medianCores = (variant: Variant) =>
  median(cleanRunsOf(variant).map(({ generator }) => generator?.serverCores)) ?? NaN;

/** Each says how `own` was favoured over `other`, if it was. */
const rules: Record<Objection['kind'], (own: Variant, other: Variant) => string | null | undefined | false> = {
  'lost-more'(own, other) {
    if (mean(lossesOf(own)) - mean(lossesOf(other)) > limits.notableLoss) return lossInWords(own);
    const shared = new Set(brokenLabelsOf(other).map(normalizeRoute));
    const broken = brokenLabelsOf(own).find((label) => !shared.has(normalizeRoute(label)));
    return broken && !losesMuch(other) && `failed ${percent(broken.errorRate)} of "${broken.name}"`;
  },
  'recorded-less'(own, other) {
    const shared = warningsWith('no-pass', cleanRunsOf(other));
    const warning = warningsWith('no-pass', cleanRunsOf(own)).find((kind) => !shared.includes(kind));
    return warning && `may look better than it was (${warning.gist})`;
  },
  'lighter-load': lighterLoadInWords,
  'more-cpu': (own, other) =>
    inMostRuns(other, wasDeniedCpu) &&
    medianCores(other) < limits.fewerCores * medianCores(own) &&
    `got ${medianCores(own).toFixed(2)} cores where ${named(other.name)} was short of CPU and got ${medianCores(other).toFixed(2)}`,
  'quieter-machine': (own, other) =>
    inMostRuns(other, wasCrowded) &&
    !inMostRuns(own, wasCrowded) &&
    `did not share it with the other work that filled it while ${named(other.name)} ran`,
};

export const isOfMachine = ({ kind }: Pick<Objection, 'kind'>) => kind === 'more-cpu' || kind === 'quieter-machine';

export function objectionsTo(baseline: Variant, variant: Variant, paired: Test['paired']): Objection[] {
  // A search has set aside the steps that were lost or spoiled, and chose its own load.
  if (baseline.capacity || variant.capacity) return [];
  // Runs that were made together had the same machine.
  const kinds = (Object.keys(rules) as Objection['kind'][]).filter(
    (kind) => !(paired === 'together' && isOfMachine({ kind })),
  );
  return kinds.flatMap((kind) =>
    (['variant', 'baseline'] as const).flatMap((favours) => {
      const text = favours === 'variant' ? rules[kind](variant, baseline) : rules[kind](baseline, variant);
      return text ? { kind, favours, text } : [];
    }),
  );
}

/** The first that could explain why `side` is better by this ratio. A server that is denied CPU builds any backlog. */
export function objectionFor(objections: readonly Objection[], side: Objection['favours'], ratio: number | null) {
  const factor = ratio === null ? Infinity : Math.max(ratio, 1 / ratio);
  return objections.find(
    ({ kind, favours }) => favours === side && (kind !== 'quieter-machine' || factor < limits.crowdingFactor),
  );
}
