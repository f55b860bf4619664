import type { Warning } from '../../model/run.js';
import type { Draft } from '../collect/join.js';
import type { UserGroup } from '../collect/users.js';
import { lengthOf, type Span } from '../span.js';
import { spokenDuration, spokenTime } from '../time/spoken.js';

const LONG_GAP_MS = 5 * 60_000;
/** k6 reports its users every second for as long as it runs. */
const K6_SILENCE_MS = 4000;
const MOST_GAPS_EXAMINED = 200;

/** The stretches, of a second or more, in which no request was under way and k6 showed no sign of life. */
function gapsIn(activity: Span[], heartbeats: number[]): Span[] {
  const [firstMs, lastMs] = [activity[0]!.startMs, activity.at(-1)!.startMs];
  const alive = heartbeats
    .map((second) => ({ startMs: second * 1000, endMs: second * 1000 + 1000 }))
    .filter(({ startMs }) => startMs > firstMs && startMs < lastMs);
  const gaps: Span[] = [];
  let busyUntilMs = firstMs;
  for (const { startMs, endMs } of [...activity, ...alive].sort((a, b) => a.startMs - b.startMs)) {
    if (startMs - busyUntilMs >= 1000) gaps.push({ startMs: busyUntilMs, endMs: startMs });
    busyUntilMs = Math.max(busyUntilMs, endMs);
  }
  return gaps;
}

/** Whether a JMeter group's threads wound down before the gap, and its thread number 1 ran again after it. */
function startsAgain({ seconds }: UserGroup, gap: Span): boolean {
  const lastSecond = Math.floor(gap.startMs / 1000);
  const before = { peak: 0, second: -Infinity, fewest: 0, hasFirstThread: false };
  const after = { peak: 0, hasFirstThread: false };
  for (const [second, { most, fewest, hasFirstThread }] of seconds) {
    const side = second <= lastSecond ? before : after;
    side.peak = Math.max(side.peak, most);
    side.hasFirstThread ||= hasFirstThread;
    if (side === before && second > before.second) [before.second, before.fewest] = [second, fewest];
  }
  const woundDown = before.fewest > 0 && before.fewest <= before.peak / 2 && after.peak > before.fewest;
  return woundDown && before.hasFirstThread && after.hasFirstThread;
}

/** `jmeter -l` appends to a file that exists, and leaves no mark but the gap in time. */
export function appendedRunWarnings({ recording, userGroups, timesObserved }: Draft, activity: Span[]): Warning[] {
  const heartbeats = recording.engine === 'k6' ? [...recording.users.keys()] : [];
  const gaps = gapsIn(activity, heartbeats).sort((a, b) => lengthOf(b) - lengthOf(a));
  // Think time makes many gaps of one size.
  const usualMs = gaps.length >= 5 ? lengthOf(gaps[gaps.length >> 1]!) : 0;
  const reportsUsers = heartbeats.length >= activity.length / 2;
  const seams = Math.max(timesObserved('repeated-header'), timesObserved('k6-start') - 1);
  const breaks = gaps.slice(0, MOST_GAPS_EXAMINED).filter((gap, rank) => {
    if (reportsUsers && lengthOf(gap) >= K6_SILENCE_MS) return true;
    if (userGroups.some((group) => startsAgain(group, gap))) return true;
    return lengthOf(gap) > 5 * usualMs && (rank < seams || lengthOf(gap) >= LONG_GAP_MS);
  });
  const [longest] = breaks;
  if (!longest && timesObserved('k6-start') <= 1) return [];
  const evidence = longest
    ? `seems to hold ${breaks.length + 1} runs: nothing happens for ${spokenDuration(lengthOf(longest))}, and the load ` +
      `starts again at ${spokenTime(longest.endMs)}`
    : `holds the output of ${timesObserved('k6-start')} k6 processes`;
  const advice =
    recording.engine === 'jmeter'
      ? '"jmeter -l" appends to an existing file: use a new one, or -f, for each run.'
      : 'Give each file as an input of its own, with --merge if they are the generators of one run.';
  return [
    { code: 'appended-runs', message: `The file ${evidence}. The figures cover all of it as one run. ${advice}` },
  ];
}
