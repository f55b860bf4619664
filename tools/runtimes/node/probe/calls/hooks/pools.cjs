// The pools that ORMs keep for themselves, around single connections of a driver.
const { beginWait, release } = require('../record.cjs');
const { endingPromise, watch } = require('../wrap.cjs');

/** @param {any} exports */
function hookSequelizePool(exports) {
  const { prototype } = exports.Pool ?? exports;
  for (const name of ['release', 'destroy']) watch(prototype, name, (_, [connection]) => release(connection));
  watch(prototype, 'acquire', (pool) => beginWait(pool, 'Sequelize pool', pool.maxSize));
}

/** @param {any} exports */
function hookTarn({ Pool: { prototype } }) {
  watch(prototype, 'release', (_, [connection]) => release(connection));
  watch(
    prototype,
    'acquire',
    (pool) => beginWait(pool, 'knex pool (tarn)', pool.max),
    (end) => (pending) => void (pending.promise = endingPromise(end, pending.promise)),
  );
}

module.exports = { hookSequelizePool, hookTarn };
