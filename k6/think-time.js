// A closed load for a fixed time: users join one by one, and think between requests.
// On its own:  k6 run -o json=result.json -e APIPATH=api/values/sync k6/think-time.js
import { sleep } from 'k6';
import { gracefulStop, requestSender } from './spike.js';

const USERS = Number(__ENV.USERS ?? 75);
const RAMP_UP_SECONDS = Number(__ENV.RAMP_UP_SECONDS ?? 8);
const DURATION_SECONDS = Number(__ENV.DURATION_SECONDS ?? 60); // Includes the ramp.
const THINK_MIN_MS = Number(__ENV.THINK_MIN_MS ?? 500);
const THINK_MAX_MS = Number(__ENV.THINK_MAX_MS ?? 1000);

/** @type {import('k6/options').Options} */
export const options = {
  discardResponseBodies: true,
  scenarios: {
    load: {
      executor: 'ramping-vus',
      startVUs: 1,
      stages: [
        { duration: `${RAMP_UP_SECONDS}s`, target: USERS },
        { duration: `${DURATION_SECONDS - RAMP_UP_SECONDS}s`, target: USERS },
      ],
      // An iteration ends after its thinking, and one that is cut short would count as interrupted.
      gracefulStop: `${gracefulStop}${THINK_MAX_MS}ms`,
      gracefulRampDown: `${gracefulStop}${THINK_MAX_MS}ms`,
    },
  },
};

const sendRequest = requestSender('GET', 'api/values/async');

export default function () {
  sendRequest();
  sleep((THINK_MIN_MS + Math.random() * (THINK_MAX_MS - THINK_MIN_MS)) / 1000);
}
