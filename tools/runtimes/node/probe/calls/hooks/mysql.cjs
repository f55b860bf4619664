// mysql, and mysql2, whose promises stand on the same classes.
const { beginQuery, beginWait, release } = require('../record.cjs');
const { endingCallback, endOnEvents, replaceCallback, watch } = require('../wrap.cjs');

/**
 * @param {import('../record.cjs').End} end
 * @param {any[]} args
 */
function followQuery(end, args) {
  // A pool passes a command that already holds the callback.
  const [command] = args;
  const key = ['onResult', '_callback'].find((name) => typeof command[name] === 'function');
  if (key) command[key] = endingCallback(end, command[key]);
  if (key || replaceCallback(end, args)) return undefined;
  return (/** @type {any} */ emitter) => (emitter ? endOnEvents(end, emitter, ['end']) : end());
}

/**
 * Newer versions of mysql2 derive the class from one in lib/base/, which has the methods.
 * @param {any} Connection
 */
function hookConnection({ prototype }) {
  const names = ['query', 'execute'].filter((name) => Object.hasOwn(prototype, name));
  for (const name of names) watch(prototype, name, (_, [sql]) => beginQuery('mysql', sql?.sql ?? sql), followQuery);
  return names.length > 0;
}

/** @type {WeakSet<object>} A pool asks itself again on behalf of a callback that has waited. */
const waiting = new WeakSet();

/**
 * @param {any} Pool
 * @param {string} name
 */
function hookPool({ prototype }, name) {
  if (!Object.hasOwn(prototype, 'getConnection')) return false;
  watch(prototype, 'releaseConnection', (_, [connection]) => release(connection));
  watch(
    prototype,
    'getConnection',
    (pool, [callback]) => (waiting.has(callback) ? undefined : beginWait(pool, name, pool.config.connectionLimit)),
    (end, args) => void (replaceCallback(end, args) && waiting.add(args[0])),
  );
  return true;
}

module.exports = { hookConnection, hookPool };
