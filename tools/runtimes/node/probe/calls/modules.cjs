// Hooks each driver as it is loaded, and names those that stay without a hook.
const Module = require('node:module');
const { fileURLToPath } = require('node:url');
const { findDriver } = require('../drivers.cjs');
const { esModuleJobs } = require('../es-modules.cjs');
const { listBundled } = require('./bundled.cjs');
const { hooks } = require('./hooks/list.cjs');
const { guarded, write } = require('./events.cjs');
const { noteCompiled } = require('./frames.cjs');
const { wrap } = require('./wrap.cjs');

/** V8's status of a module that has run. */
const EVALUATED = 4;

/** @type {Map<string, 'loaded' | 'hooked' | 'broken' | 'named'>} */
const drivers = new Map();
/** @type {Set<string>} */
const seen = new Set();

/**
 * @param {string} name A path, a URL, or the name of one of Node's modules.
 * @param {() => unknown} readExports
 */
function onLoaded(name, readExports) {
  const path = name.replaceAll('\\', '/');
  const driver = findDriver(path);
  if (!driver) return;
  if (!drivers.has(driver)) drivers.set(driver, 'loaded');
  const [, hook] = hooks[driver]?.find(([file]) => file.test(path)) ?? [];
  try {
    if (hook && hook(readExports()) !== false && drivers.get(driver) === 'loaded') drivers.set(driver, 'hooked');
  } catch {
    // A version that is built in another way.
    drivers.set(driver, 'broken');
  }
}

function watchCommonJs() {
  wrap(Module.prototype, '_compile', (compile, module, args) => {
    const [code, file] = args;
    guarded(() => noteCompiled(file, code));
    const result = Reflect.apply(compile, module, args);
    seen.add(file);
    guarded(() => onLoaded(file, () => module.exports));
    return result;
  });
}

let [builtinCount, jobCount] = [0, 0];

/** Node's own modules, which may warn when they are loaded, so the probe must not be the first to do that. */
function findNewBuiltins() {
  /** @type {string[]} */
  const loaded = Reflect.get(process, 'moduleLoadList');
  for (const entry of loaded.slice(builtinCount)) {
    const name = entry.replace('NativeModule ', 'node:');
    onLoaded(name, () => require(name));
  }
  builtinCount = loaded.length;
}

/** A Node that keeps them elsewhere is asked only once. */
let canListJobs = true;

function findNewEsModules() {
  const jobs = canListJobs ? guarded(esModuleJobs) : undefined;
  canListJobs = jobs !== undefined;
  if (!jobs || jobs.size === jobCount) return;
  jobCount = jobs.size;
  for (const [url, { javascript: job }] of jobs) {
    if (!job || !url.startsWith('file:') || seen.has(url)) continue;
    if ((job.module?.getStatus() ?? 0) < EVALUATED) {
      jobCount = 0;
      continue;
    }
    seen.add(url);
    // A CommonJS module that was imported has a job too.
    if (!seen.has(fileURLToPath(url))) onLoaded(url, () => job.module?.getNamespace());
  }
}

/** Node announces neither ES modules nor its own, so they are looked for as each request begins. */
function catchUp() {
  findNewBuiltins();
  guarded(findNewEsModules);
  for (const driver of listBundled([...drivers.keys()])) if (!drivers.has(driver)) drivers.set(driver, 'loaded');
  for (const [driver, state] of drivers) {
    if (state === 'hooked' || state === 'named') continue;
    write('unhooked', { driver });
    drivers.set(driver, 'named');
  }
}

module.exports = { catchUp, watchCommonJs };
