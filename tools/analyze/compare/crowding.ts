import { limits } from '../../model/limits.js';
import { cleanRunsOf } from '../../model/metrics.js';
import type { Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { named } from '../../text/words.js';
import { median } from '../numbers.js';
import { fullPercent } from '../explain/causes/observed.js';

function mostRuns(variant: Variant, applies: (run: Run) => boolean): boolean {
  const runs = cleanRunsOf(variant);
  return runs.filter(applies).length > runs.length / 2;
}

const wasCrowded = ({ generator }: Run) =>
  Boolean(generator?.stolenShare) || generator?.filledBy === 'other-programs' || generator?.filledBy === 'generator';

/** The server was out of CPU before it had used its own processors, because the machine had no more to give. */
function wasDeniedCpu({ generator, server, diagnoses }: Run): boolean {
  if (generator?.serverCores == null || !(generator.filledBy || generator.stolenShare)) return false;
  const hadItsOwn = 100 * generator.serverCores >= fullPercent * (server?.processors ?? Infinity);
  return !hadItsOwn && diagnoses.some(({ cause }) => cause === 'cpu-saturation');
}

const coresOf = (variant: Variant) => median(cleanRunsOf(variant).map(({ generator }) => generator?.serverCores));

/**
 * How the machine alone could have made `trailer` worse than `leader` by `factor`, as a sentence; null if it could not.
 * A server that is denied CPU builds a backlog, so no factor is too large for that.
 */
export function machineExcuseOf(trailer: Variant, leader: Variant, factor: number): string | null {
  const opening = 'The machine could explain the difference, since';
  const [own, other] = [coresOf(trailer) ?? NaN, coresOf(leader) ?? NaN];
  if (mostRuns(trailer, wasDeniedCpu) && own < limits.fewerCores * other) {
    const got = `${own.toFixed(2)} cores where ${named(leader.name)} got ${other.toFixed(2)}`;
    return `${opening} ${named(trailer.name)} was short of CPU and got ${got}.`;
  }
  const wasAlone = mostRuns(trailer, wasCrowded) && !mostRuns(leader, wasCrowded);
  return wasAlone && factor < limits.crowdingFactor
    ? `${opening} other work filled it while ${named(trailer.name)} ran, and not while ${named(leader.name)} did.`
    : null;
}
