// Variants of a shop whose extra run is given in a few words.
import { everySecond, runOf, steady } from './builders.js';

export const MB = 2 ** 20;
export const CUSTOMER = 'SELECT customer.id, customer.name, customer.email FROM customer WHERE customer.id = ?';

export function query(label, statement, perRequest, fields = {}) {
  const site = { function: 'list_orders', file: 'shop/orders.py', line: 45 };
  const times = { msPerRequest: perRequest / 5, medianMs: 0.2, failedPerRequest: 0 };
  return { label, kind: 'query', statement, perRequest, repeats: perRequest, ...times, ...site, ...fields };
}

export const usualCalls = [
  query('List orders', 'SELECT * FROM orders LIMIT ?', 1, { line: 40 }),
  query('List orders', 'SELECT count(*) FROM orders', 1, { line: 41 }),
  query('Get order', 'SELECT * FROM orders WHERE id = ?', 1, { function: 'get_order', line: 60 }),
];

/** A collection every 1.5 s at 40 requests a second; the last is at rest. */
export const heap = (megabytes, inFlight = []) =>
  megabytes.map((size, index) => ({
    atSeconds: 1.5 * (index + 1),
    bytes: size * MB,
    requests: 60 * Math.min(index + 1, megabytes.length - 0.7),
    inFlight: inFlight[index] ?? 0,
  }));

export function leakingPool(leaked) {
  const holder = { label: 'Get order', taken: 80, heldShare: 1, meanHeldMs: 3, busyShare: 0.5, leaked };
  const site = { function: 'get_order', file: 'shop/orders.py', line: 58 };
  return { name: 'QueuePool', size: 15, fullShare: 0, holders: [{ ...holder, ...site }] };
}

export const extraRun = (names, fields = {}) => ({
  seconds: 8,
  labels: names.map((label) => ({ label, requests: 120, unfinished: 0, meanMs: 20 })),
  pools: [leakingPool(0)],
  liveHeap: heap([30, 30.2, 30.3, 30.3, 30.4, 30.2]),
  unhooked: [],
  problems: [],
  ...fields,
});

/** `ms` and `bytes` are of the first label. With `calls: null` there was no extra run. `extra` has more of its keys. */
export function shop(given = {}) {
  const { ms = 10, bytes = 2000, cpuMs = 2, memoryMb = 100, failing = 0, calls = usualCalls, ...rest } = given;
  const { names = ['List orders', 'Get order'], engine = 'k6', extra = {}, ...fields } = rest;
  const samples = steady(60, 5, (_, index) => ({
    label: names[index % names.length],
    ms: (index % names.length === 0 ? ms : 10) * (1 + (index % 7) / 50),
    ...(index % 100 < 100 * failing && { error: 'HTTP 500' }),
  }));
  const labels = names.map((name, index) => {
    const size = index === 0 ? bytes : 300;
    const replies = bytes === null ? undefined : { count: 50, bytes: 50 * size, squares: 50 * size ** 2 };
    return { name, kind: 'request', receivedBytes: null, sentBytes: null, replies };
  });
  const readings =
    cpuMs &&
    everySecond(6, (second) => ({ cpuSeconds: 0.06 * cpuMs * second, processors: 2, memoryBytes: memoryMb * MB }));
  const recorded = calls && { calls, extraRun: extraRun(names, { ...fields, ...extra }) };
  // The times of the calls are made up, so a run is explained only by a pool's counts.
  const ofRun = fields.pools && recorded;
  const runs = [1, 2, 3].map((repeat) => runOf(samples, { labels, readings, repeat, engine, calls: ofRun }));
  return { runs, ...recorded };
}
