// Seeded runs of a service with many labels, whose latencies are skewed and wander, and differ from run to run.
import { analyzeRun } from '../../dist/analyze/run.js';
import { epochMs, normal, recordingOf, reportOf, seeded } from './builders.js';

const seconds = 60;

export const usualService = {
  labels: 40,
  /** Of the first label, and at most of the others, of which some are rare. */
  requests: 200,
  /** Standard deviations of the logarithm: of a request, of the wandering, of a whole run and of one label in a run. */
  skew: 0.6,
  wander: 0.2,
  runNoise: 0.1,
  labelNoise: 0.05,
  /** Every tenth label differs this many times more between runs. */
  erratic: 1,
  failing: 0.003,
};

/** A value a second, each much like those of the five seconds before. */
function wandering(random) {
  const memory = Math.exp(-1 / 5);
  let level = normal(random);
  return Array.from({ length: seconds }, () => (level = memory * level + Math.sqrt(1 - memory ** 2) * normal(random)));
}

/** The first label is `factor` times slower than usual. */
export function simulatedRun(random, service, factor = 1) {
  const { labels, requests, skew, wander, runNoise, labelNoise, erratic, failing } = service;
  const counts = Array.from({ length: labels }, (_, label) => Math.ceil(requests / [1, 1, 2, 5, 40][label % 5]));
  const length = counts.reduce((a, b) => a + b);
  const block = { length, startMs: new Float64Array(length), latencyMs: new Float64Array(length) };
  Object.assign(block, {
    connectMs: new Float64Array(length),
    label: new Uint16Array(length),
    cause: new Uint16Array(length),
  });
  const [shared, ofRun] = [wandering(random), runNoise * normal(random)];
  let row = 0;
  counts.forEach((count, label) => {
    const own = wandering(random);
    const typicalMs =
      (20 + 10 * label) *
      Math.exp(ofRun + labelNoise * (label % 10 === 1 ? erratic : 1) * normal(random)) *
      (label === 0 ? factor : 1);
    for (let index = 0; index < count; index++, row++) {
      const at = seconds * random();
      const level = shared[Math.floor(at)] + own[Math.floor(at)] / 2;
      block.startMs[row] = epochMs + 1000 * at;
      block.latencyMs[row] = typicalMs * Math.exp(wander * level + skew * normal(random));
      block.label[row] = label;
      block.cause[row] = Number(random() < failing * Math.exp(level / 2));
    }
  });
  const recording = recordingOf([], {
    blocks: [block],
    labels: counts.map((_, label) => ({ name: `L${label}`, kind: 'request', receivedBytes: null, sentBytes: null })),
    causes: ['', 'HTTP 503'],
    hasConnectTimes: false,
  });
  return analyzeRun({ recording, server: null, facts: null, repeat: 1 });
}

/** The shares of `batches` with each result, for equal variants and for two of which one doubled its first label. */
export function simulate(batches, repeats, changes = {}) {
  const [random, service] = [seeded(2025), { ...usualService, ...changes }];
  const runs = (factor) => Array.from({ length: repeats }, () => simulatedRun(random, service, factor));
  const counts = { falseAlarm: 0, equalMet: 0, equalMissed: 0, found: 0, doubledMet: 0, doubledMissed: 0 };
  for (let batch = 0; batch < batches; batch++) {
    const before = runs(1);
    const [equal, doubled] = [1, 2].map((factor) =>
      reportOf({ before, after: runs(factor) }, { budgets: ['*:p95<=+25%'] }),
    );
    counts.falseAlarm += equal.findings.length > 0;
    counts.equalMet += equal.variants[1].budget === 'met';
    counts.equalMissed += equal.variants[1].budget === 'missed';
    counts.found += doubled.findings.some(({ kind, label }) => kind === 'label-slower' && label === 'L0');
    counts.doubledMet += doubled.variants[1].budget === 'met';
    counts.doubledMissed += doubled.variants[1].budget === 'missed';
  }
  return Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, count / batches]));
}
