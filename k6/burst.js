// Bursts: every user sends one request at the same moment, again and again.
// On its own:  k6 run -o json=result.json -e APIPATH=api/sample/sync k6/burst.js
import { sleep } from 'k6';
import execution from 'k6/execution';
import { gracefulStop, requestSender, timeoutSeconds } from './spike.js';

const BURST_SIZE = Number(__ENV.BURST_SIZE ?? 500);
const BURSTS = Number(__ENV.BURSTS ?? 2);
const EVERY_SECONDS = Number(__ENV.EVERY_SECONDS ?? 15); // A user who is still waiting by then joins the burst late.

/** @type {import('k6/options').Options} */
export const options = {
  discardResponseBodies: true,
  scenarios: {
    load: {
      executor: 'per-vu-iterations',
      vus: BURST_SIZE,
      iterations: BURSTS,
      maxDuration: `${BURSTS * (EVERY_SECONDS + timeoutSeconds)}s`,
      gracefulStop,
    },
  },
};

const sendRequest = requestSender('GET', 'api/sample/async');

export default function () {
  const dueMs = execution.scenario.startTime + execution.vu.iterationInScenario * EVERY_SECONDS * 1000;
  sleep(Math.max(0, dueMs - Date.now()) / 1000);
  sendRequest();
}
