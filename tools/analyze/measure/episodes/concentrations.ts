import { limits } from '../../../model/limits.js';
import { sum } from '../../numbers.js';
import { type Stretch, within } from '../../stretches.js';

/** Of a slice's requests, those that were slow, or those that failed. */
export interface Share {
  hits: number;
  total: number;
}

const mostStretches = 20;
/** The logarithm of the odds that chance must be against: enough for every stretch of many labels, in several runs. */
const leastEvidence = 24;
/** A stretch can be a few clusters that fell together. Beyond this, it is uneven because it builds up and fades. */
const mostOwnDispersion = 3;

export const added = (shares: readonly Share[]): Share => ({
  hits: sum(shares.map(({ hits }) => hits)),
  total: sum(shares.map(({ total }) => total)),
});

export const outside = (shares: readonly Share[], stretches: readonly Stretch[]) =>
  shares.filter((_, at) => !stretches.some(({ from, to }) => at >= from && at < to));

function logLikelihood(hits: number, total: number): number {
  const term = (count: number) => (count > 0 ? count * Math.log(count / total) : 0);
  return term(hits) + term(total - hits);
}

/** How much better a higher share inside explains the counts than one share for all. */
function evidenceOf(inside: Share, all: Share): number {
  if (inside.hits * all.total <= all.hits * inside.total) return 0;
  const apart =
    logLikelihood(inside.hits, inside.total) + logLikelihood(all.hits - inside.hits, all.total - inside.total);
  return apart - logLikelihood(all.hits, all.total);
}

/** Pearson's statistic, which is never below the evidence and takes no logarithm. */
function pearsonOf(inside: Share, all: Share): number {
  const rate = all.hits / all.total;
  const part = inside.total / all.total;
  return (inside.hits - rate * inside.total) ** 2 / (inside.total * rate * (1 - rate) * (1 - part));
}

function likeliest(shares: readonly Share[], taken: readonly Stretch[]): Stretch | null {
  const all = added(outside(shares, taken));
  let best: Stretch | null = null;
  let most = leastEvidence / 2;
  for (let from = 0; from < shares.length; from++) {
    if (shares[from]!.hits === 0) continue;
    const end = Math.min(shares.length, ...taken.filter(({ to }) => to > from).map((stretch) => stretch.from));
    const inside = { hits: 0, total: 0 };
    for (let at = from; at < end; at++) {
      inside.hits += shares[at]!.hits;
      inside.total += shares[at]!.total;
      const evidence = shares[at]!.hits > 0 && pearsonOf(inside, all) > most ? evidenceOf(inside, all) : 0;
      if (evidence > most) [most, best] = [evidence, { from, to: at + 1 }];
    }
  }
  return best;
}

/** How many times more the slices differ than they would if each request were on its own. Hits come in clusters. */
function dispersionOf(shares: readonly Share[]): number {
  const { hits, total } = added(shares);
  const used = shares.filter((share) => share.total > 0);
  const rate = hits / total;
  const squares = used.map((share) => (share.hits - rate * share.total) ** 2 / (share.total * rate * (1 - rate)));
  return Math.max(1, sum(squares) / used.length || 1);
}

/** The stretches in which hits are far commoner than in the rest of the run, in the order of time. */
export function concentrationsOf(shares: readonly Share[], leastShare: number): Stretch[] {
  const stretches: Stretch[] = [];
  for (let next; stretches.length < mostStretches && (next = likeliest(shares, stretches));) stretches.push(next);
  // A stretch that does not stand out goes back to the rest, against which the others are then judged again.
  for (;;) {
    const rest = outside(shares, stretches);
    const [calm, dispersion] = [added(rest), dispersionOf(rest)];
    const weak = stretches.findLastIndex((stretch) => {
      const inside = added(within(shares, [stretch]));
      const isFaint = inside.hits < limits.heavyLoss * inside.total;
      const factor = isFaint ? limits.faintConcentration : limits.concentration;
      const least = Math.max(leastShare, Math.min((factor * calm.hits) / calm.total, 0.9));
      const own = Math.min(dispersionOf(within(shares, [stretch])), mostOwnDispersion);
      const isSure = evidenceOf(inside, added([inside, calm])) >= leastEvidence * Math.max(dispersion, own);
      return !(isSure && inside.hits >= limits.fewestInStretch && inside.hits >= least * inside.total);
    });
    if (weak < 0) return stretches.sort((a, b) => a.from - b.from);
    stretches.splice(weak, 1);
  }
}
