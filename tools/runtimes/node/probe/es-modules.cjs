// Node has no public list of the ES modules that it has loaded. A loader hook would change how they load, and the
// debugger would turn V8's compilation cache off, so this reads the loader's own cache.
const { register } = require('node:module');
const { readClosure } = require('./closures.cjs');

/** @typedef {Map<string, { javascript?: { module?: { getStatus(): number, getNamespace(): unknown } } }>} Jobs */

/** @type {Jobs | undefined} */
let jobs;

/**
 * This thread's ES modules, by URL. Throws on a Node that keeps them elsewhere.
 * @returns {Jobs}
 */
function esModuleJobs() {
  // One of the loader's functions has Node's private `require` in its scope.
  return (jobs ??= readClosure(register, 'require')('internal/modules/esm/loader').getOrInitializeCascadedLoader()
    .loadCache);
}

const esModules = () => [...esModuleJobs().keys()];

module.exports = { esModuleJobs, esModules };
