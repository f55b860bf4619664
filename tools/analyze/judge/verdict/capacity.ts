import { countedInstead } from '../../../model/journeys.js';
import type { Variant } from '../../../model/report.js';
import { ifRoom, type Statement } from '../../../text/report/verdict.js';
import type { Judging } from '../ranking.js';
import { fewestRuns } from './facts.js';

/** What each variant does to CPU a request, where all had one rate. */
function onCpu({ name, asked, capacity }: Variant): Statement[] {
  const { ratePerSecond, change } = capacity!.atOneRate ?? {};
  if (!ratePerSecond || !change) return [];
  const { kind = 'cost', subject = name } = asked ?? {};
  return [{ kind: 'cpu', subject, isRemedy: kind === 'remedy', ratePerSecond, effect: { name, ...change } }];
}

export function onCapacities(variants: readonly Variant[], winner: Variant | null, { contests }: Judging): Statement[] {
  const brackets = variants.map(({ name, capacity }) => ({ name, ...capacity! }));
  const runs = fewestRuns(variants);
  const isLevel = contests.every(({ ahead }) => ahead === null);
  // A list of three figures reads as an order.
  const isPooled = isLevel && brackets.length > 2 && brackets.every(({ lowPerSecond }) => lowPerSecond !== null);
  const statements: Statement[] = [
    isPooled ? { kind: 'level-capacities', brackets, runs } : { kind: 'capacities', brackets },
  ];
  const noun = countedInstead(variants);
  if (noun) statements.push({ kind: 'rates-count', noun });
  if (!isPooled && variants.length > 1) statements.push({ kind: 'highest-capacity', name: winner?.name, runs });
  statements.push(...variants.flatMap(onCpu));

  const extras: Statement[] = [];
  const open = brackets.filter(({ atLeast, generatorLimited }) => atLeast || generatorLimited);
  if (!winner && open.length > 0)
    extras.push({ kind: 'search-limit', by: open.some((one) => one.generatorLimited) ? 'generator' : 'steps' });
  const { name, firstMiss } = brackets[0] ?? {};
  if (variants.length === 1 && firstMiss?.outcome === 'missed')
    extras.push({
      kind: 'first-miss',
      name: name!,
      ratePerSecond: firstMiss.ratePerSecond,
      budgets: firstMiss.budgets,
    });
  return [...statements, ...ifRoom(extras)];
}
