// Loaded with --require, before the service's code. All the recording is done by a worker, which goes on while the
// main thread is stuck.
const { basename, join, resolve } = require('node:path');
const { isMainThread, Worker } = require('node:worker_threads');
const { reportProblem } = require('./output.cjs');

const LAUNCHER =
  /^(npm|npx|npm-cli|npx-cli|yarn|yarnpkg|yarn-[\d.]+|pnpm|pnpx|corepack|nodemon|cross-env)(\.[cm]?js)?$/;
/** A script that ends sooner pays for no worker. */
const START_AFTER_MS = 100;

/** @typedef {{ readingsFile: string, stacksFile?: string, project: string }} Settings */

/** @param {Settings} settings */
function start(settings) {
  /** @param {unknown} error */
  const fail = (error) => reportProblem(settings.readingsFile, 'stopped recording', error);
  try {
    const signs = require('./signs.cjs').watchMainThread();
    const remote = settings.stacksFile ? require('./remote.cjs') : undefined;
    const worker = new Worker(join(__dirname, 'recorder.cjs'), {
      workerData: { settings, signs, connection: remote?.connection },
      // Without the service's own flags and preloads.
      execArgv: [],
      env: {},
    });
    worker.on('error', fail).unref();
    remote?.serve(worker);
  } catch (error) {
    fail(error);
  }
}

const { LOADLAB_PROBE_FILE, LOADLAB_STACKS_FILE, LOADLAB_LOADED_FILE, LOADLAB_PROJECT } = process.env;
if (LOADLAB_PROBE_FILE && !LAUNCHER.test(basename(process.argv[1] ?? ''))) {
  // Resolved now, as the service may change its working folder.
  const settings = {
    readingsFile: resolve(LOADLAB_PROBE_FILE),
    stacksFile: LOADLAB_STACKS_FILE && resolve(LOADLAB_STACKS_FILE),
    project: resolve(LOADLAB_PROJECT ?? ''),
  };
  if (LOADLAB_LOADED_FILE) {
    require('./loaded.cjs').listLoadedFiles(resolve(LOADLAB_LOADED_FILE), (why) =>
      reportProblem(settings.readingsFile, 'cannot list the ES modules that were loaded', why),
    );
  }
  if (isMainThread) setTimeout(start, START_AFTER_MS, settings).unref();
}
