import type { Label } from '../../../model/run.js';
import { sum } from '../../numbers.js';
import type { Charge } from './request-time.js';

/** A label is named when the others together can account for no more than this share of a line's time. */
const strayShare = 0.25;

export const timeOf = ({ requests, latencyMs }: Label) => requests * (latencyMs.all?.mean ?? 0);
const unloadedTimeOf = ({ requests, latencyMs }: Label) => requests * (latencyMs.succeeded?.min ?? 0);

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

/** The label that leaves little of the line's time to the others. One that is a part of every label's is nobody's. */
function byWait(labels: Label[], threadMs: number): Label | undefined {
  const [first, ...others] = labels.toSorted((a, b) => timeOf(b) - timeOf(a));
  return first && sum(others.map(timeOf)) <= strayShare * Math.min(threadMs, timeOf(first)) ? first : undefined;
}

/**
 * Behind a queue every label is slow, but only the one that runs the line is so even at its quickest.
 * One that then takes far longer than the line does is slow for a reason of its own.
 */
function byQuickest(labels: Label[], threadMs: number): Label | undefined {
  const [first, second] = labels.toSorted((a, b) => unloadedTimeOf(b) - unloadedTimeOf(a));
  if (!first || !second || unloadedTimeOf(first) > 2 * threadMs) return undefined;
  return 2 * unloadedTimeOf(second) < Math.min(threadMs, unloadedTimeOf(first)) ? first : undefined;
}

/** The labels whose requests run a line: by the route that the runtime saw, or else by who alone had the time. */
export function labelsOf(charges: Charge[], labels: Label[]): Label[] {
  if (labels.length === 1) return labels;
  const routed = charges.filter(({ stack }) => stack.route !== null);
  const timeIn = (some: Charge[]) => sum(some.map(({ threadMs }) => threadMs));
  const byRoute = labels
    .map((label) => ({ label, ms: timeIn(routed.filter(({ stack }) => serves(stack.route!, label.name))) }))
    .filter(({ ms }) => ms > 0.05 * timeIn(routed))
    .sort((a, b) => b.ms - a.ms);
  if (byRoute.length > 0) return byRoute.map(({ label }) => label);
  const byTiming = byWait(labels, timeIn(charges)) ?? byQuickest(labels, timeIn(charges));
  return byTiming ? [byTiming] : [];
}
