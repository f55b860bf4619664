// Runs of a shop whose labels wait for queries, calls and a pool.
import { analyzeRun } from '../../dist/analyze/run.js';
import { figuresOf } from '../../dist/read/server/probe.js';
import { epochMs, everySecond, factsOf, recordingOf, reportOf, steady } from './builders.js';

const site = (line) => ({ function: `at${line}`, file: 'shop.py', line });
export const call = (label, kind, statement, line, medianMs, repeats = 1) => ({
  ...{ label, kind, statement, medianMs, repeats, perRequest: repeats, msPerRequest: medianMs * repeats },
  ...{ failedPerRequest: 0, ...site(line) },
});
export const holder = (label, line, meanHeldMs, more) => ({
  ...{ label, taken: 160, heldShare: 0.9, meanHeldMs, busyShare: 0.9, leaked: 0, ...site(line), ...more },
});
export const EVENTS = 'SELECT * FROM event WHERE order_id = ?';
export const HEALTHY = {
  orders: call('Orders', 'query', 'SELECT * FROM orders', 10, 1),
  events: call('Events', 'query', EVENTS, 20, 1),
  price: call('Price', 'http', 'GET rates/:id', 30, 4),
  report: call('Report', 'query', 'SELECT pg_sleep(?)', 41, 31),
};
export const LABELS = ['Orders', 'Events', 'Price', 'Report'];
export const waits = (ms) =>
  Object.fromEntries(LABELS.map((label, at) => [label, call(label, 'pool', 'Pool', 50 + at, ms)]));

/** A variant in which each request takes its calls and 2 ms more. The first of each label waits for nothing. */
export function shop(
  changes = {},
  { pool, unhooked = [], threads = [], reading, cpu = [], measuredMs, exceptions } = {},
) {
  const calls = Object.values({ ...HEALTHY, ...changes });
  const timeIn = (label, kinds) =>
    calls.reduce((ms, each) => ms + (each.label === label && kinds.includes(each.kind) ? each.msPerRequest : 0), 2);
  const meanMs = (label) => timeIn(label, ['query', 'http', 'pool']);
  const samples = steady(80, 10, (_, index) => {
    const label = LABELS[index % 4];
    return { label, ms: measuredMs?.(label, index) ?? (index < 4 ? timeIn(label, ['query', 'http']) : meanMs(label)) };
  });
  const extraRun = {
    ...{ seconds: 8, liveHeap: [], unhooked, problems: [] },
    labels: LABELS.map((label) => ({ label, requests: 160, unfinished: 0, meanMs: meanMs(label) })),
    pools: pool ? [{ name: 'Pool', size: 2, fullShare: 0.9, holders: [pool] }] : [],
  };
  const readings = everySecond(11, (at) => ({
    ...{ runtime: 'python', processors: 2, cpuSeconds: at / 10, loopDelayMs: 1, ...reading?.(at) },
  }));
  const threadMs = new Map(threads.map(([stack, count]) => [{ route: null, ...stack }, count * 10_000]));
  const run = analyzeRun({
    recording: recordingOf(samples),
    server: figuresOf(readings),
    stacks: { windows: [{ fromMs: epochMs, toMs: epochMs + 10_000, threadMs }] },
    calls: { calls, extraRun },
    facts: factsOf({ cpu }),
    repeat: 1,
    exceptions,
  });
  return { runs: [run], calls, extraRun };
}

export const library = (name) => ({ function: name, file: null, line: null, own: false });
export const stackAt = (activity, line, name) => ({ activity, frames: [{ ...site(line), own: true }, library(name)] });
export const blameIn = ({ runs: [{ diagnoses, culprits }] }) => [
  diagnoses[0].cause,
  ...culprits.map(({ line }) => line),
];
export const compare = (before, after, options) => reportOf({ before, after }, options);
export const grownIn = ({ findings }) => findings.filter(({ kind }) => kind === 'function-grew');
export const slowPrice = { price: call('Price', 'http', 'GET rates/:id', 30, 150) };
export const slowEvents = (ms) => ({ events: call('Events', 'query', EVENTS, 20, ms) });
export const loop = { each: call('Orders', 'query', 'SELECT * FROM customer WHERE id = ?', 12, 0.5, 30) };
export const fullMachine = everySecond(11, () => ({ generatorCores: 0.1, machineCores: 2 }));
