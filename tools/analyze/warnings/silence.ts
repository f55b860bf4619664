import { engines } from '../../model/engines.js';
import { limits } from '../../model/limits.js';
import type { Run } from '../../model/run.js';
import { highest, known, mean, sum } from '../numbers.js';
import { joined, stretchesOf, within } from '../stretches.js';
import type { RunEvidence } from './evidence.js';

/** Short volleys of one size, at even intervals, are one test however long the pauses between them. */
export function isEvenVolleys({ timeline: { sentPerSecond, bucketSeconds } }: Run): boolean {
  const sent = sentPerSecond.map((perSecond) => perSecond ?? 0);
  const volleys = joined(stretchesOf(sent.map(Boolean)), 1);
  const periods = volleys.slice(1).map(({ from }, index) => from - volleys[index]!.from);
  const sizes = volleys.map((volley) => sum(within(sent, [volley])));
  return (
    (periods[0] ?? Infinity) * bucketSeconds <= limits.volleyPeriodSeconds &&
    volleys.every(({ from, to }) => (to - from - 2) * bucketSeconds < limits.volleySeconds) &&
    [periods, sizes].every((values) => Math.max(...values) <= 1.1 * Math.min(...values) + 1)
  );
}

/** The longest that users who merely think would stay silent, going by the run's own rhythm. */
function thinkingSecondsOf({ timeline: { sentPerSecond, bucketSeconds } }: Run, users: number): number {
  const sent = known(sentPerSecond);
  const pauses = stretchesOf(sent.map((perSecond) => perSecond === 0)).map(({ from, to }) => to - from);
  const untilLastStart = sent.slice(0, sent.findLastIndex(Boolean) + 1);
  const recentPerSecond = mean(untilLastStart.slice(-Math.ceil(limits.volleySeconds / bucketSeconds)));
  return Math.max(1.5 * (highest(pauses) ?? 0) * bucketSeconds, (3 * users) / recentPerSecond);
}

/** An abandoned request leaves no sample, so a hung server shows only as users that stay busy in silence. */
export function hangOf({ run, recording: { users, labels, customMetrics }, measured }: RunEvidence) {
  const { interrupted, durationSeconds, requests } = run.summary;
  if (!engines[run.engine].abandonsRequests || interrupted === 0) return null;
  // A message on an open socket or stream is an answer too.
  const messages = customMetrics.filter(({ name }) => /^(ws|grpc_streams)_msgs_received$/.test(name));
  let lastSecond = Math.floor(measured.clock.lastEndMs / 1000);
  for (const { seconds } of messages) for (const [second] of seconds) lastSecond = Math.max(lastSecond, second);
  const late = new Map<number, number>();
  for (const [second, count] of users) if (second >= lastSecond - 1) late.set(second, count);
  const usersAtEnd = late.get(lastSecond) ?? late.get(lastSecond - 1) ?? 0;
  // Users who think leave one by one; users who wait all stay. Tear-down or a monitor may keep one of its own.
  const fewest = Math.max(labels.some(({ kind }) => kind === 'setup' || kind === 'monitor') ? 2 : 1, 0.9 * usersAtEnd);
  const held = [...late].filter(([second, count]) => second > lastSecond && count >= fewest).map(([, count]) => count);
  if (held.length < Math.max(limits.hungSeconds, thinkingSecondsOf(run, usersAtEnd))) return null;
  // One short iteration a user shows no rhythm, and may end in a sleep.
  const isOneVolley = durationSeconds! < limits.volleySeconds && requests < limits.fewestRequests * usersAtEnd;
  return isOneVolley && highest(held)! <= usersAtEnd ? null : { seconds: held.length, users: highest(held)! };
}
