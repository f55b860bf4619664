// The three kinds of call. Each `begin` gives the function that ends it, or nothing inside a driver.
const { currentContext, INSIDE_DRIVER, traceHere } = require('./context.cjs');
const { begin, write } = require('./events.cjs');
const { findOwnFrames } = require('./frames.cjs');

const LONGEST_STATEMENT = 8000;

/**
 * @typedef {{ request: number | null, frames: import('./frames.cjs').Frame[] }} Caller
 * @typedef {(hasFailed?: boolean, result?: any) => void} End
 */

/** @returns {Caller | undefined} */
function findCaller() {
  const context = currentContext();
  if (context === INSIDE_DRIVER) return undefined;
  const request = context?.request;
  return {
    request: request?.traces ? request.id : null,
    frames: findOwnFrames(traceHere(context)).frames,
  };
}

/**
 * @param {string} system
 * @param {unknown} text
 * @returns {End | undefined}
 */
function beginQuery(system, text, caller = findCaller()) {
  if (typeof text !== 'string') return undefined;
  return caller && begin('query', { system, statement: text.slice(0, LONGEST_STATEMENT), ...caller }).end;
}

/**
 * @param {string} method
 * @param {string} origin
 * @param {string} target A path, or for a proxy a whole URL.
 * @returns {End | undefined}
 */
function beginHttp(method, origin, target) {
  const whole = /^https?:\/\//.test(target) ? target : origin + (target.startsWith('/') ? target : '/');
  const [url, caller] = [new URL(whole), findCaller()];
  return caller && begin('http', { method, url: url.origin + url.pathname, ...caller }).end;
}

/** @type {WeakMap<object, number>} */
const poolIds = new WeakMap();
let lastPoolId = 0;
/** @type {WeakMap<object, number>} The event by which each connection is out. */
const loans = new WeakMap();

/**
 * @param {object} pool
 * @param {string} name
 * @param {unknown} most
 * @returns {End | undefined} Its result is the connection.
 */
function beginWait(pool, name, most, caller = findCaller()) {
  if (!caller) return undefined;
  if (!poolIds.has(pool)) poolIds.set(pool, ++lastPoolId);
  // To some pools, 0 means no limit.
  const size = Number.isFinite(Number(most)) && Number(most) > 0 ? Number(most) : null;
  const { id, end } = begin('pool', { pool: name, poolId: poolIds.get(pool), size, ...caller });
  return (hasFailed, connection) => {
    end(hasFailed);
    if (hasFailed) return;
    // A pool of plain values lends nothing that can be followed.
    if (Object(connection) === connection) loans.set(connection, id);
    else write('release', { id });
  };
}

/** @param {object} connection */
function release(connection) {
  const id = loans.get(connection);
  if (loans.delete(connection)) write('release', { id });
}

module.exports = { beginHttp, beginQuery, beginWait, findCaller, release };
