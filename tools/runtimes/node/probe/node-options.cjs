// Tools such as dotenv leave a variable alone if it is set, so the service must see the NODE_OPTIONS that it would have
// without the probe. The probe's option is put back for each process that it starts.
const { ChildProcess } = require('node:child_process');
const { existsSync, realpathSync } = require('node:fs');

const REQUIRE = /(?:--require|-r)[ =](?:"((?:[^"\\]|\\.)*)"|(\S+))/g;
/** Node would not be allowed to read the probe, and older ones then do not start. */
const CONFINED = /--(experimental-)?permission\b|--experimental-policy\b/;
const PREFIX = 'NODE_OPTIONS=';

/** @typedef {{ args?: string[], envPairs?: string[] }} Launch */

/**
 * @param {Launch} launch
 * @param {string} option
 * @param {boolean} isLauncher What it starts is the service, of which loadlab must learn why it has no probe.
 */
function addOption(launch, option, isLauncher) {
  const { args = [], envPairs = [] } = launch;
  const own = envPairs.find((pair) => pair.startsWith(PREFIX));
  const isWatched = envPairs.some((pair) => pair.startsWith('LOADLAB_PROBE_FILE='));
  if (!isWatched || own?.includes(option)) return;
  if (!isLauncher && CONFINED.test(`${args.join(' ')} ${own}`)) return;
  const value = own === undefined ? option : `${option} ${own.slice(PREFIX.length)}`;
  launch.envPairs = [...envPairs.filter((pair) => pair !== own), PREFIX + value];
}

/** All of `spawnSync`, `execSync` and `execFileSync` go through this object. */
function synchronousSpawner() {
  const before = Object.getOwnPropertyDescriptor(process, 'noDeprecation');
  Reflect.set(process, 'noDeprecation', true);
  try {
    return Reflect.get(process, 'binding')('spawn_sync');
  } finally {
    if (before) Object.defineProperty(process, 'noDeprecation', before);
    else Reflect.deleteProperty(process, 'noDeprecation');
  }
}

/**
 * Gives the option that loaded `hook`, if NODE_OPTIONS had it.
 * @param {string} hook
 * @param {boolean} isLauncher
 */
function hideOption(hook, isLauncher) {
  const all = process.env.NODE_OPTIONS ?? '';
  const [option] =
    [...all.matchAll(REQUIRE)].find(([, quoted, bare]) => {
      const path = quoted?.replace(/\\(.)/g, '$1') ?? bare ?? '';
      return existsSync(path) && realpathSync(path) === realpathSync(hook);
    }) ?? [];
  if (!option) return undefined;

  for (const spawner of [ChildProcess.prototype, synchronousSpawner()]) {
    const original = spawner.spawn;
    spawner.spawn = function spawn(/** @type {Launch} */ launch) {
      if (launch) addOption(launch, option, isLauncher);
      return original.call(this, launch);
    };
  }
  if (all === option) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = all.replace(all.includes(`${option} `) ? `${option} ` : option, '');
  return option;
}

module.exports = { hideOption };
