import { countedInstead } from '../../../model/journeys.js';
import type { Variant } from '../../../model/report.js';
import type { Statement } from '../../../text/report/verdict.js';
import { causeInWords } from '../../explain/causes/diagnose.js';
import { groupBy, known } from '../../numbers.js';
import { fewestRuns, listNames } from './facts.js';

/** What the server showed at the first rate that was too much for it. */
function onFirstMisses(variants: readonly Variant[]): Statement[] {
  const misses = variants.flatMap(({ name, capacity }) => {
    const miss = capacity!.firstMiss;
    return miss?.outcome === 'missed' ? { ...miss, name, cause: miss.diagnoses.map(causeInWords)[0] } : [];
  });
  if (variants.length === 1) return misses.map((miss) => ({ kind: 'first-miss', ...miss }));
  return groupBy(misses, ({ cause }) => cause).flatMap((alike) => {
    const { cause } = alike[0]!;
    return cause ? { kind: 'first-misses', cause, names: alike.map(({ name }) => name) } : [];
  });
}

export function onCapacities(variants: readonly Variant[], winner: Variant | null): Statement[] {
  const statements: Statement[] = [
    { kind: 'capacities', brackets: variants.map(({ name, capacity }) => ({ name, ...capacity! })) },
  ];
  const noun = countedInstead(variants);
  if (noun) statements.push({ kind: 'rates-count', noun });
  // Where capacity settles nothing, the server's cost of a request still says something.
  const ms = known(variants.map(({ capacity }) => capacity!.cpuMsPerRequest));
  if (ms.length === variants.length) statements.push({ kind: 'cpu', names: listNames(variants), ms });
  if (variants.length > 1)
    statements.push({ kind: 'highest-capacity', name: winner?.name, runs: fewestRuns(variants) });
  const open = variants.filter(({ capacity }) => capacity!.atLeast || capacity!.generatorLimited);
  if (!winner && open.length > 0)
    statements.push({
      kind: 'search-limit',
      by: open.some(({ capacity }) => capacity!.generatorLimited) ? 'generator' : 'steps',
    });
  return [...statements, ...onFirstMisses(variants)];
}
