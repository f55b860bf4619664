// The one pass that masks what looks like a secret. Runs are measured in the clear, and all that a report says of them is
// made from what this gives. It cannot wait for the finished report: a baseline knows a label only by its masked name.
import { redactBudget } from '../../model/budget.js';
import { namedIn } from '../../model/labels.js';
import type { Report, Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { lookAlikes, redactNames, withoutTag } from '../../text/masked-names.js';
import { masker } from '../../text/masks.js';
import { redact, redactLabel, redactValues } from '../../text/redact.js';

type Named = Pick<Variant, 'name' | 'group' | 'runs' | 'settings' | 'calls' | 'extraRun'>;

/** The keys under which text from outside stands, or may be quoted. Any other text is loadlab's own, and quotes only names. */
const OF_MACHINES = new Set('command problem body'.split(' '));
const OF_PEOPLE = new Set(
  'title question skipped subject versus description source message leftOutBy unmatched firstSteps steps'.split(' '),
);

const maskText = (text: string, key: string): string =>
  OF_MACHINES.has(key) ? redact(text) : OF_PEOPLE.has(key) ? redactLabel(text) : text;

function mapTexts<Value>(value: Value, change: (text: string, key: string) => string, key = ''): Value {
  if (typeof value === 'string') return change(value, key) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if (!Array.isArray(value))
    return Object.fromEntries(Object.entries(value).map(([own, each]) => [own, mapTexts(each, change, own)])) as Value;
  // A timeline is long, and holds no text.
  return typeof value[0] === 'number' ? value : (value.map((each: unknown) => mapTexts(each, change, key)) as Value);
}

/** A query has no literals, and "password = ?" is no secret. The path of an outgoing call may hold one. */
const maskStatement = (text: string): string => (/^[A-Z]+ \S*\/\S*$/.test(text) ? redactLabel(text) : text);

const labelNames = (run: Run): string[] => namedIn(run).map(({ name }) => name);
const listRuns = (variants: readonly Pick<Variant, 'runs'>[]): Run[] => variants.flatMap(({ runs }) => runs);

function maskRun(run: Run, labels: Map<string, string>): Run {
  const errors = [run, ...run.labels].flatMap(({ errors = [] }) => errors.map(({ cause }) => cause));
  const names = [run.checks, run.timeline.custom].map((list) => list.map(({ name }) => name));
  const shown = new Map([
    ...redactNames(errors, redact),
    ...names.flatMap((list) => [...redactNames(list)]),
    ...labelNames(run).flatMap((name) => (labels.has(name) ? [[name, labels.get(name)!] as const] : [])),
  ]);
  const inText = masker([...shown].map(([text, as]) => ({ text, shown: as })));
  const masked = mapTexts(run, (text, key) => shown.get(text) ?? maskText(inText(text), key));
  return { ...masked, versions: redactValues(run.versions) };
}

/** The extra run knows a label by the name that the measured runs give it. */
function maskCalls({ calls, extraRun }: Named, shown: Map<string, string>) {
  if (!calls || !extraRun) return {};
  return mapTexts({ calls, extraRun }, (text, key) =>
    key === 'label'
      ? (shown.get(text) ?? text)
      : key === 'statement'
        ? maskStatement(text)
        : key === 'problems'
          ? redact(text)
          : text,
  );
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
  const alike = lookAlikes(listRuns(variants).map(labelNames), listRuns(earlier).flatMap(labelNames));
  const [names, groups] = (['name', 'group'] as const).map((key) => {
    const own = variants.map((variant) => variant[key]);
    return redactNames(
      own,
      redactLabel,
      lookAlikes(
        [own],
        earlier.map((variant) => variant[key]),
      ),
    );
  });
  const labels = new Set(listRuns(variants).flatMap(labelNames));
  const shown = redactNames([...labels], redactLabel, alike);
  return {
    ...mapTexts(rest, maskText),
    baseline,
    variants: variants.map(({ runs, ...variant }) => ({
      ...mapTexts(variant, maskText),
      ...maskCalls({ runs, ...variant }, shown),
      name: names!.get(variant.name) ?? variant.name,
      group: groups!.get(variant.group) ?? variant.group,
      settings: redactValues(variant.settings),
      runs: runs.map((run) => maskRun(run, shown)),
    })),
    budgets: budgets.map((given) => {
      const budget = redactBudget(given, shown.get(given.label ?? ''));
      const untagged = withoutTag(budget.label ?? '');
      // A budget on a label that no run has keeps its tag, so that it cannot pass on a look-alike. A stored report has only masked names.
      const isLone =
        budget.label && !alike.has(untagged) && [given.label!, budget.label, untagged].some((name) => labels.has(name));
      return isLone ? { ...budget, label: untagged, text: untagged + budget.text.slice(budget.label!.length) } : budget;
    }),
  } as unknown as Batch;
}
