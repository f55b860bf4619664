// All the recording is done by a worker, which goes on while the main thread is stuck.
const { subscribe } = require('node:diagnostics_channel');
const { basename, join, resolve } = require('node:path');
const { isMainThread, Worker } = require('node:worker_threads');
const { applyEnvFiles } = require('./env-file.cjs');
const { hideOption } = require('./node-options.cjs');
const { reportProblem } = require('./output.cjs');

const LAUNCHER =
  /^(npm|npx|npm-cli|npx-cli|yarn|yarnpkg|yarn-[\d.]+|pnpm|pnpx|corepack|nodemon|cross-env)(\.[cm]?js)?$/;
/** A script that ends sooner pays for no worker. */
const START_AFTER_MS = 100;

/** @typedef {{ readingsFile: string, stacksFile?: string, project: string, main?: string }} Settings */

/** Node's own inspector sessions would hear of the probe's profiles, and complain on stderr. */
function isProfiledByNode() {
  const { NODE_OPTIONS, NODE_V8_COVERAGE } = process.env;
  const flags = [...process.execArgv, NODE_OPTIONS].join(' ');
  return Boolean(NODE_V8_COVERAGE) || /--(cpu[-_]prof|experimental-test-coverage)\b/.test(flags);
}

/**
 * The main thread's idle loop would say nothing of a server on another thread.
 * @param {string} readingsFile
 */
function reportIfServing(readingsFile) {
  let hasReported = false;
  subscribe('http.server.request.start', () => {
    if (!hasReported) reportProblem(readingsFile, 'watches only the main thread', 'a worker thread serves requests.');
    hasReported = true;
  });
}

/**
 * @param {Settings} settings
 * @param {Int32Array} hasClients
 */
function startWorker(settings, hasClients) {
  /** @param {unknown} error */
  const fail = (error) => reportProblem(settings.readingsFile, 'stopped recording', error);
  try {
    const signs = require('./signs.cjs').watchMainThread();
    const helper = settings.stacksFile ? require('./main-thread.cjs') : undefined;
    const worker = new Worker(join(__dirname, 'recorder.cjs'), {
      workerData: { settings, signs, hasClients, shared: helper?.shared },
      // Without the service's own flags and preloads, and with no pipe to its output.
      execArgv: [],
      env: {},
      stdout: true,
      stderr: true,
    });
    worker.on('error', fail);
    helper?.serve(worker);
    worker.unref();
  } catch (error) {
    fail(error);
  }
}

/**
 * @param {string} hook The file that NODE_OPTIONS requires.
 * @param {string} readingsFile
 */
function start(hook, readingsFile) {
  const { LOADLAB_STACKS_FILE, LOADLAB_LOADED_FILE, LOADLAB_CALLS_FILE, LOADLAB_PROJECT } = process.env;
  // Resolved now, as the service may change its working folder.
  const settings = {
    readingsFile: resolve(readingsFile),
    stacksFile: LOADLAB_STACKS_FILE && resolve(LOADLAB_STACKS_FILE),
    project: resolve(LOADLAB_PROJECT ?? ''),
    main: process.argv[1],
  };
  const isLauncher = LAUNCHER.test(basename(process.argv[1] ?? ''));
  const option = isMainThread && hideOption(hook, isLauncher);
  if (option && process.env.NODE_OPTIONS === undefined) applyEnvFiles(option, settings.readingsFile);
  if (isLauncher) return;

  if (LOADLAB_LOADED_FILE) {
    require('./loaded.cjs').listLoadedFiles(resolve(LOADLAB_LOADED_FILE), (why) =>
      reportProblem(settings.readingsFile, 'cannot list the ES modules that were loaded', why),
    );
  }
  if (!isMainThread) return reportIfServing(settings.readingsFile);
  if (settings.stacksFile && isProfiledByNode()) {
    reportProblem(settings.readingsFile, 'samples no stacks', 'it would disturb --cpu-prof or NODE_V8_COVERAGE.');
    settings.stacksFile = undefined;
  }
  setTimeout(startWorker, START_AFTER_MS, settings, require('./clients.cjs').watchForClients()).unref();
  if (LOADLAB_CALLS_FILE) require('./calls/start.cjs').recordCalls(resolve(LOADLAB_CALLS_FILE), settings);
}

module.exports = { start };
