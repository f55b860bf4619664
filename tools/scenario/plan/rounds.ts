// A round is one fresh start of every variant. This settles how many a batch has, and how their loads are sent.
import { InputError } from '../../errors.js';
import { parseBudget } from '../../model/budget.js';
import { parseSeconds } from '../../text/durations.js';
import type { LoadShape } from './load.js';
import type { BatchPlan } from './plan.js';
import type { VariantPlan } from './variant-plan.js';

const DEFAULT_MAX_TIME = '5m';
/** In these first rounds together, the ref also gets its load alone, which shows whether the other side slows it. */
export const ROUNDS_WITH_REF_ALONE = 2;

interface Asked {
  against?: string | undefined;
  baseline?: string | undefined;
  isGated: boolean;
  maxTime?: string | undefined;
}

/** Lets a batch go on while a comparison is undecided, unless the user has fixed its repeats. */
export function withMaxTime(plan: BatchPlan, { against, baseline, isGated, maxTime }: Asked): BatchPlan {
  const { repeat, budget = [] } = plan.settings;
  const hasFirst = plan.variants.length > 1 && budget.some((text) => parseBudget(text).relativeToBaseline);
  const compares = against !== undefined || (isGated && (baseline !== undefined || hasFirst));
  if (compares && !repeat) return { ...plan, maxSeconds: parseSeconds(maxTime ?? DEFAULT_MAX_TIME)! };
  if (maxTime === undefined) return plan;
  throw new InputError(
    compares
      ? `--max-time cannot take effect: \`repeat\` fixes the batch at ${repeat} of each variant. Drop one of them.`
      : '--max-time cannot take effect: rounds are added only under --against, or under --gate with --baseline or a relative budget between variants.',
  );
}

/** A ramp may lead up to the level. */
function hasOneLevel(shape: LoadShape): boolean {
  if (shape.kind !== 'open') return shape.kind !== 'burst';
  const rates = [shape.startRate, ...shape.stages.map(({ target }) => target)].slice(shape.stages.length > 1 ? 1 : 0);
  return new Set(rates).size === 1;
}

/** Why two services of this variant cannot be loaded at once, as far as its settings tell. */
export function whyInTurn({ settings, load }: VariantPlan): string | undefined {
  const { inTurn, before, after, url, capacity, prometheus, jmeterServers, locustWorkers } = settings;
  const reasons: [applies: unknown, reason: string][] = [
    [inTurn, 'the scenario asks for that'],
    [before ?? after, 'a hook may reset what they share'],
    [url && !url.includes('${PORT}'), '`url` gives both the same port'],
    [capacity, 'a capacity search needs the whole machine'],
    [load.shape && !hasOneLevel(load.shape), 'the load is not steady'],
    [prometheus, 'Prometheus could not tell them apart'],
    [jmeterServers ?? locustWorkers, 'they would share the load generators'],
  ];
  return reasons.find(([applies]) => applies)?.[1];
}
