// Collects V8's profile of the main thread each second, through an inspector session inside the process. V8 serves it
// in an interrupt, so it works in the middle of an endless loop too. Only commands that run no JavaScript are safe there.
const { Session } = require('node:inspector/promises');
const { setTimeout: sleep } = require('node:timers/promises');
const { CLOSED, OPEN, UNUSED } = require('./main-thread.cjs');
const { reportProblem } = require('./output.cjs');
const { stacksOf } = require('./profile.cjs');
const { nowMicroseconds, routeAt } = require('./requests.cjs');
const { Scripts } = require('./scripts.cjs');
const { StacksFile } = require('./stacks-file.cjs');

/** A prime, so as not to fall in step with the service's timers. */
const SAMPLE_EVERY_MICROSECONDS = 9973;
const PROFILE_MS = 1000;
/** The profile that stays open grows, so it is replaced now and then. */
const PROFILES_BETWEEN_RENEWALS = 300;

/**
 * The worker's end of the channel to main-thread.cjs.
 * @param {import('node:worker_threads').MessagePort} port
 * @param {() => void} onClose
 */
function mainThreadAt(port, onClose) {
  /** @type {string[]} */
  const routes = [];
  /** @type {Map<string, (map: import('node:module').SourceMapPayload | null) => void>} */
  const waiting = new Map();
  port.on('message', (/** @type {import('./main-thread.cjs').Message} */ { close, route, url, map }) => {
    if (close) onClose();
    if (route) routes.push(route);
    if (url) waiting.get(url)?.(map ?? null);
  });
  return {
    routes,
    /** @param {number} number */
    keepProfiling: (number) => port.postMessage({ keepProfiling: number }),
    /** @type {import('./scripts.cjs').MapOf} */
    mapOf(url) {
      port.postMessage({ mapOf: url });
      return Promise.race([new Promise((resolve) => waiting.set(url, resolve)), sleep(PROFILE_MS)]);
    },
  };
}

/**
 * Records stacks until the process ends.
 * @param {import('./start.cjs').Settings & { stacksFile: string }} settings
 * @param {typeof import('./main-thread.cjs').shared} shared
 * @param {import('node:worker_threads').MessagePort} port
 * @param {() => void} onStarted
 */
async function sample({ readingsFile, stacksFile, ...folders }, { connection, requests }, port, onStarted) {
  if (Atomics.compareExchange(connection, 0, UNUSED, OPEN) !== UNUSED) return;
  const session = new Session();
  const close = () => {
    session.disconnect();
    Atomics.store(connection, 0, CLOSED);
    Atomics.notify(connection, 0);
  };
  const isOpen = () => Atomics.load(connection, 0) === OPEN;
  const mainThread = mainThreadAt(port, close);
  const scripts = new Scripts(folders, (why) => reportProblem(readingsFile, 'cannot give every line', why));
  const file = new StacksFile(stacksFile);

  try {
    session.connectToMainThread();
    await session.post('Profiler.enable');
    await session.post('Profiler.setSamplingInterval', { interval: SAMPLE_EVERY_MICROSECONDS });
    await session.post('Profiler.start');
    onStarted();
    for (let number = 0, fromMs = Date.now(); isOpen(); number++) {
      if (number % PROFILES_BETWEEN_RENEWALS === 0) mainThread.keepProfiling(number / PROFILES_BETWEEN_RENEWALS);
      await sleep(PROFILE_MS);
      const asked = nowMicroseconds();
      const [{ profile }] = await Promise.all([session.post('Profiler.stop'), session.post('Profiler.start')]);
      const toMs = Date.now();
      // V8's clock is not Node's on every system.
      const isSameClock = profile.endTime >= asked - 1 && profile.endTime <= nowMicroseconds() + 1;
      const routeOf = (/** @type {number} */ time) =>
        (isSameClock && mainThread.routes[routeAt(requests, time)]) || null;
      const urls = profile.nodes.map(({ callFrame }) => callFrame.url);
      await scripts.learn(urls, mainThread.mapOf);
      file.write(fromMs, toMs, stacksOf(profile, scripts, routeOf));
      fromMs = toMs;
    }
  } catch (error) {
    if (isOpen()) throw error;
  } finally {
    close();
  }
}

module.exports = { sample };
