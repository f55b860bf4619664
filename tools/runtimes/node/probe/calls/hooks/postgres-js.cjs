// postgres.js keeps its pool and its connections in closures. All that shows is the query, which is `active` for as
// long as a connection works on it.
const { readClosure } = require('../../closures.cjs');
const { guarded } = require('../events.cjs');
const { beginQuery, beginWait, findCaller, release } = require('../record.cjs');
const { watch, wrap } = require('../wrap.cjs');

const NAME = 'postgres.js pool';
/** In the text of the handler that takes a connection from the pool, in version 3 or 4. A transaction's has one already. */
const TAKES_CONNECTION = /\bopen\.length\b|\bpool\.query\(q\)/;

/** @type {WeakMap<Function, { max: number }>} */
const optionsByHandler = new WeakMap();
/** @type {WeakSet<object>} The options of pools. */
const withHookedLeases = new WeakSet();
/** @type {WeakMap<object, object>} In version 3: by connection, the query that began its transaction. */
const transactions = new WeakMap();

/** @param {any} handler */
function readOptions(handler) {
  if (!optionsByHandler.has(handler)) optionsByHandler.set(handler, handler.options ?? readClosure(handler, 'options'));
  return optionsByHandler.get(handler);
}

/**
 * From version 4, a transaction or a reservation leases its connection.
 * @param {any} handler
 */
function hookLeases(handler) {
  const { options } = handler;
  if (!options || withHookedLeases.has(options)) return;
  withHookedLeases.add(options);
  watch(readClosure(handler, 'pool'), 'lease', () => {
    const end = beginWait(options, NAME, options.max);
    return (hasFailed, lease) => {
      if (lease) guarded(() => watch(lease, 'release', () => release(lease)));
      end?.(hasFailed, lease);
    };
  });
}

/**
 * @param {any} object
 * @param {string} key
 * @param {() => void} onSet
 */
function observe(object, key, onSet) {
  let value = object[key];
  const set = (/** @type {unknown} */ next) => void ((value = next), guarded(onSet));
  Object.defineProperty(object, key, { get: () => value, set, enumerable: true, configurable: true });
}

/** @param {any} query */
function follow(query) {
  const caller = findCaller();
  const { handler } = query;
  // The driver's own queries go straight to a connection.
  if (!caller || handler.name === 'execute' || handler.length === 0) return;
  hookLeases(handler);
  const pool = TAKES_CONNECTION.test(`${handler}`) && readOptions(handler);
  let endWait = pool ? beginWait(pool, NAME, pool.max, caller) : undefined;
  /** @type {import('../record.cjs').End | undefined} */
  let endQuery;

  const finish = (hasFailed = false) => {
    endWait?.(true);
    endQuery?.(hasFailed);
    if (query.options.onexecute && !hasFailed) transactions.set(query.state, query);
    else release(query);
    if (/^(commit|rollback|prepare transaction .*)$/.test(query.string))
      release(transactions.get(query.state) ?? query);
  };
  const update = () => {
    if (endQuery && !query.active) finish();
    const text = query.parts ? 'BATCH' : (query.built?.text ?? query.string);
    if (endQuery || !query.active || text === undefined) return;
    endWait?.(false, query);
    endWait = undefined;
    endQuery = beginQuery('postgresql', text, caller);
  };
  for (const key of ['active', 'string']) observe(query, key, update);
  for (const name of ['resolve', 'reject']) {
    wrap(query, name, (settle, self, args) => {
      guarded(() => finish(name === 'reject'));
      return Reflect.apply(settle, self, args);
    });
  }
}

/** @param {any} exports */
function hookPostgresJs({ Query: { prototype } }) {
  wrap(prototype, 'handle', (handle, query, args) => {
    if (!query.executed) guarded(() => follow(query));
    return Reflect.apply(handle, query, args);
  });
}

module.exports = { hookPostgresJs };
