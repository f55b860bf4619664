import type { Report, Variant } from '../../model/report.js';
import type { Run, Warning } from '../../model/run.js';
import { limits } from '../../model/limits.js';
import { cleanRunsOf, isClean, isFinished } from '../../model/metrics.js';
import { list, named } from '../../text/words.js';
import { reasonNotToPass } from './budgets.js';
import { gravestFirst, kindOf, warningsWith } from '../warnings/list.js';

const mostReasons = 3;

/** What limits the report, in a few words each, naming the variants where it is not true of all. */
function listReasons(variants: readonly Variant[], warnings: readonly Warning[]): string[] {
  const about = (text: string, applies: (variant: Variant) => boolean | undefined) => {
    const names = variants.filter(applies).map(({ name }) => named(name));
    if (names.length === 0) return [];
    return [names.length === variants.length ? text : `${text} (${list(names, 2)})`];
  };
  const listKinds = ({ runs }: Variant) => [...warnings, ...runs.flatMap((run) => run.warnings)].map(kindOf);
  // That a step which missed was not delivered in full is part of its miss.
  const kindsAtMiss = ({ capacity }: Variant) =>
    (capacity?.firstMiss?.warnings ?? []).filter(({ code }) => code !== 'load-not-delivered').map(kindOf);
  const isTiny = ({ summary }: Run) => summary.requests < limits.fewestRequests;
  return [
    ...about('not every run completed', (variant) => !isFinished(variant)),
    ...about('the load generator or its machine gave out before the server', (one) => one.capacity?.generatorLimited),
    ...gravestFirst.flatMap((kind) => about(kind.gist, (variant) => listKinds(variant).includes(kind))),
    ...gravestFirst.flatMap((kind) =>
      about(
        `${kind.gist} at the first rate missed`,
        (one) => kindsAtMiss(one).includes(kind) && !listKinds(one).includes(kind),
      ),
    ),
    ...about('too few requests for percentiles to mean much', (variant) => cleanRunsOf(variant).some(isTiny)),
  ];
}

/** Claims only what was checked. */
function allClear(runs: readonly Run[], isSearch: boolean): string {
  if (!runs.every((run) => run.generator))
    return "Nothing in the files casts doubt on the measurement; the load generator's CPU was not recorded.";
  const load = runs.every((run) => run.summary.planned !== null)
    ? `The planned load was delivered${isSearch ? ' up to the capacity' : ''}`
    : 'Every run completed';
  return `${load}, and the load generator had CPU to spare.`;
}

export function judgeValidity(variants: readonly Variant[], warnings: readonly Warning[]): Report['validity'] {
  const ran = variants.filter((variant) => variant.skipped === null);
  const runs = ran.flatMap((variant) => variant.runs);
  if (!runs.some(isClean)) return { level: 'unreliable', text: 'No run completed.' };
  if (runs.every((run) => run.summary.succeeded === 0)) {
    return { level: 'unreliable', text: 'No request succeeded, so there is no latency to judge.' };
  }
  const found = listReasons(ran, warnings);
  if (found.length === 0)
    return {
      level: 'ok',
      text: allClear(
        runs,
        ran.some(({ capacity }) => capacity),
      ),
    };

  // A variant that missed its budget on flattering figures would have missed it on the true ones.
  const isGrave =
    ran.some((variant) => !isFinished(variant) || (variant.budget !== 'missed' && reasonNotToPass(variant, []))) ||
    warningsWith('unreliable', runs).length > 0 ||
    warnings.some((warning) => kindOf(warning).effect !== 'caution');
  const more = found.length > mostReasons ? `; and ${found.length - mostReasons} more in the warnings` : '';
  const text = `${found.slice(0, mostReasons).join('; ')}${more}.`;
  return { level: isGrave ? 'unreliable' : 'caution', text: text[0]!.toUpperCase() + text.slice(1) };
}
