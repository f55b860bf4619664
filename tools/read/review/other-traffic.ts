import { sum } from '../../model/numbers.js';
import type { SourceWarning } from '../../model/warnings.js';
import { counted, list } from '../../text/words.js';
import type { Draft } from './draft.js';

const UNTIMED: Record<string, (count: number) => string> = {
  browser_data_sent: (count) => `${counted(count, 'browser request')} that got no response`,
  grpc_streams: (count) => `${counted(count, 'gRPC stream')} that never ended`,
  ws_sessions: (count) => `${counted(count, 'WebSocket session')} without a time to connect`,
};

/** In words, the traffic in a k6 file that left no sample. */
export function uncountedTraffic({ untimed }: Draft): string | null {
  const totals = new Map<string, number>();
  for (const [key, count] of [...untimed].sort()) {
    const [metric = key] = key.split(' ', 1);
    if (count > 0) totals.set(metric, (totals.get(metric) ?? 0) + count);
  }
  const parts = [...totals].map(([metric, count]) => UNTIMED[metric]?.(count) ?? `that of the metric ${metric}`);
  return parts.length > 0 ? list(parts, Infinity) : null;
}

/** k6 writes nothing for a gRPC call that reaches its timeout. Only a check can show it, by failing more often than calls do. */
function unrecordedCalls({ recording: { checks, blocks }, timesObserved }: Draft): SourceWarning[] {
  if (timesObserved('grpc-calls') === 0) return [];
  const fact = 'k6 writes nothing for a gRPC call that reaches its timeout';
  // A check of something else, such as a login, is made less often than the calls.
  if (sum(checks.map(({ passed, failed }) => passed + failed)) < timesObserved('grpc-calls')) {
    const message = `${fact}, so such calls would be missing from the figures. Check each call's status in the script, and they show as failed checks.`;
    return [{ code: 'timeouts-unrecorded', message }];
  }
  let count = Math.max(...checks.map(({ failed }) => failed));
  for (const { cause, length } of blocks) for (let row = 0; row < length; row++) if (cause[row] !== 0) count--;
  const message = `${fact}, and a check failed ${counted(count, 'time')} more than requests did. Such calls may be missing from the figures.`;
  return count > 0 ? [{ code: 'calls-unrecorded', message, count }] : [];
}

/** Says what the figures of k6's other protocols do not cover. */
export function otherTrafficWarnings(draft: Draft): SourceWarning[] {
  const { customMetrics } = draft.recording;
  const uncounted = uncountedTraffic(draft);
  const notes: [applies: boolean, code: SourceWarning['code'], message: string][] = [
    [
      uncounted !== null,
      'uncounted-traffic',
      `The file holds traffic that the figures leave out: ${uncounted}. It may have failed or hung. To judge the rest ` +
        'alone, name its label or its metric with --exclude.',
    ],
    [
      customMetrics.some(({ name }) => /^ws_msgs_(sent|received)$/.test(name)),
      'messages-untimed',
      'A WebSocket session counts as one request, by its time to connect. k6 does not time the messages in it, so no ' +
        'figure or budget covers them.',
    ],
  ];
  const found = notes.filter(([applies]) => applies).map(([, code, message]) => ({ code, message }));
  return [...unrecordedCalls(draft), ...found];
}
