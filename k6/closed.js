// A closed load: each user sends a request, waits for the answer, and sends the next, a fixed number of times.
// On its own:  k6 run -o json=result.json -e APIPATH=api/values/sync k6/closed.js
import { sleep } from 'k6';
import execution from 'k6/execution';
import { gracefulStop, requestSender, timeoutSeconds } from './spike.js';

const USERS = Number(__ENV.USERS ?? 100);
const RAMP_UP_SECONDS = Number(__ENV.RAMP_UP_SECONDS ?? 1);
const LOOPS = Number(__ENV.LOOPS ?? 10);

/** @type {import('k6/options').Options} */
export const options = {
  discardResponseBodies: true,
  scenarios: {
    load: {
      executor: 'per-vu-iterations',
      vus: USERS,
      iterations: LOOPS,
      maxDuration: `${RAMP_UP_SECONDS + LOOPS * (timeoutSeconds + 1)}s`,
      gracefulStop,
    },
  },
};

const sendRequest = requestSender('GET', 'api/values/async');

export default function () {
  // This executor has no ramp, so each user waits for its turn.
  if (execution.vu.iterationInScenario === 0) sleep((RAMP_UP_SECONDS * (execution.vu.idInTest - 1)) / USERS);
  sendRequest();
}
