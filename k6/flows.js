// Makes the journeys that journeys.json describes, under any of the four loads. k6/flows/ is the whole interpreter.
import { sleep } from 'k6';
import execution from 'k6/execution';
import { data, journeys, load, parameter } from './flows/input.js';
import { isLoginDue, logIn, makeJourney, newUser, save } from './flows/user.js';

// Memory that is never used, so that k6 collects garbage less often. loadlab gives its size.
if (__VU === 1) Object.assign(globalThis, { loadlabBallast: new ArrayBuffer(Number(__ENV.LOADLAB_BALLAST ?? 0)) });

const { longestSeconds } = journeys;
const hasLogin = journeys.login.length > 0;
const LOGINS_AT_ONCE = 8;
const GOLDEN_RATIO = 0.6180339887498949;

// Each open journey of an arrival rate holds a VU. These cover its pauses, and seven seconds of waiting, at the peak.
const peakRate = Math.max(1, ...(load.stages ?? []).map((stage) => stage.target));
const vus = Number(parameter('VUS') ?? Math.min(Math.ceil(peakRate * (journeys.thinkingSeconds + 7)), 10000));
// loadlab itself gives a client certificate in k6's configuration.
const clientPem = journeys.parameters?.CERT && open(journeys.parameters.CERT);

/** @returns {import('k6/options').Scenario} */
function scenario() {
  // Long enough for any journey, or k6 would abandon the slowest requests and record nothing of them.
  const patience = longestSeconds.login + longestSeconds.journey + Math.ceil(load.thinkMs[1] / 1000) + 5;
  const gracefulStop = `${patience}s`;
  const { stages, users, rampUpSeconds, seconds, loops, everySeconds } = load;
  if (stages) {
    const maxVUs = parameter('VUS') ? vus : vus * 3;
    return { executor: 'ramping-arrival-rate', startRate: 0, stages, preAllocatedVUs: vus, maxVUs, gracefulStop };
  }
  if (seconds) return { executor: 'constant-vus', vus: users, duration: `${seconds}s`, gracefulStop };
  const maxDuration = `${rampUpSeconds + (loops + 1) * (everySeconds + patience)}s`;
  return { executor: 'per-vu-iterations', vus: users, iterations: loops, maxDuration, gracefulStop };
}

/** @type {import('k6/options').Options} */
export const options = {
  scenarios: { load: scenario() },
  ...(clientPem && { tlsAuth: [{ cert: clientPem, key: clientPem }] }),
  setupTimeout: `${Math.ceil(journeys.arrivingUsers / LOGINS_AT_ONCE) * longestSeconds.login + 60}s`,
};

/** Under an arrival rate the users log in before the load. Each is kept as text, which is cheap to copy to every VU. */
export async function setup() {
  if (!load.stages || !hasLogin) return [];
  const users = Array.from({ length: journeys.arrivingUsers }, (_, index) => newUser(index));
  const waiting = [...users];
  const work = async () => {
    for (let user; (user = waiting.shift());) await logIn(user);
  };
  await Promise.all(Array.from({ length: LOGINS_AT_ONCE }, work));
  return users.map(save);
}

/** Steps of the golden ratio keep any stretch of journeys close to the weights, with no rhythm for users to fall into. */
function nextFlow() {
  const number = execution.scenario.iterationInTest;
  if (parameter('TRIAL')) return journeys.flows[number];
  let rest = (number * GOLDEN_RATIO) % 1;
  return journeys.flows.find(({ share }) => (rest -= share) < 0) ?? journeys.flows[0];
}

/** VUs cannot share a new login. Each keeps to its own part of the users, or nearly every journey would need one. */
function nextArrival() {
  const users = journeys.arrivingUsers;
  if (!journeys.loginEverySeconds) return execution.scenario.iterationInTest % users;
  const first = (execution.vu.idInTest - 1) % Math.min(vus, users);
  return first + vus * (execution.vu.iterationInScenario % Math.ceil((users - first) / vus));
}

/** @type {Map<number, string>} */
const loggedInAgain = new Map();

/** @param {string[]} loggedIn */
async function arrive(loggedIn) {
  const index = nextArrival();
  const user = newUser(index, loggedInAgain.get(index) ?? loggedIn?.[index]);
  if (isLoginDue(user)) {
    await logIn(user);
    loggedInAgain.set(index, save(user));
  }
  await makeJourney(user, nextFlow(), Infinity);
}

/** @type {import('./flows/user.js').User | undefined} */
let own;

/** @param {string[]} loggedIn */
export default async function (loggedIn) {
  if (load.stages) return arrive(loggedIn);
  const { startTime } = execution.scenario;
  const endMs = load.seconds ? startTime + load.seconds * 1000 : Infinity;
  const sleepUntil = (/** @type {number} */ timeMs) => sleep(Math.max(0, timeMs - Date.now()) / 1000);
  if (!own) {
    const index = execution.vu.idInTest - 1;
    sleep((load.rampUpSeconds * index) / load.users);
    await logIn((own = newUser(index % data.rows.length)));
  }
  if (!own.isIn && load.seconds) return sleepUntil(endMs);
  // Before bursts, the first interval is for logging in.
  sleepUntil(startTime + (execution.vu.iterationInScenario + Number(hasLogin)) * load.everySeconds * 1000);
  if (isLoginDue(own)) await logIn(own);
  await makeJourney(own, nextFlow(), endMs);
  const [least, most] = load.thinkMs;
  if (most) sleepUntil(Math.min(endMs, Date.now() + least + Math.random() * (most - least)));
}
