// The one pass that masks what looks like a secret. Runs are measured in the clear, and all that a report says of them is
// made from what this gives. It cannot wait for the finished report: a baseline knows a label only by its masked name.
import { redactBudget } from '../../model/budget.js';
import { namedIn } from '../../model/labels.js';
import type { Report, Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { lookAlikes, redactNames, withoutTag } from '../../text/masked-names.js';
import { masker } from '../../text/masks.js';
import { redact, redactValues } from '../../text/redact.js';

type Named = Pick<Variant, 'name' | 'group' | 'runs' | 'settings'>;

/** The keys under which text from outside stands. Any other text is loadlab's own, and quotes only names. */
const OUTSIDE_TEXT = new Set(
  'title question command skipped subject problem description source message body leftOutBy unmatched firstSteps steps'.split(
    ' ',
  ),
);

function mapTexts<Value>(value: Value, change: (text: string, key: string) => string, key = ''): Value {
  if (typeof value === 'string') return change(value, key) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if (!Array.isArray(value))
    return Object.fromEntries(Object.entries(value).map(([own, each]) => [own, mapTexts(each, change, own)])) as Value;
  // A timeline is long, and holds no text.
  return typeof value[0] === 'number' ? value : (value.map((each: unknown) => mapTexts(each, change, key)) as Value);
}

const labelNames = (run: Run): string[] => namedIn(run).map(({ name }) => name);
const runsOf = (variants: readonly Pick<Variant, 'runs'>[]): Run[] => variants.flatMap(({ runs }) => runs);

function maskRun(run: Run, alike: ReadonlySet<string>): Run {
  const errors = [run, ...run.labels].flatMap(({ errors = [] }) => errors.map(({ cause }) => cause));
  const others = [errors, run.checks.map(({ name }) => name), run.timeline.custom.map(({ name }) => name)];
  const shown = new Map([
    ...others.flatMap((names) => [...redactNames(names)]),
    ...redactNames(labelNames(run), alike),
  ]);
  const inText = masker([...shown].map(([text, as]) => ({ text, shown: as })));
  const masked = mapTexts(
    run,
    (text, key) => shown.get(text) ?? (OUTSIDE_TEXT.has(key) ? redact(inText(text)) : inText(text)),
  );
  return { ...masked, versions: redactValues(run.versions) };
}

/**
 * A masked name gets a tag only where it has a look-alike in a run, or had one in the baseline. So a lone secret leaves
 * no trace, and a token that changes between runs splits no label.
 */
export function masked<Batch extends { variants: Named[]; budgets: Report['budgets']; baseline: Report | null }>(
  batch: Batch,
): Batch {
  const { variants, budgets, baseline, ...rest } = batch;
  const earlier = baseline?.variants ?? [];
  const alike = lookAlikes(runsOf(variants).map(labelNames), runsOf(earlier).flatMap(labelNames));
  const [names, groups] = (['name', 'group'] as const).map((key) => {
    const own = variants.map((variant) => variant[key]);
    return redactNames(
      own,
      lookAlikes(
        [own],
        earlier.map((variant) => variant[key]),
      ),
    );
  });
  const outside = <Value>(value: Value) =>
    mapTexts(value, (text, key) => (OUTSIDE_TEXT.has(key) ? redact(text) : text));
  const labels = new Set(runsOf(variants).flatMap(labelNames));
  return {
    ...outside(rest),
    baseline,
    variants: variants.map(({ runs, ...variant }) => ({
      ...outside(variant),
      name: names!.get(variant.name) ?? variant.name,
      group: groups!.get(variant.group) ?? variant.group,
      settings: redactValues(variant.settings),
      runs: runs.map((run) => maskRun(run, alike)),
    })),
    budgets: budgets.map((given) => {
      const budget = redactBudget(given);
      const untagged = withoutTag(budget.label ?? '');
      // A budget on a label that no run has keeps its tag, so that it cannot pass on a look-alike. A stored report has only masked names.
      const isLone =
        budget.label && !alike.has(untagged) && [given.label!, budget.label, untagged].some((name) => labels.has(name));
      return isLone ? { ...budget, label: untagged, text: untagged + budget.text.slice(budget.label!.length) } : budget;
    }),
  } as unknown as Batch;
}
