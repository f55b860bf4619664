// Seeded runs whose latency is skewed and wanders, for the search along time.
import { normal, runOf, seeded } from './builders.js';

const labels = ['Search', 'Search', 'Cart', 'Checkout'];
const usualMs = { Search: 300, Cart: 40, Checkout: 100 };

/**
 * Random arrivals at three labels. Latency is log-normal around a level that wanders by 15% and remembers 10 s;
 * one request in 100 is five times slower, and failures come in clusters. `change` gives a request's factor or error.
 */
export function simulated(seed, design = {}) {
  const { seconds = 120, wander = 0.15, memorySeconds = 10, change = () => 1, rateAt = () => 20, ...rest } = design;
  const { hasNeighbour = false, labelOf = (random) => labels[Math.floor(random() * labels.length)], ...options } = rest;
  const random = seeded(seed * 7919);
  const memory = Math.exp(-1 / memorySeconds);
  const samples = [];
  let [level, failing, spell] = [wander * normal(random), false, { until: 0, isBusy: random() < 0.5 }];
  for (let second = 0; second < seconds; second++) {
    level = memory * level + wander * Math.sqrt(1 - memory ** 2) * normal(random);
    if (hasNeighbour && second >= spell.until) spell = { until: second + 3 + 12 * random(), isBusy: !spell.isBusy };
    const crowding = hasNeighbour && spell.isBusy ? 1.7 : 1;
    const gap = () => -Math.log(random()) / rateAt(second / seconds);
    for (let at = second + gap(); at < second + 1; at += gap()) {
      const label = labelOf(random);
      const changed = change(at / seconds, label, random);
      const ms = (usualMs[label] ?? 50) * Math.exp(level + 0.5 * normal(random)) * (random() < 0.01 ? 5 : 1);
      failing = random() < (failing ? 0.5 : 0.002);
      const error = changed === 'fails' || failing ? 'HTTP 500' : undefined;
      samples.push({ at: at * 1000, label, ms: error ? 5 : ms * changed * crowding, error });
    }
  }
  return runOf(samples, options);
}

const during = (progress) => progress >= 0.5 && progress < 0.75;
const ramp = (progress) => 1 + 5 * progress ** 3;
const users = new Map(Array.from({ length: 120 }, (_, second) => [Date.UTC(2025, 0, 1) / 1000 + second, 10 + second]));
const soak = { seconds: 7200, rateAt: () => 2 };
const warmUp = (progress) => 1 + 20 * Math.exp(-progress * 50);

/** The run, the episodes that it should have, and how it differs from the usual one. */
export const designs = [
  ['a steady run', '', {}],
  ['a steady run of 30 s', '', { seconds: 30 }],
  ['a steady run of 40 labels', '', { rateAt: () => 60, labelOf: (random) => `L${Math.floor(40 * random())}` }],
  ['a steady run at 300 a second', '', { seconds: 60, rateAt: () => 300 }],
  ['a busy neighbour', '', { seconds: 45, wander: 0.05, hasNeighbour: true }],
  ['a steady soak', '', soak],
  ['a soak that wanders for minutes', '', { ...soak, wander: 0.1, memorySeconds: 300 }],
  ['a warm-up', '', { change: warmUp }],
  ['a ramp of the rate', '', { change: ramp, rateAt: (at) => 2 + 40 * at }],
  ['a ramp of the users', '', { change: ramp, users, loadModel: 'closed' }],
  ['a spike of load', '', { change: (at) => (during(at) ? 8 : 1), rateAt: (at) => (during(at) ? 45 : 15) }],
  ['a soak that slows by a third', 'drift', { ...soak, change: (at) => 1 + at / 3 }],
  ['a soak that steps up by a third', 'drift', { ...soak, change: (at) => (at > 0.6 ? 4 / 3 : 1) }],
  ['a soak that doubles in its last quarter', 'drift', { ...soak, change: (at) => 1 + 4 * Math.max(0, at - 0.75) }],
  ['latency that triples', 'drift', { change: (at) => 1 + 2 * at }],
  ['one label that triples', 'drift Checkout', { change: (at, label) => (label === 'Checkout' ? 1 + 2 * at : 1) }],
  [
    'a soak of eight labels that all slow by half',
    'drift',
    { ...soak, rateAt: () => 1, labelOf: (random) => `L${Math.floor(8 * random() ** 2)}`, change: (at) => 1 + at / 2 },
  ],
  ['a slow eighth', 'tail-rise', { change: (at, _, random) => (during(at) && random() < 1 / 8 ? 25 : 1) }],
  [
    'a fifth that fails',
    'failure-stretch',
    { change: (at, _, random) => (during(at) && random() < 0.2 ? 'fails' : 1) },
  ],
  [
    'one label that fails',
    'failure-stretch Cart',
    { change: (at, label, random) => (during(at) && label === 'Cart' && random() < 0.5 ? 'fails' : 1) },
  ],
];

export const found = ({ episodes }) =>
  [...new Set(episodes.map(({ kind, label }) => `${kind}${label ? ` ${label}` : ''}`))].join();

export const saysNoRise = ({ diagnoses }) => diagnoses.some(({ evidence }) => /no lasting rise/.test(evidence.join()));
