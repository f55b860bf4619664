// Whose requests run a line. Where the evidence does not single a label out, none is named.
import type { Call } from '../../../model/calls.js';
import type { Label } from '../../../model/run.js';
import type { RecordedStack } from '../../../model/stacks.js';
import { sum } from '../../numbers.js';
import { meanMs, quickestMs } from '../time/labels.js';
import { splitAtOwn } from '../time/threads.js';

export interface Weighed {
  stack: RecordedStack;
  threadMs: number;
}

/** A label is named when the others together can account for no more than this share of a line's time. */
const strayShare = 0.25;

export const addUpTime = (some: Weighed[]) => sum(some.map(({ threadMs }) => threadMs));

/** The method and the path in "GET /orders/17", "/orders/{id}" or a URL. */
function requestIn(text: string) {
  const [, method, path] = /^(?:([A-Z]+) )?(?:\w+:\/\/[^/]*)?(\/[^\s?]*)/.exec(text) ?? [];
  return { method, segments: path?.toLowerCase().split('/').filter(Boolean) };
}

function serves(route: string, label: string): boolean {
  const [a, b] = [requestIn(route), requestIn(label)];
  if (!a.segments || a.segments.length !== b.segments?.length) return false;
  const fits = (segment: string, at: number) =>
    segment === b.segments![at] || [segment, b.segments![at]!].some((each) => /^[:{$<*]/.test(each));
  return (!a.method || !b.method || a.method === b.method) && a.segments.every(fits);
}

/** By the route that the runtime saw, if it saw that of most samples and it fits one label alone. */
function byRoute(place: Weighed[], labels: Label[]): Label[] {
  const times = new Map<Label, number>();
  for (const { stack, threadMs } of place) {
    const fitting = stack.route === null ? [] : labels.filter(({ name }) => serves(stack.route!, name));
    if (fitting.length === 1) times.set(fitting[0]!, threadMs + (times.get(fitting[0]!) ?? 0));
  }
  const named = [...times].filter(([, ms]) => ms > 0.05 * addUpTime(place)).sort(([, a], [, b]) => b - a);
  return sum(named.map(([, ms]) => ms)) > addUpTime(place) / 2 ? named.map(([label]) => label) : [];
}

/** The one label for which the line's function makes calls. */
function byCalls(place: Weighed[], labels: Label[], calls: Call[]): Label[] {
  const { own } = splitAtOwn(place[0]!.stack);
  const names = new Set(
    calls.filter((call) => call.function === own?.function && call.file === own.file).map(({ label }) => label),
  );
  return names.size === 1 ? labels.filter(({ name }) => names.has(name)) : [];
}

/**
 * The label that alone has room for the line's time, beside its calls. Behind a queue every label has, but only the one
 * that runs the line takes as long as it does even at its quickest.
 */
function byTiming(threadMs: number, labels: Label[], calls: Call[]): Label[] {
  const rank = (readMs: (label: Label) => number) =>
    labels
      .map((label) => {
        const inCalls = sum(calls.map((call) => (call.label === label.name ? call.msPerRequest : 0)));
        return { label, ms: label.requests * Math.max(0, readMs(label) - inCalls) };
      })
      .sort((a, b) => b.ms - a.ms);
  const [slowest, ...others] = rank(meanMs);
  if (sum(others.map(({ ms }) => ms)) < strayShare * Math.min(threadMs, slowest!.ms)) return [slowest!.label];
  const [first, second] = rank(quickestMs);
  const fits = first!.ms <= 2 * threadMs && threadMs <= 2 * first!.ms && 2 * second!.ms < Math.min(threadMs, first!.ms);
  return fits ? [first!.label] : [];
}

export function findLabels(place: Weighed[], labels: Label[], calls: Call[]): Label[] {
  if (labels.length === 1) return labels;
  const found = [byRoute(place, labels), byCalls(place, labels, calls), byTiming(addUpTime(place), labels, calls)];
  return found.find(({ length }) => length > 0) ?? [];
}
