// What a request costs each variant of a capacity search, in the rounds that gave all of them one rate.
import { changeIn } from '../../model/changes.js';
import { limits } from '../../model/limits.js';
import { cleanRunsOf } from '../../model/metrics.js';
import type { Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { compare } from '../compare/compare.js';
import { lossesOf } from '../losses.js';
import { median } from '../numbers.js';
import { findRival } from './ranking.js';

/** A request that failed may have cost next to nothing. */
const isSustained = (run: Run) => lossesOf({ runs: [run] })[0]! <= limits.heavyLoss;

function compareCpu(rival: Variant, variant: Variant, comparisons: number) {
  // Fewer pairs could not belie so small an expectation.
  const pairs = Math.min(rival.runs.length, variant.runs.length);
  const cpuNoise = pairs >= limits.fewestTellingPairs ? limits.cpuRoundNoise : undefined;
  const plan = { metric: 'cpu', budgets: [], comparisons, cpuNoise, isWholeOnly: true };
  return changeIn(compare(rival, variant, { ...plan, rounds: { paired: 'in-turn' } }), 'cpu');
}

/** `measured` has the rounds of each of `variants`, in the same order. */
export function addCpuAtOneRate(variants: readonly Variant[], measured: readonly { cpuRuns?: Run[] | undefined }[]) {
  const sides = variants.map((variant, index): Variant => {
    const runs = cleanRunsOf({ runs: measured[index]!.cpuRuns ?? [] }).filter(isSustained);
    return { ...variant, capacity: undefined, runs };
  });
  for (const [index, side] of sides.entries()) {
    const { capacity } = variants[index]!;
    const cpuMsPerRequest = median(side.runs.map(({ server }) => server?.cpuMsPerRequest));
    if (!capacity || cpuMsPerRequest === null) continue;
    const rival = findRival(side, sides);
    const change = rival && compareCpu(rival, side, sides.length - 1);
    capacity.atOneRate = {
      ratePerSecond: side.runs[0]!.load!.ratePoints[0]!.perSecond,
      runs: side.runs.length,
      cpuMsPerRequest,
      proxyCpuMsPerRequest: median(side.runs.map(({ server }) => server?.proxyCpuMsPerRequest)),
      ...(rival && change?.ratio && { versus: rival.name, change }),
    };
  }
}
