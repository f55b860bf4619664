// Builds recordings, runs and reports from a few words, for the tests in this folder.
import { parseBudget } from '../../dist/model/budget.js';
import { analyzeBatch } from '../../dist/analyze/batch/report.js';
import { withRecovery } from '../../dist/analyze/judge/recovery.js';
import { analyzeRun } from '../../dist/analyze/run.js';
import { failureKindOf } from '../../dist/read/collect/failure-kind.js';
import { seriesOf } from '../../dist/read/server/format.js';
import { figuresOf } from '../../dist/read/server/probe.js';
import { summarize } from '../../dist/render/common/summary.js';

export const epochMs = Date.UTC(2025, 0, 1);

/** Uniform numbers in (0, 1), the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  const next = () => (state = (state * 48271) % 2147483647) / 2147483647;
  for (let turn = 0; turn < 3; turn++) next();
  return next;
}

export function normal(random) {
  return Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
}

/** Samples are `{ at, ms, label?, kind?, error?, connect? }`, with `at` in milliseconds from `epochMs`. */
export function recordingOf(samples, { blockSize = 4096, Durations = Float64Array, ...overrides } = {}) {
  const labels = new Map();
  const causes = new Map([['', 0]]);
  const indexIn = (map, key) => map.get(key) ?? map.set(key, map.size).get(key);
  const blocks = [];
  for (let from = 0; from < samples.length; from += blockSize) {
    const rows = samples.slice(from, from + blockSize);
    // Columns are longer than the block, as a reader's last ones are.
    const column = (Type, valueOf) => new Type([...rows.map(valueOf), 7]);
    blocks.push({
      length: rows.length,
      startMs: column(Float64Array, (row) => epochMs + row.at),
      latencyMs: column(Durations, (row) => row.ms),
      connectMs: column(Durations, (row) => row.connect ?? 0),
      label: column(Uint16Array, (row) => indexIn(labels, `${row.kind ?? 'request'}|${row.label ?? 'home'}`)),
      cause: column(Uint16Array, (row) => indexIn(causes, row.error ?? '')),
    });
  }
  const labelOf = (key) => ({ name: key.split('|')[1], kind: key.split('|')[0], receivedBytes: null, sentBytes: null });
  return {
    engine: 'k6',
    blocks,
    labels: [...labels.keys()].map(labelOf),
    causes: [...causes.keys()],
    failureKinds: [...causes.keys()].map((cause) => failureKindOf(cause, cause === '' || undefined)),
    hasConnectTimes: true,
    timeResolutionMs: 1,
    users: new Map(),
    dropped: null,
    checks: [],
    customMetrics: [],
    loadModel: null,
    warnings: [],
    ...overrides,
  };
}

export function factsOf({ load, ...overrides } = {}) {
  return {
    engine: 'k6',
    status: 'complete',
    problem: null,
    repeat: 1,
    load: {
      model: 'open',
      description: 'steady',
      source: 'test',
      planned: null,
      ratePoints: [],
      burstSize: null,
      ...load,
    },
    interrupted: 0,
    sharesMachine: true,
    cpu: [],
    machine: { system: 'linux', cpu: 'test', cores: 2, memoryGb: 4 },
    versions: {},
    ...overrides,
  };
}

/** `perSecond` evenly spaced requests for `seconds`; `sampleAt(second, index)` gives each one's other fields. */
export function steady(perSecond, seconds, sampleAt) {
  return Array.from({ length: perSecond * seconds }, (_, index) => ({
    at: (index * 1000) / perSecond,
    ...sampleAt(Math.floor(index / perSecond), index),
  }));
}

/** One reading a second, from second 0 to `seconds`. */
export function everySecond(seconds, readingAt) {
  return Array.from({ length: seconds + 1 }, (_, second) => ({
    timeMs: epochMs + second * 1000,
    ...readingAt(second),
  }));
}

export function bySecond(values) {
  return new Map(values.map((value, second) => [epochMs / 1000 + second, value]));
}

/** Readings in the probe's form. They may also have `cpuPercent`, as dotnet-counters gives it. */
function serverOf(readings) {
  const server = figuresOf(readings);
  const percents = readings.flatMap(({ timeMs, cpuPercent: value }) => (value === undefined ? [] : { timeMs, value }));
  return { ...server, series: [...server.series, ...seriesOf({ role: 'cpu', kind: 'mean' }, percents)] };
}

export function runOf(
  samples,
  { budgets = [], facts, readings, server = readings && serverOf(readings), repeat = 1, calls, ...recording } = {},
) {
  const run = analyzeRun({
    recording: recordingOf(samples, recording),
    server: server ?? null,
    facts: facts ? factsOf(facts) : null,
    repeat,
    calls,
    isFollowed: (label) => budgets.some((budget) => budget.startsWith(`${label}:recovery`)),
  });
  return budgets.length > 0 ? withRecovery(run, budgets.map(parseBudget)) : run;
}

/** 100 requests in 2 s that each take `ms`, of which the first `failing` fail at once. */
export function flatRun(ms, { failing = 0, ...options } = {}) {
  return runOf(
    steady(50, 2, (_, index) => (index < failing ? { ms: 1, error: 'HTTP 503' } : { ms })),
    options,
  );
}

/** `variants` maps each name to its runs, or to the fields that differ from a plain variant. */
export function batchOf(variants, { budgets = [], ...overrides } = {}) {
  return {
    title: 'Test',
    question: null,
    command: null,
    loadlabVersion: '0.0.0',
    metric: null,
    sweptSetting: null,
    budgets: budgets.map(parseBudget),
    baseline: null,
    variants: Object.entries(variants).map(([name, given]) => ({
      name,
      group: name,
      settings: {},
      skipped: null,
      capacitySearch: false,
      ...(Array.isArray(given) ? { runs: given } : given),
    })),
    ...overrides,
  };
}

export const reportOf = (variants, options) => analyzeBatch(batchOf(variants, options));

export const codesOf = ({ warnings }) => warnings.map((warning) => warning.code);

/** The answer with its Why, Where and Try, a line each. */
export function readFirstScreen(report) {
  const { answer, lines } = summarize(report);
  return [answer, ...lines.map(({ title, text }) => `${title}: ${text}`)].join('\n');
}
