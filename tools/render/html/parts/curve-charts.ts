import { countedInstead } from '../../../model/journeys.js';
import type { CapacityStep, Overview, Report, Variant } from '../../../model/report.js';
import { number } from '../../../text/words.js';
import { styleVariant } from '../../common/looks.js';
import type { Limit, Line, Plot, XAxis } from '../../common/plot.js';
import { groupedBy } from '../../common/runs.js';

/** The tightest fixed budget on a metric of the whole run. */
export function limitOn({ budgets }: Report, metric: string): Limit | undefined {
  const [budget] = budgets
    .filter((each) => each.metric === metric && each.label === null && !each.relativeToBaseline)
    .sort((a, b) => (a.operator.startsWith('<') ? a.limit - b.limit : b.limit - a.limit));
  return budget && { value: budget.limit, label: `Budget ${budget.text}` };
}

const toPercent = (share: number | null) => (share === null ? null : share * 100);

function sweepCaveat({ overview, runs, capacity }: Variant): string | undefined {
  if (runs.some(({ status }) => status !== 'complete')) return 'a run did not complete';
  if (capacity?.atLeast) return "the search ended before the server's limit";
  return overview?.failed ? 'some requests failed' : undefined;
}

/** `hollow` says what a point with a caveat means. */
function curvePlot(title: string, unit: string, x: XAxis, hollow: string, curves: Line[]): Plot {
  const xText = (at: number) => x.ticks?.find(({ value }) => value === at)?.label ?? number(at);
  const lines = curves.map(({ points, ...curve }) => ({
    ...curve,
    variants: [...new Set(points.map(({ variant }) => variant!))],
    points: points.map((point) => ({ ...point, title: `${x.title}: ${xText(point.x)}` })).sort((a, b) => a.x - b.x),
  }));
  const hasHollow = lines.some(({ points }) => points.some(({ caveat }) => caveat));
  const xTitle = hasHollow ? `${x.title}  (○ ${hollow})` : x.title;
  return { title, unit, x: { ...x, title: xTitle }, lines, hasMarkers: true };
}

function sweepCharts(report: Report, setting: string): Plot[] {
  const values = [...new Set(report.variants.flatMap(({ settings }) => settings[setting] ?? []))];
  const numeric = values.every((value) => typeof value === 'number');
  const toX = (value: (typeof values)[number]) => (numeric ? Number(value) : values.indexOf(value));
  const ticks = values.map((value) => ({ value: toX(value), label: String(value) })).sort((a, b) => a.value - b.value);
  const x = { title: setting, ticks, max: (ticks.at(-1)?.value ?? 0) * 1.04 || undefined };
  const chart = (title: string, unit: string, readY: (overview: Overview) => number | null) => {
    const curves = groupedBy(report.variants, ({ group }) => group).map(([label, variants]) => ({
      label,
      ...styleVariant(report, variants.at(-1)!),
      points: variants.flatMap((variant) => {
        const { overview, settings } = variant;
        const value = settings[setting];
        if (value === undefined) return [];
        const caveat = sweepCaveat(variant);
        return { x: toX(value), y: overview && readY(overview), variant: report.variants.indexOf(variant), caveat };
      }),
    }));
    return curvePlot(`${title} by ${setting}`, unit, x, 'had failures, or is unfinished', curves);
  };
  const { name, unit } = report.primaryMetric;
  return [
    { ...chart(name, unit, (overview) => overview.primary), limit: limitOn(report, name) },
    chart('Throughput', 'req/s', (overview) => overview.activeSuccessPerSecond),
    chart('Success rate', '%', (overview) => toPercent(overview.successRate)),
    chart('Peak threads', '', (overview) => overview.peakThreads),
  ];
}

const caveats = {
  met: undefined,
  missed: 'missed the budget',
  'generator-limited': 'the load generator gave out',
  failed: 'the run failed',
};

function capacityCharts(report: Report): Plot[] {
  const chart = (title: string, unit: string, readY: (step: CapacityStep) => number | null) => {
    const curves = report.variants.flatMap(({ name, capacity }, variant) =>
      groupedBy(capacity?.steps ?? [], ({ repeat }) => String(repeat)).map(([, steps]) => ({
        label: name,
        ...styleVariant(report, report.variants[variant]!),
        points: steps.map((step) => ({
          x: step.ratePerSecond,
          y: readY(step),
          variant,
          caveat: caveats[step.outcome],
        })),
      })),
    );
    return curvePlot(
      `${title} by offered rate`,
      unit,
      { title: `Offered ${countedInstead(report.variants) ?? 'requests'} a second` },
      'not met',
      curves,
    );
  };
  return [
    { ...chart('p95', 'ms', (step) => step.p95Ms), limit: limitOn(report, 'p95') },
    chart('Errors', '%', (step) => toPercent(step.errorRate)),
    chart('Throughput', 'req/s', (step) => step.activeSuccessPerSecond),
    chart('CPU a request', 'ms/req', (step) => step.cpuMsPerRequest),
  ];
}

/** The charts of a sweep and of a capacity search. The first one answers the question. */
export function curveCharts(report: Report): Plot[] {
  const charts = [...(report.sweep ? sweepCharts(report, report.sweep.setting) : []), ...capacityCharts(report)];
  return charts.filter(({ lines }) => lines.some(({ points }) => points.some(({ y }) => y !== null)));
}
