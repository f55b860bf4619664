// k6 sends a GET again that the server dropped, and records one success. A point of this metric names it by its latency.
import execution from 'k6/execution';
import { Trend } from 'k6/metrics';

const resent = new Trend('loadlab_resent', true);
/** @type {typeof execution.instance | undefined} */
let instance;

/** Finer than Date.now(). It stands at 0 during set-up. */
export const nowMs = () => (instance ??= execution.instance).currentTestRunDuration;

/**
 * The second connection's time is counted twice, so the timings add up to more than the time that has passed.
 * @param {import('k6/http').Response} response
 * @param {number} startMs
 */
export function noteIfResent(response, startMs) {
  const passedMs = nowMs() - startMs;
  const { blocked, connecting, sending, duration } = response.timings;
  if (startMs > 0 && connecting === 0 && sending > blocked && duration + blocked > passedMs)
    resent.add(duration + blocked);
}
