const { beginQuery, beginWait, release } = require('../record.cjs');
const { byCallbackOrPromise, endingCallback, watch, wrap } = require('../wrap.cjs');

/**
 * @param {import('../record.cjs').End} end
 * @param {any[]} args
 */
function followQuery(end, args) {
  const [query] = args;
  const hasCallbackArgument = args.some((argument) => typeof argument === 'function');
  if (hasCallbackArgument || !(query.submit || query.callback)) return byCallbackOrPromise(end, args);
  if (!query.submit) {
    args[0] = Object.create(query, { callback: { value: endingCallback(end, query.callback), writable: true } });
    return undefined;
  }
  // A cursor or a stream, to which the client passes the server's messages.
  for (const name of ['handleReadyForQuery', 'handleError']) {
    wrap(query, name, (handle, self, message) => (end(name === 'handleError'), Reflect.apply(handle, self, message)));
  }
  return undefined;
}

/** @param {any} Client */
function hookClient({ prototype }) {
  const begin = (/** @type {unknown} */ _, /** @type {any[]} */ [query]) =>
    beginQuery('postgresql', query?.text ?? query?.cursor?.text ?? query?.name ?? query);
  watch(prototype, 'query', begin, followQuery);
}

/** @param {any} Pool */
function hookPool({ prototype }) {
  // First, as a pool whose releases are not seen would seem to leak.
  watch(prototype, '_release', (_, [client]) => release(client));
  watch(prototype, 'connect', (pool) => beginWait(pool, 'pg.Pool', pool.options.max));
}

module.exports = { hookClient, hookPool };
