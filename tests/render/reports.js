// Reports of simulated servers, for the tests of every output.
import { bySecond, everySecond, flatRun, reportOf, runOf, seeded, steady } from '../analyze/builders.js';

const budgets = ['p95<500ms', 'error-rate<1%'];
const spikeLoad = {
  description: '0 to 200/s in 20 s, to 0/s in 10 s',
  source: 'k6/spike.js',
  planned: 3000,
  ratePoints: [
    { atSeconds: 0, perSecond: 0 },
    { atSeconds: 20, perSecond: 200 },
    { atSeconds: 30, perSecond: 0 },
  ],
};

/** A spike against `threads` workers that each take about 100 ms, behind a queue that turns away a 5 s wait. */
export function spikeRun(threads, { repeat = 1, facts, ...options } = {}) {
  const random = seeded(threads * 31 + repeat);
  const freeAtMs = Array(threads).fill(0);
  const samples = Array.from({ length: 3000 }, (_, index) => {
    const at = 1000 * (index < 2000 ? Math.sqrt(index / 5) : 30 - Math.sqrt((3000 - index) / 10));
    const worker = freeAtMs.indexOf(Math.min(...freeAtMs));
    const waitMs = Math.max(0, freeAtMs[worker] - at);
    const label = index % 3 ? 'register' : 'confirm';
    if (waitMs > 5000) return { at, ms: 2, label, error: 'HTTP 503' };
    const ms = waitMs + 100 + repeat + 12 * random() ** 4;
    freeAtMs[worker] = at + ms;
    return { at, ms, label, connect: random() };
  });
  const readings = everySecond(36, (second) => {
    const nowMs = second * 1000;
    const inFlight = samples.filter(({ at, ms }) => at <= nowMs && at + ms > nowMs).length;
    const done = samples.filter(({ at, ms }) => at + ms <= nowMs).length;
    return {
      threads: Math.min(threads + second / 10, inFlight + 2) | 0,
      minThreads: threads,
      queue: Math.max(0, inFlight - threads),
      completedWorkItems: done * 3,
      cpuSeconds: done / 1000,
      processors: 2,
      memoryBytes: 8e7 + done * 1e4,
    };
  });
  const users = bySecond(Array.from({ length: 30 }, () => 600));
  const allFacts = { load: spikeLoad, repeat, versions: { k6: '1.2.3' }, ...facts };
  return runOf(samples, { budgets, readings, repeat, users, dropped: new Map(), facts: allFacts, ...options });
}

const repeated = (repeats, runAt) => Array.from({ length: repeats }, (_, index) => runAt(index + 1));

export function spikeReport({ repeats = 1, threads = { blocking: 6, awaiting: 64, 'more threads': 16 } } = {}) {
  const variants = Object.entries(threads).map(([name, count]) => [
    name,
    { settings: { minThreads: count }, runs: repeated(repeats, (repeat) => spikeRun(count, { repeat })) },
  ]);
  return reportOf(Object.fromEntries(variants), {
    title: 'spike',
    question: 'Does await, or a higher thread-pool minimum, carry an API through a ticket-sale spike?',
    command: 'loadlab run spike',
    budgets,
  });
}

export function sweepReport() {
  const variants = ['sync', 'async'].flatMap((group) =>
    [10, 30, 60].map((users) => [
      `${group}, ${users} users`,
      { group, settings: { users }, runs: [flatRun(group === 'sync' ? users * 20 : 100)] },
    ]),
  );
  return reportOf(Object.fromEntries(variants), { sweptSetting: 'users', budgets });
}

export function capacityReport() {
  const search = (limit) => ({
    capacitySearch: true,
    runs: [100, 200, 400].map((perSecond) => {
      const load = { ratePoints: [0, 2].map((atSeconds) => ({ atSeconds, perSecond })), description: `${perSecond}/s` };
      const samples = steady(perSecond, 2, () => ({ ms: perSecond > limit ? 900 : 20 }));
      return runOf(samples, { budgets, facts: { load } });
    }),
  });
  return reportOf({ direct: search(1000), proxied: search(250) }, { budgets });
}

/** One variant each that is whole, cut short, failed and skipped. */
export function troubledReport() {
  return reportOf(
    {
      whole: [flatRun(100, { facts: {} })],
      cut: [flatRun(120, { facts: { status: 'partial', problem: 'Interrupted by Ctrl-C.' } })],
      dead: [runOf([], { facts: { status: 'failed', problem: 'The server did not start.' } })],
      socket: { runs: [], skipped: 'Unix sockets need Linux or macOS.' },
    },
    { budgets },
  );
}

export const hostileText =
  '=1+1;@x </script><img src=x onerror="alert(1)"><!-- &nbsp; ]]> [a](http://example.com) | `*b*`\n\u001b[31m\u202e\0\ud800é';

