import { groupBy } from '../../model/numbers.js';
import { knownMetricOf, knownMetrics, patternOf } from '../../model/prometheus-names.js';
import {
  GAP_INTERVALS,
  intervalOf,
  type Line,
  type PrometheusRecord,
  type QueriedSeries,
} from '../../model/prometheus.js';
import type { PrometheusPlan, Query } from '../../scenario/plan/prometheus.js';
import { type Address, type Period, PrometheusError, rangeOf, samplesOf, unanswered } from './api.js';
import { isPlain, selectorFor, selectorsIn } from './promql.js';

/** Long enough to show the rhythm of scrapes a minute apart. */
const RECENT_MS = 150_000;
/** Prometheus's usual setting, for where too few scrapes show another. */
const USUAL_INTERVAL_MS = 15_000;

export const serviceSelector = (matchers: string[]): string =>
  selectorFor(patternOf(knownMetrics.flatMap(({ names }) => names)), matchers);

export const recently = (toMs: number): Period => ({ fromMs: toMs - RECENT_MS, toMs });

export interface Rhythm {
  intervalMs: number;
  /** The latest scrape of each line. */
  lastMs: number[];
}

/** When the metrics that these selectors name are scraped. Of several intervals, the longest counts. */
export async function rhythmOf(address: Address, selectors: string[], atMs: number): Promise<Rhythm> {
  const found: Line[][] = [];
  for (const selector of new Set(selectors)) {
    // The query itself will say what is wrong with it.
    found.push((await samplesOf(address, selector, recently(atMs)).catch(unanswered)) ?? []);
  }
  return {
    intervalMs: Math.round(Math.max(0, ...found.map((lines) => intervalOf(lines) ?? 0))) || USUAL_INTERVAL_MS,
    lastMs: found.flat().map(({ points }) => points.at(-1)![0]),
  };
}

const targetOf = ({ labels }: Line): string => JSON.stringify([labels.job, labels.instance]);

/**
 * Where samples are pushed, nothing marks a missed one, and Prometheus repeats the last for five minutes.
 * `newest` gives, at each step, the time of the newest sample that the query saw.
 */
function withoutRepeats(lines: Line[], newest: Line[], stepMs: number): Line[] {
  const isOld = ([timeMs, seconds]: [number, number]) => timeMs - seconds * 1000 > GAP_INTERVALS * stepMs;
  const steps = groupBy(
    newest.flatMap(({ points }) => points),
    ([timeMs]) => timeMs,
  );
  const missed = new Set(steps.filter((step) => step.every(isOld)).map(([first]) => first![0]));
  return lines.map(({ labels, points }) => ({
    labels,
    points: points.filter(([timeMs, value], index) => !missed.has(timeMs) || value !== points[index - 1]?.[1]),
  }));
}

/** A query's answer with one step for each scrape, from the scrape before the run to the one after. */
async function fetchSeries(address: Address, given: Query, run: Period): Promise<QueriedSeries> {
  const selectors = selectorsIn(given.query);
  const texts = selectors.map(({ text }) => text);
  const { intervalMs: stepMs, lastMs } = await rhythmOf(address, texts, run.toMs);
  const scrapeMs = lastMs.reduce((a, b) => Math.max(a, b), 0) || run.toMs;
  const fromMs = scrapeMs - Math.ceil((scrapeMs - run.fromMs) / stepMs) * stepMs;
  const steps = { fromMs, toMs: run.toMs };
  const atSteps = (query: string) => rangeOf(address, query, steps, stepMs, Math.round(stepMs / 10));
  const answer = await atSteps(given.query);
  const newest: Line[] = [];
  for (const text of selectors.every(({ looksBack }) => looksBack) ? new Set(texts) : []) {
    newest.push(...((await atSteps(`max(timestamp(${text}))`).catch(unanswered)) ?? []));
  }
  const lines = withoutRepeats(answer, newest, stepMs);

  const samples = new Map<string, Line>();
  for (const { name, matchers } of selectors.filter(({ name }) => !given.role && knownMetricOf(name))) {
    const period = { fromMs: fromMs - stepMs, toMs: run.toMs + stepMs };
    const found = await samplesOf(address, selectorFor(name, matchers), period);
    // A loose selector also finds the companions of other services.
    const targets = new Set(found.filter(({ labels }) => labels.__name__ === name).map(targetOf));
    for (const line of found) if (targets.has(targetOf(line))) samples.set(JSON.stringify(line.labels), line);
  }
  return { ...given, stepMs, lines, samples: [...samples.values()], isPlain: isPlain(given.query) };
}

/** Adds to `record` what Prometheus has for a period on its own clock. One query's failure spares the others. */
export async function fetchInto(record: PrometheusRecord, plan: PrometheusPlan, run: Period): Promise<void> {
  async function noting<Value>(subject: string, work: (address: Address) => Promise<Value>): Promise<Value | null> {
    const note = (message: string): void => {
      const problem = `For ${subject}, Prometheus ${message}`;
      if (!record.problems.includes(problem)) record.problems.push(problem);
    };
    return work({ ...plan, onWarning: note }).catch((error: unknown) => {
      if (!(error instanceof PrometheusError)) throw error;
      note(error.message);
      return null;
    });
  }
  if (plan.matchers) {
    const selector = serviceSelector(plan.matchers);
    const { intervalMs } = await rhythmOf(plan, [selector], run.toMs);
    const period = { fromMs: run.fromMs - 2 * intervalMs, toMs: run.toMs + intervalMs };
    record.service = await noting("the service's metrics", (address) => samplesOf(address, selector, period));
  }
  for (const query of plan.queries) {
    const series = await noting(`"${query.name}"`, (address) => fetchSeries(address, query, run));
    if (series) record.series.push(series);
  }
}
