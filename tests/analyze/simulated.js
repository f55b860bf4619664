// Seeded batches of a service whose latencies are skewed, correlated in time, and differ from process to process.
import { isSettled } from '../../dist/analyze/judge/settled.js';
import { analyzeRun } from '../../dist/analyze/run.js';
import { epochMs, normal, recordingOf, reportOf, seeded } from './builders.js';

/** Standard deviations are of the logarithm. Noise between processes is the 7% that loadlab assumes, or more. */
const quiet = {
  seconds: 8,
  /** The requests of each label in a run. */
  requests: [200, 100, 50, 30],
  typicalMs: 8,
  skew: 0.3,
  wander: 0.05,
  processNoise: 0.06,
  labelNoise: 0.04,
  /** Programs that each take a CPU half of the time, in spells of 3 to 15 s. */
  neighbours: 0,
  failing: 0,
  engine: 'k6',
};
export const machines = { quiet, noisy: { ...quiet, neighbours: 2, processNoise: 0.08 } };

/** How much slower the machine is in each second. */
function loadOn(random, { seconds, wander, neighbours }) {
  const memory = Math.exp(-1 / 5);
  let level = normal(random);
  const others = Array.from({ length: neighbours }, () => ({ isBusy: random() < 0.5, left: 12 * random() }));
  return Array.from({ length: seconds }, () => {
    level = memory * level + Math.sqrt(1 - memory ** 2) * normal(random);
    for (const other of others)
      if (other.left-- < 0) Object.assign(other, { isBusy: !other.isBusy, left: 3 + 12 * random() });
    return { level: wander * level, busy: others.filter(({ isBusy }) => isBusy).length };
  });
}

/** `change` gives a request's factor and its chance to fail, from its label and the run's number. */
function simulatedRun(random, service, load, repeat, change = () => ({})) {
  const { seconds, requests, typicalMs, skew, processNoise, labelNoise, failing, engine } = service;
  const length = requests.reduce((a, b) => a + b);
  const [startMs, latencyMs, connectMs] = [0, 0, 0].map(() => new Float64Array(length));
  const block = {
    length,
    startMs,
    latencyMs,
    connectMs,
    label: new Uint16Array(length),
    cause: new Uint16Array(length),
  };
  const ofProcess = processNoise * normal(random);
  let row = 0;
  requests.forEach((count, label) => {
    const ofLabel = ofProcess + labelNoise * normal(random);
    for (let index = 0; index < count; index++, row++) {
      const at = seconds * random();
      const { level, busy } = load[Math.floor(at)];
      const { factor = 1, fails = failing } = change(label, repeat, random);
      // A busy machine slows every request, and makes some wait for a CPU.
      const delay = (1 + 0.25 * busy) * (random() < 0.2 * busy ? 1 - Math.log(random()) : 1);
      const ms = typicalMs * (1 + (label % 4) / 2) * factor * delay * Math.exp(ofLabel + level + skew * normal(random));
      startMs[row] = epochMs + 1000 * at;
      latencyMs[row] = engine === 'jmeter' ? Math.floor(ms + random()) : ms;
      block.label[row] = label;
      block.cause[row] = Number(random() < fails * (1 + busy));
    }
  });
  const recording = recordingOf([], {
    engine,
    blocks: [block],
    labels: requests.map((_, label) => ({ name: `L${label}`, kind: 'request', receivedBytes: null, sentBytes: null })),
    causes: ['', 'HTTP 503'],
    failureKinds: recordingOf([{ at: 0, ms: 1, error: 'HTTP 503' }]).failureKinds,
    hasConnectTimes: false,
  });
  const run = analyzeRun({ recording, server: null, facts: null, repeat });
  const isFull = load.filter(({ busy }) => busy === 2).length >= 3;
  return isFull ? { ...run, generator: { filledBy: 'other-programs', serverCores: null } } : run;
}

/** The changes that a batch may hide. The label that changes has 50 requests a run. */
export const changes = {
  none: () => ({}),
  slower: (factor) => (label) => (label === 2 ? { factor } : {}),
  allSlower: (factor) => () => ({ factor }),
  tail: (label, _, random) => (label === 2 && random() < 0.15 ? { factor: 5 } : {}),
  failing: (label) => (label === 2 ? { fails: 0.2 } : {}),
  coldStart: (_, repeat) => (repeat === 1 ? { factor: 4.5 } : {}),
};

/** One batch under the default gate: `repeat` runs of each side, or rounds until it is settled, up to `most`. */
export function simulatedBatch(random, { service, change, ofBase, paired, repeat, most, budgets }) {
  const [before, after] = [[], []];
  for (let round = 1; ; round++) {
    const load = loadOn(random, service);
    before.push(simulatedRun(random, service, load, round, ofBase));
    after.push(simulatedRun(random, service, paired === 'together' ? load : loadOn(random, service), round, change));
    if (round < (repeat ?? 3)) continue;
    const rounds = paired && { paired, most };
    const report = reportOf({ before, after }, { against: { ref: 'before', commit: '' }, rounds, budgets });
    if (repeat || round === most || isSettled(report)) return report;
  }
}

/** The shares of `batches` with each outcome, and the median number of rounds. */
export function simulate(design, batches, seed) {
  const random = seeded(seed);
  const ends = Array.from({ length: batches }, () => simulatedBatch(random, design).variants[1]);
  const share = (outcome) => ends.filter(({ budget }) => budget === outcome).length / batches;
  const rounds = ends.map(({ runs }) => runs.length).sort((a, b) => a - b)[batches >> 1];
  return { met: share('met'), unknown: share('unknown'), missed: share('missed'), rounds };
}
