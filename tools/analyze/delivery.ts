import type { Summary } from '../model/run.js';

/** Schedules round their arrivals, so a count this close to the plan is the plan. */
const planTolerance = 0.02;

/** The planned arrivals that left no sample. The plan counts iterations, each of which sends at least one request. */
export function shortfallOf({ requests, planned, dropped, interrupted }: Summary) {
  const reported = (dropped ?? 0) + (interrupted ?? 0);
  const gap = Math.round((planned ?? 0) - requests - reported);
  const unexplained = gap > Math.max(2, planTolerance * (planned ?? 0)) ? gap : 0;
  const count = reported + unexplained;
  return { count, unexplained, share: count === 0 ? 0 : Math.min(1, count / (planned || requests + count)) };
}

/** The share of the intended load that got no successful answer, whether it failed or was never sent. */
export function lostShareOf(summary: Summary): number {
  const { share } = shortfallOf(summary);
  return share + (1 - share) * (summary.errorRate ?? 1);
}
