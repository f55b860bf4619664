import type { Variant } from '../../../model/report.js';
import type { Swept } from '../../../text/report/phrases.js';
import { ifRoom, type Statement } from '../../../text/report/verdict.js';
import { groupBy } from '../../numbers.js';
import { holdsUp, type Judging, type Standings } from '../ranking.js';
import { differ } from './changes.js';
import { entry, fewestRuns, gap, inOrder, losses, objections } from './facts.js';

const mostPartings = 3;

const listGroups = (variants: readonly Variant[]) => [...new Set(variants.map(({ group }) => group))];
const swept = (variants: readonly Variant[], setting: string): Swept => ({
  setting,
  values: variants.map(({ settings }) => String(settings[setting])),
});

function onBudget(variants: readonly Variant[], outcome: 'met' | 'missed', setting: string): Statement[] {
  const those = variants.filter(({ budget }) => budget === outcome);
  return those.length > 0 ? [{ kind: 'budget-at', outcome, where: swept(those, setting) }] : [];
}

/** One group at several values: how its figure moves, and where the budget holds. */
export function onTrend(variants: readonly Variant[], setting: string, judging: Judging): Statement[] {
  const [first, last] = [variants[0]!, variants.at(-1)!];
  return [
    {
      kind: 'trend',
      ...{ first: entry(first, judging, first.group), last: entry(last, judging) },
      ...{ from: swept([first], setting), to: swept([last], setting), runs: fewestRuns(variants) },
    },
    ...onBudget(variants, 'met', setting),
    ...onBudget(variants, 'missed', setting),
  ];
}

/** A group wins when it is never behind, and every other group is behind it wherever the groups part. It has to hold up somewhere. */
export function winningGroup(byValue: readonly Standings[]): string | null {
  const parted = byValue.filter(({ behind }) => behind.length > 0);
  const [first, ...others] = new Set(parted.map(({ winner }) => winner?.group));
  const everHolds = parted.some(({ winner }) => winner && holdsUp(winner));
  return others.length === 0 && everHolds ? (first ?? null) : null;
}

/** The values at which no group is behind. Where a label differs, its finding speaks. */
function onLevel(level: readonly Variant[][], setting: string, judging: Judging): Statement[] {
  const contested = level.filter((variants) => objections(variants, judging).length > 0);
  const tied = level.filter((variants) => !contested.includes(variants) && !differ(variants, judging)).flat();
  const statements: Statement[] = [];
  if (tied.length > 0) statements.push({ kind: 'tie-at', where: swept(tied, setting), runs: fewestRuns(tied) });
  if (contested[0])
    statements.push(
      { kind: 'contested-at', names: listGroups(contested.flat()), where: swept(contested.flat(), setting) },
      ...objections(contested[0], judging),
    );
  return statements;
}

/** Several groups, each at several values: where they part, and by how much at the last such value. */
export function onSweep(byValue: readonly Standings[], setting: string, judging: Judging): Statement[] {
  const parted = byValue.filter(({ behind }) => behind.length > 0);
  const level = byValue.flatMap((each) => (parted.includes(each) ? [] : [inOrder(each.leaders, judging)]));
  const behindByGroup = groupBy(
    parted.flatMap(({ behind }) => behind),
    ({ group }) => group,
  );
  const onlyTheseMiss = judging.variants.every(
    (variant) => (variant.budget === 'missed') === behindByGroup.flat().includes(variant),
  );
  const kind = onlyTheseMiss ? 'missed-at' : 'behind-at';
  const partings = groupBy(behindByGroup, (variants) => swept(variants, setting).values.join()).map(
    (alike): Statement => ({ kind, names: listGroups(alike.flat()), where: swept(alike[0]!, setting) }),
  );
  const last = parted.at(-1) ?? byValue.at(-1)!;
  const [leaders, behind] = [inOrder(last.leaders, judging), last.behind];
  const worst = behind.slice(0, 1);
  const figures: Statement = {
    kind: 'figures-at',
    entries: (worst[0] ? [leaders[0]!, ...worst] : leaders).map((one) => entry(one, judging, one.group)),
    where: swept(leaders, setting),
    gap: worst[0] ? gap(worst[0], [...leaders, ...behind.toReversed()], judging) : null,
  };
  const missedByAll =
    parted.length > 0 ? leaders.filter(() => leaders.every(({ budget }) => budget === 'missed')) : level.flat();
  return [
    ...partings.slice(0, mostPartings),
    ...onLevel(level, setting, judging),
    ...ifRoom([figures]),
    ...onBudget(missedByAll, 'missed', setting),
    ...losses(worst),
  ];
}
