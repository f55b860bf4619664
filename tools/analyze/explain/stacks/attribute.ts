// Whose requests run a line. A label is named only where a probe saw that, and never from timing.
import type { Call } from '../../../model/calls.js';
import type { Label } from '../../../model/run.js';
import type { RecordedStack } from '../../../model/stacks.js';
import { splitRequest } from '../../calls/labels.js';
import { sum } from '../../numbers.js';
import { splitAtOwn } from '../time/threads.js';

export interface Weighed {
  stack: RecordedStack;
  threadMs: number;
}

export const addUpTime = (some: Weighed[]) => sum(some.map(({ threadMs }) => threadMs));

function serves(route: string, label: string): boolean {
  const [a, b] = [splitRequest(route), splitRequest(label)];
  if (!a.segments || a.segments.length !== b.segments?.length) return false;
  const fits = (segment: string, at: number) =>
    segment.toLowerCase() === b.segments![at]!.toLowerCase() ||
    [segment, b.segments![at]!].some((each) => /^[:{$<*]/.test(each));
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

export function findLabels(place: Weighed[], labels: Label[], calls: Call[]): Label[] {
  if (labels.length === 1) return labels;
  const routed = byRoute(place, labels);
  return routed.length > 0 ? routed : byCalls(place, labels, calls);
}
