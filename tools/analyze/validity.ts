import type { Report, Variant } from '../model/report.js';
import type { Run, Warning } from '../model/run.js';
import { shortfallOf } from './delivery.js';
import { lighterLoadInWords } from './fairness.js';
import { isClean } from './metrics.js';
import { isFinished } from './variant.js';
import { list, named } from './words.js';

/** What makes runs comparable, each as text; null where a run does not say. */
const aspects: Record<string, (run: Run) => string | null> = {
  engine: (run) => run.engine,
  machine: ({ machine }) => machine && `${machine.cores} × ${machine.cpu}, ${machine.system}`,
  load: (run) => run.load?.description ?? null,
};

function differences(variants: readonly Variant[]): Map<string, string> {
  const runs = variants.flatMap((variant) => variant.runs.filter(isClean));
  // A search chooses each variant's load.
  const isSearch = variants.some((variant) => variant.capacity);
  const found = new Map<string, string>();
  for (const [aspect, textOf] of Object.entries(aspects)) {
    const texts = [...new Set(runs.map(textOf))].filter((text) => text !== null);
    if (texts.length > 1 && !(aspect === 'load' && isSearch)) found.set(aspect, list(texts.map((text) => `"${text}"`)));
  }
  return found;
}

/** Bare files do not say what load was planned, so what was sent has to speak. */
function unequalLoad(field: readonly Variant[]): Warning[] {
  const bare = field.filter((variant) => variant.runs.some((run) => run.load === null));
  for (const variant of field) {
    for (const other of bare.includes(variant) ? field : bare) {
      const lighter = lighterLoadInWords(variant, other);
      if (!lighter) continue;
      const message =
        `Next to ${named(other.name)}, ${named(variant.name)} ${lighter}. Either the tests differ, or users who wait for each ` +
        'response sent less to the slower server. Compare runs of one test, at a fixed arrival rate if you can.';
      return [{ code: 'unequal-load', message }];
    }
  }
  return [];
}

export function batchWarnings(fields: readonly Variant[][], baseline: Report | null): Warning[] {
  const within = new Map(fields.flatMap((field) => [...differences(field)]));
  const againstBaseline = new Map(
    fields.flat().flatMap((variant) => {
      const earlier = baseline?.variants.find(({ name }) => name === variant.name);
      return earlier ? [...differences([earlier, variant])].filter(([aspect]) => !within.has(aspect)) : [];
    }),
  );
  const advice = 'That alone can explain a difference: repeat them under the same conditions.';
  return [
    ...[...within].map(([aspect, texts]) => ({
      code: `different-${aspect}`,
      message: `The compared runs differ in ${aspect}: ${texts}. ${advice}`,
    })),
    ...[...againstBaseline].map(([aspect, texts]) => ({
      code: 'baseline-differs',
      message: `The baseline and this run differ in ${aspect}: ${texts}. ${advice}`,
    })),
    ...fields.flatMap(unequalLoad),
  ];
}

/** What each warning means for the verdict, the gravest first. */
const concerns = new Map([
  ['batch-incomplete', 'the batch ended before all its runs'],
  ['different-load', 'the runs had different loads'],
  ['different-engine', 'the runs used different engines'],
  ['different-machine', 'the runs were made on different machines'],
  ['baseline-differs', 'the baseline was measured under other conditions'],
  ['unequal-load', 'the variants were sent different amounts of load'],
  ['generator-saturated', 'the load generator ran out of CPU'],
  ['busy-machine', 'other programs filled the CPU'],
  ['load-not-delivered', 'part of the planned load was not delivered'],
  ['shared-cores', 'the load generator shared its cores with a busy server'],
  ['burst-spread', 'bursts did not arrive at once'],
  ['closed-model', 'a slow server lowered its own load'],
  ['zero-ms-failures', 'failures were recorded as 0 ms'],
  ['idle-gaps', "idle gaps dilute the engine's throughput"],
]);
const mostConcerns = 3;
const graveShortfall = 0.05;

/** A variant that missed its budget under a lighter load would have missed it under the whole one. */
function isFlattered({ runs, budget }: Variant): boolean {
  return budget !== 'missed' && runs.some((run) => isClean(run) && shortfallOf(run.summary).share > graveShortfall);
}

/** Below 20 requests, p95 is little more than the slowest one. */
const isTiny = (run: Run) => isClean(run) && run.summary.requests < 20;

export function validityOf(variants: readonly Variant[], warnings: readonly Warning[]): Report['validity'] {
  const ran = variants.filter((variant) => variant.skipped === null);
  const runs = ran.flatMap((variant) => variant.runs);
  if (!runs.some(isClean)) return { level: 'unreliable', text: 'No run completed.' };

  const about = (text: string, those: readonly Variant[]) => {
    if (those.length === 0) return [];
    return [
      those.length === ran.length
        ? text
        : `${text} (${list(
            those.map(({ name }) => named(name)),
            2,
          )})`,
    ];
  };
  const has = (run: Run, code: string) => run.warnings.some((warning) => warning.code === code);
  const unfinished = ran.filter((variant) => !isFinished(variant));
  const found = [
    ...about('not every run completed', unfinished),
    ...about(
      'the load generator gave out before the server',
      ran.filter(({ capacity }) => capacity?.generatorLimited),
    ),
    ...[...concerns].flatMap(([code, text]) =>
      warnings.some((warning) => warning.code === code)
        ? [text]
        : about(
            text,
            ran.filter((variant) => variant.runs.some((run) => has(run, code))),
          ),
    ),
    ...about(
      'too few requests for percentiles to mean much',
      ran.filter((variant) => variant.runs.some(isTiny)),
    ),
    ...about(
      'the input came with warnings',
      ran.filter((variant) => variant.runs.some((run) => run.warnings.some(({ code }) => !concerns.has(code)))),
    ),
  ];
  if (found.length === 0) {
    const isWatched = runs.every((run) => run.generator && run.summary.planned !== null);
    const text = isWatched
      ? 'The planned load was delivered, and the load generator had CPU to spare.'
      : runs.every((run) => run.generator)
        ? 'Every run completed, and the load generator had CPU to spare.'
        : "No problem shows in the results; the load generator's CPU was not recorded.";
    return { level: 'ok', text };
  }
  const isGrave =
    unfinished.length > 0 ||
    ran.some(isFlattered) ||
    warnings.some(({ code }) => code.startsWith('different-') || code === 'batch-incomplete');
  const more = found.length > mostConcerns ? `; and ${found.length - mostConcerns} more in the warnings` : '';
  const text = `${found.slice(0, mostConcerns).join('; ')}${more}.`;
  return { level: isGrave ? 'unreliable' : 'caution', text: text[0]!.toUpperCase() + text.slice(1) };
}