/** Has `hostileText` in every place that takes text from a user or a result file. */
export function hostileReport() {
  const text = hostileText;
  const run = (repeat) =>
    runOf(
      steady(20, 3, (_, index) => ({ ms: 100, label: text.replace('|', ''), error: index % 5 ? undefined : text })),
      {
        repeat,
        engine: 'jmeter',
        checks: [{ name: text, passed: 1, failed: 1 }],
        warnings: [{ code: 'odd', message: text }],
        customMetrics: [{ name: text, type: 'gauge', seconds: bySecond([{ count: 1, sum: 1, min: 1, max: 1 }]) }],
        facts: {
          status: 'partial',
          problem: text,
          load: { description: text, source: text },
          versions: { [text]: text },
        },
      },
    );
  const report = reportOf(
    { [text]: { settings: { [text]: text }, runs: [run(1), run(2)] }, other: { runs: [], skipped: text } },
    { title: text, question: text, command: text, budgets },
  );
  return { ...report, verdict: { text, winner: null }, validity: { level: 'caution', text } };
}

/** A day of requests to 200 long URLs. */
export function dayLongRun() {
  const random = seeded(5);
  const samples = Array.from({ length: 8640 }, (_, index) => ({
    at: index * 10_000,
    ms: 80 + 900 * random() ** 6 + (index > 5000 && index < 5200 ? 9000 : 0),
    connect: random(),
    label: `https://example.com/${'catalogue/'.repeat(30)}${index % 200}`,
    error: index % 97 ? undefined : `HTTP ${500 + (index % 40)}`,
  }));
  const readings = everySecond(8640, (step) => ({ threads: 20 + (step % 13), minThreads: 8, queue: step % 700 })).map(
    (reading, step) => ({
      ...reading,
      timeMs: reading.timeMs + step * 9000,
      completedWorkItems: step * 1234,
      cpuSeconds: step * 7 + random(),
      processors: 2,
      memoryBytes: 1e9 * (1 + random()),
    }),
  );
  return runOf(samples, { engine: 'jmeter', readings, budgets });
}

/** A server with a second queue, and with more series of no role than any runtime has. */
export function unusualServerReport() {
  const report = spikeReport({ threads: { a: 6, b: 64 } });
  const { server, timeline } = report.variants[0].runs[0];
  const values = timeline.sentPerSecond.map((_, bucket) => (bucket === 3 ? 70 : 5));
  server.series.push(
    { name: 'Event-loop delay', role: 'queue', unit: 'ms', values },
    ...Array.from({ length: 9 }, (_, index) => ({ name: `Cache ${index}`, role: null, unit: 'keys', values })),
  );
  return report;
}

/** Sixty busy labels, a rare slow one and a rare failing one, with a finding, a culprit and stacks. */
export function shopReport() {
  const run = (checkoutMs, repeat) => {
    const measured = runOf(
      [
        ...steady(60, 10, (_, index) => ({ ms: 50, label: `Page ${index % 60}` })),
        { at: 3000, ms: checkoutMs, label: 'Checkout' },
        { at: 4000, ms: 1, label: 'Refund', error: 'HTTP 409' },
      ],
      { repeat },
    );
    const [checkout, refund] = ['Checkout', 'Refund'].map((name) =>
      measured.labels.find((label) => label.name === name),
    );
    const only = (value) => [value, null];
    checkout.timeline = {
      bucketSeconds: 5,
      sentPerSecond: [0.2, 0],
      errorRate: only(0),
      p50Ms: only(checkoutMs),
      p95Ms: only(checkoutMs),
    };
    refund.errors = [{ cause: 'HTTP 409', count: 1, firstAtSeconds: 4, lastAtSeconds: 4 }];
    const frame = (name, line) => ({ function: name, file: line && 'Shop.cs', line, own: line !== null });
    const stacks = {
      frames: [frame('Server.Run', null), frame('Shop.Pay', 42), frame('Thread.Sleep', null), frame('Shop.List', 7)],
      stacks: [
        { frames: [0, 1, 2], activity: 'sleep' },
        { frames: [0, 3], activity: 'cpu' },
        { frames: [], activity: 'gc' },
      ],
      bucketSeconds: 1,
      samples: [
        [8, 1, 602],
        [3, 0, checkoutMs],
        [8, 2, 10],
      ],
    };
    return { ...measured, stacks, culprits: [] };
  };
  const report = reportOf({ before: [run(602, 1), run(602, 2)], after: [run(2408, 1), run(2408, 2)] });
  const culprit = {
    function: 'Shop.Pay',
    file: 'Shop.cs',
    line: 42,
    activity: 'sleep',
    call: 'Thread.Sleep',
    share: 0.8,
    labels: [],
  };
  for (const each of report.variants[1].runs) each.culprits = [culprit];
  const spans = [{ fromSeconds: 2, toSeconds: 5 }];
  const findings = [{ kind: 'tail-rise', variant: 'after', label: null, headline: 'The tail rose for 3 s.', spans }];
  return { ...report, findings, verdict: { text: 'They differ.', winner: null } };
}
