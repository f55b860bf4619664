import { changeIn } from '../../model/changes.js';
import { labelKey } from '../../model/labels.js';
import { groupBy } from '../../model/numbers.js';
import type { Comparison, LabelRow, Report, Variant } from '../../model/report.js';
import { formatRatio } from '../../text/format.js';
import { counted, duration, number, percent } from '../../text/words.js';
import { withShortNames } from './lists.js';
import { buildTable, faultColumn, figureColumn, shareColumn, variantColumn, type Column, type Table } from './table.js';

type VariantLabel = LabelRow & { variant: Variant };

const FEWEST_LABELS = 4;

const findWorst = (rows: VariantLabel[], figure: 'errorRate' | 'p95Ms') =>
  rows.reduce((most, row) => Math.max(most, row[figure] ?? 0), 0);

/**
 * Each label with its variants: that of the gravest finding, the most failing and the slowest, so that any table has
 * those; then the others with a finding, then by turns the failing and the slow.
 */
export function labelsByConcern({ variants, findings = [] }: Report): VariantLabel[][] {
  const labels = groupBy(
    variants.flatMap((variant) => variant.labels.map((label) => ({ ...label, variant }))),
    labelKey,
  );
  const worstBy = (figure: 'errorRate' | 'p95Ms') => {
    const worst = (rows: VariantLabel[]) => findWorst(rows, figure);
    return labels.filter((rows) => worst(rows) > 0).sort((a, b) => worst(b) - worst(a));
  };
  const [failing, slow] = [worstBy('errorRate'), worstBy('p95Ms')];
  const found = findings.flatMap(({ label }) => labels.filter(([first]) => first!.name === label));
  const byTurns = labels.flatMap((_, rank) => [failing[rank], slow[rank]]);
  const ordered = new Set([found[0], failing[0], slow[0], ...found, ...byTurns, ...labels]);
  return [...ordered].filter((rows) => rows !== undefined);
}

/** How many they are, and the worst that they hide. */
export function describeLabels(labels: VariantLabel[][]): string {
  const [p95Ms, errorRate] = [findWorst(labels.flat(), 'p95Ms'), findWorst(labels.flat(), 'errorRate')];
  const worst = [p95Ms > 0 && `p95 up to ${duration(p95Ms)}`, errorRate > 0 && `errors up to ${percent(errorRate)}`];
  const figures = worst.filter(Boolean).join(' and ');
  return counted(labels.length, 'label') + (figures && `, with ${figures}`);
}

/** With one label a variant, a table of labels would repeat the table of variants. */
export const hasSeveralLabels = ({ variants }: Report): boolean => variants.some(({ labels }) => labels.length > 1);

const tones = { worse: 'bad', better: 'good', unclear: undefined, contested: undefined } as const;

/** The ratio of each label's median, with its 95% interval. */
function changeColumn(title: string, comparisons: Comparison[]): Column<VariantLabel> {
  const byVariant = new Map(
    comparisons.map(({ variant, labels }) => [variant, new Map(labels.map((label) => [labelKey(label), label]))]),
  );
  return {
    title,
    cell(row) {
      const label = byVariant.get(row.variant.name)?.get(labelKey(row));
      if (label?.requests[0] === 0) return { text: 'new', tone: 'quiet' };
      const change = label && changeIn(label, 'p50');
      if (!change?.ratio) return null;
      const note = change.interval?.map(number).join(' to ');
      return { text: formatRatio(change.ratio), value: change.ratio, note, tone: tones[change.verdict] };
    },
  };
}

/** A row for each label and variant, across repeats. */
export function labelsTable(report: Report, mostRows: number, mostCharacters?: number): Table {
  const labels = labelsByConcern(report);
  const shown = labels.slice(0, Math.max(FEWEST_LABELS, Math.floor(mostRows / report.variants.length)));
  const table = buildTable(shown.flat(), [
    {
      title: 'Label',
      isText: true,
      cell: ({ name, kind }) => ({ text: name, note: kind === 'request' ? undefined : kind }),
    },
    ...(report.variants.length > 1 ? [variantColumn<VariantLabel>()] : []),
    figureColumn('Requests', '', (row) => row.requests),
    faultColumn('Errors', (row) => row.failed),
    shareColumn('Error rate', (row) => row.errorRate),
    ...(['mean', 'p50', 'p95', 'p99'] as const).map((name) =>
      figureColumn(name, 'ms', (row: VariantLabel) => row[`${name}Ms`]),
    ),
    changeColumn('p50 vs first', report.comparisons),
    changeColumn('p50 vs baseline', report.baselineComparisons ?? []),
  ]);
  const others = labels.slice(shown.length);
  const leftOut = others.length > 0 ? `Left out: ${describeLabels(others)}. --csv and --json have all.` : undefined;
  return { ...withShortNames(table, 0, mostCharacters), leftOut };
}
