// The worker's entry point.
const { availableParallelism } = require('node:os');
const { parentPort, workerData } = require('node:worker_threads');
const { appendReading, reportProblem } = require('./output.cjs');
const { signsReader } = require('./signs.cjs');

const READING_EVERY_MS = 500;

/** @type {{ settings: import('./start.cjs').Settings, signs: BigInt64Array, hasClients: Int32Array, shared: typeof import('./main-thread.cjs').shared }} */
const { settings, signs, hasClients, shared } = workerData;
const readSigns = signsReader(signs);

/** Linux tells it through a file, which a service that has used up its descriptors cannot open. */
function residentBytes() {
  try {
    return process.memoryUsage.rss();
  } catch {
    return undefined;
  }
}

function record() {
  const { user, system } = process.cpuUsage();
  appendReading(settings.readingsFile, {
    cpuSeconds: (user + system) / 1e6,
    processors: availableParallelism(),
    parallelism: 1,
    memoryBytes: residentBytes(),
    hasClients: hasClients[0] ? true : undefined,
    ...readSigns(),
  });
}

/** @param {string} stacksFile */
async function recordStacks(stacksFile) {
  // Loaded late, as a Node that was built without the inspector can still give readings.
  if (parentPort) await require('./sampler.cjs').sample({ ...settings, stacksFile }, shared, parentPort, record);
}

setInterval(record, READING_EVERY_MS);
if (settings.stacksFile) {
  recordStacks(settings.stacksFile).catch((error) => reportProblem(settings.readingsFile, 'stopped sampling', error));
} else {
  record();
}
