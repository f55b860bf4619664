// postgres.js keeps its pool and its connections in closures. All that shows is the query, which is `active` for as
// long as a connection works on it.
const { readClosure } = require('../../closures.cjs');
const { guarded } = require('../events.cjs');
const { beginQuery, beginWait, findCaller, release } = require('../record.cjs');
const { wrap } = require('../wrap.cjs');

/** @type {WeakMap<Function, { max: number } | null>} */
const pools = new WeakMap();
/** @type {WeakMap<object, object>} By connection, the query that began its transaction. */
const transactions = new WeakMap();

/**
 * The options of the pool that a handler takes a connection from. That of a transaction has one already.
 * @param {Function} handler
 */
function findPool(handler) {
  if (!pools.has(handler)) pools.set(handler, /\bopen\b/.test(`${handler}`) ? readClosure(handler, 'options') : null);
  return pools.get(handler);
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
  // The driver's own queries go straight to a connection's `execute`.
  if (!caller || query.handler.name === 'execute') return;
  const pool = findPool(query.handler);
  let endWait = pool ? beginWait(pool, 'postgres.js pool', pool.max, caller) : undefined;
  /** @type {import('../record.cjs').End | undefined} */
  let endQuery;

  const finish = (hasFailed = false) => {
    endWait?.(true);
    endQuery?.(hasFailed);
    if (query.options.onexecute && !hasFailed) transactions.set(query.state, query);
    else release(query);
    if (/^(commit|rollback|prepare transaction .*)$/.test(query.string)) release(transactions.get(query.state) ?? query);
  };
  const update = () => {
    if (endQuery && !query.active) finish();
    if (endQuery || !query.active || query.string === undefined) return;
    endWait?.(false, query);
    endWait = undefined;
    endQuery = beginQuery('postgresql', query.string, caller);
  };
  for (const key of ['active', 'string']) observe(query, key, update);
  wrap(query, 'reject', (reject, self, args) => (guarded(() => finish(true)), Reflect.apply(reject, self, args)));
}

/** @param {any} exports */
function hookPostgresJs({ Query: { prototype } }) {
  wrap(prototype, 'handle', (handle, query, args) => {
    if (!query.executed) guarded(() => follow(query));
    return Reflect.apply(handle, query, args);
  });
}

module.exports = { hookPostgresJs };
