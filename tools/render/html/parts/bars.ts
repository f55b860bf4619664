// The answers that do not lie along time: each variant's capacity, or what changed in each label.
import { changeIn } from '../../../model/changes.js';
import type { Finding } from '../../../model/findings.js';
import type { Capacity, Report } from '../../../model/report.js';
import { duration, number, percent, rate } from '../../../text/words.js';
import type { Bar, Bars } from '../../common/page-data.js';
import { isSearch } from '../../common/runs.js';
import { capacityText } from '../../tables/variants.js';
import type { Focus } from '../../common/focus.js';

const MOST_ROWS = 4;

/** Of those that the variant has a finding of, the first is drawn: more work explains a slower label. */
const labelFigures: { kind: Finding['kind']; metric: string; title: string; inWords: (value: number) => string }[] = [
  { kind: 'more-queries', metric: 'queries', title: 'Queries a request', inWords: number },
  { kind: 'larger-reply', metric: 'bytes', title: 'Size of a reply', inWords: (bytes) => `${number(bytes / 1000)} kB` },
  { kind: 'label-failing', metric: 'error-rate', title: 'Errors', inWords: percent },
  { kind: 'label-slower', metric: 'p50', title: 'Latency', inWords: duration },
];

function fitRows(title: string, rows: Bars['rows'], note?: string): Bars[] {
  return rows.length > 0
    ? [{ title, note, rows: rows.slice(0, MOST_ROWS), leftOut: Math.max(0, rows.length - MOST_ROWS) }]
    : [];
}

function labelBars(report: Report, { variant, rival, comparison }: Focus): Bars[] {
  const findings = report.findings?.filter((each) => each.variant === variant.name && each.change) ?? [];
  const figure = labelFigures.find(({ kind }) => findings.some((each) => each.kind === kind));
  if (!figure || !comparison || comparison.labels.length < 2) return [];
  const isLatency = figure.kind === 'label-slower';
  const metric = isLatency ? findings.find(({ kind }) => kind === figure.kind)!.change!.metric : figure.metric;
  const sides = [rival ? report.variants.indexOf(rival) : null, report.variants.indexOf(variant)];
  const rows = comparison.labels.flatMap((label) => {
    const change = changeIn(label, metric);
    if (change?.from == null || change.to === null) return [];
    const bars = [change.from, change.to].map((value, side) => ({
      variant: sides[side] ?? null,
      value,
      text: figure.inWords(value),
    }));
    const isBad = findings.some(({ kind, label: name }) => kind === figure.kind && name === label.name);
    return { name: label.name, isBad, bars };
  });
  rows.sort((a, b) => Number(b.isBad) - Number(a.isBad) || b.bars[1]!.value - a.bars[1]!.value);
  // The chart of errors has said it.
  if (metric === 'error-rate' && rows.every(({ isBad }) => isBad)) return [];
  return fitRows(`${figure.title}${isLatency ? `, ${metric}` : ''}, by label`, rows);
}

function capacityBars({ variants }: Report, focus: Focus): Bars[] {
  const leading = variants.length > MOST_ROWS ? [focus.variant, focus.rival ?? []].flat() : [];
  const ordered = [...new Set([...leading, ...variants])];
  const toRows = (read: (capacity: Capacity) => Omit<Bar, 'variant'> | undefined) =>
    ordered.flatMap((variant) => {
      const bar = variant.capacity && read(variant.capacity);
      return bar ? { name: variant.name, bars: [{ ...bar, variant: variants.indexOf(variant) }] } : [];
    });
  const capacities = toRows((capacity) => {
    const low = capacity.lowPerSecond ?? 0;
    const high = capacity.atLeast ? low : (capacity.highPerSecond ?? low);
    return { value: high, paleFrom: low, text: capacityText(capacity) };
  });
  const oneRate = variants.find(({ capacity }) => capacity?.atOneRate)?.capacity?.atOneRate?.ratePerSecond;
  const costs = toRows(({ atOneRate, cpuMsPerRequest }) => {
    const value = oneRate ? atOneRate?.cpuMsPerRequest : cpuMsPerRequest;
    if (value == null) return undefined;
    return { value, paleFrom: value - (atOneRate?.proxyCpuMsPerRequest ?? 0), text: duration(value) };
  });
  const hasProxy = variants.some(({ capacity }) => capacity?.atOneRate?.proxyCpuMsPerRequest);
  return [
    ...fitRows('Capacity', capacities, 'a second'),
    ...fitRows(
      `CPU a request${oneRate ? ` at ${rate(oneRate)}` : ''}`,
      costs,
      hasProxy ? 'pale: the proxy' : undefined,
    ),
  ];
}

export function buildBars(report: Report, focus: Focus): Bars[] {
  return isSearch(report) ? capacityBars(report, focus) : labelBars(report, focus);
}
