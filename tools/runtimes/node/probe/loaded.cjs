// Lists the files of code that the service has loaded, which shows whose code a run has tested.
const { appendFileSync, readFileSync, realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { isAbsolute, sep } = require('node:path');
const { fileURLToPath } = require('node:url');
const { isMainThread } = require('node:worker_threads');
const { esModules } = require('./es-modules.cjs');

const { cache } = createRequire(__filename);

const FIRST_AFTER_MS = 100;
const EVERY_MS = 500;

/**
 * @template Value
 * @param {() => Value} action
 */
function unlessItFails(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * @param {string} file
 * @param {(why: unknown) => void} onProblem
 */
function listLoadedFiles(file, onProblem) {
  /** @type {Set<string>} Paths and URLs, as the loaders have them. */
  const seen = new Set();
  /** @type {Set<string>} */
  const written = new Set();
  let readEsModules = esModules;

  const names = () => {
    const commonJs = Object.keys(cache);
    try {
      return [...commonJs, ...readEsModules()];
    } catch (error) {
      readEsModules = () => [];
      onProblem(error);
      return commonJs;
    }
  };

  const appendNew = () => {
    const fresh = names().filter((name) => !seen.has(name) && seen.add(name));
    if (fresh.length === 0) return;
    // Threads share no memory of what the process has written.
    if (!isMainThread)
      for (const line of unlessItFails(() => readFileSync(file, 'utf8'))?.split('\n') ?? []) written.add(line);
    const lines = fresh
      .map((name) => (name.startsWith('file:') ? fileURLToPath(name) : name))
      .filter((path) => isAbsolute(path) && !path.startsWith(__dirname + sep))
      .map((path) => unlessItFails(() => realpathSync.native(path)) ?? path)
      .filter((path) => !written.has(path) && written.add(path));
    if (lines.length > 0) appendFileSync(file, `${lines.join('\n')}\n`);
  };

  const update = () => unlessItFails(appendNew);
  setTimeout(update, FIRST_AFTER_MS).unref();
  setInterval(update, EVERY_MS).unref();
  process.on('exit', update);
}

module.exports = { listLoadedFiles };
