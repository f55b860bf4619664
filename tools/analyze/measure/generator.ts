import type { RunFacts } from '../../model/run-facts.js';
import type { Generator } from '../../model/run.js';
import { known, mean, rounded, type Series } from '../numbers.js';
import { byBucket } from './readings.js';
import type { Clock } from './samples/clock.js';

/** The load generator's machine, bucket by bucket. */
export interface MachineUse {
  cores: number;
  sharedWithServer: boolean;
  generatorCores: Series;
  /** Of the scenario's `postgres` and `services`. */
  dependencyCores?: Series;
  busyCores: Series;
  stolenCores: Series;
  isFull: boolean[];
}

const fullShare = 0.9;
/** A machine that is full for less of the run than this has only had a busy moment. */
const lastingShare = 0.2;
const lastingSeconds = 3;
/** Enough in a run too short for those seconds. */
const mostOfRun = 0.6;
const notableStolenShare = 0.1;

export function measureMachineUse(facts: RunFacts | null, clock: Clock): MachineUse | null {
  if (!facts) return null;
  const readCores = (figure: 'generatorCores' | 'dependencyCores' | 'machineCores' | 'stolenCores') => {
    const points = facts.cpu.map(({ timeMs, [figure]: value = 0 }) => ({ timeMs, value }));
    return byBucket({ kind: 'mean', points }, clock);
  };
  const busyCores = readCores('machineCores');
  if (known(busyCores).length === 0) return null;
  return {
    cores: facts.machine.cores,
    sharedWithServer: facts.sharesMachine,
    generatorCores: readCores('generatorCores'),
    ...(facts.cpu.some((each) => 'dependencyCores' in each) && { dependencyCores: readCores('dependencyCores') }),
    busyCores,
    stolenCores: readCores('stolenCores'),
    isFull: busyCores.map((cores) => cores !== null && cores >= fullShare * facts.machine.cores),
  };
}

/** Who used the machine while it was full, or over the whole run if it never was for long. */
export function measureGenerator(machine: MachineUse, serverBusyCores: Series, clock: Clock): Generator {
  const measured = [...machine.busyCores.keys()].filter((bucket) => machine.busyCores[bucket] !== null);
  const full = measured.filter((bucket) => machine.isFull[bucket]);
  const fullSeconds = full.length * clock.bucketSeconds;
  const lasts = ({ length }: number[]) =>
    length / measured.length >= (length * clock.bucketSeconds >= lastingSeconds ? lastingShare : mostOfRun);
  const lasted = lasts(full);
  const stolenShares = known(machine.stolenCores)
    .map((cores) => cores / machine.cores)
    .filter((share) => share >= notableStolenShare);
  const average = (series: Series) => {
    const values = known((lasted ? full : measured).map((bucket) => series[bucket]));
    return values.length === 0 ? null : rounded(mean(values));
  };
  const generatorCores = average(machine.generatorCores)!;
  const machineCores = average(machine.busyCores)!;
  const serverCores = machine.sharedWithServer ? average(serverBusyCores) : null;
  const dependencyCores = average(machine.dependencyCores ?? []);
  const rest = machineCores - generatorCores;
  // A database that the service keeps busy is the service's doing.
  const ofService = serverCores === null ? rest : serverCores + (dependencyCores ?? 0);
  const rival = machine.sharedWithServer ? ofService : 0;
  const largest = generatorCores > rival ? 'generator' : 'server';
  const filledBy = rest - rival > Math.max(generatorCores, rival) ? 'other-programs' : largest;
  return {
    filledBy: lasted ? filledBy : null,
    fullSeconds,
    generatorCores,
    serverCores,
    ...(dependencyCores !== null && { dependencyCores }),
    machineCores,
    ...(lasts(stolenShares) && { stolenShare: rounded(mean(stolenShares)) }),
  };
}
