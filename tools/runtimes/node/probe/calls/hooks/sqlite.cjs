const { guarded } = require('../events.cjs');
const { beginQuery } = require('../record.cjs');
const { byReturn, replaceCallback, watch, wrap } = require('../wrap.cjs');

const beginText = (/** @type {unknown} */ _, /** @type {any[]} */ [sql]) => beginQuery('sqlite', sql);

/**
 * @param {object} prototype
 * @param {string} textKey
 */
function hookSynchronousStatement(prototype, textKey) {
  for (const name of ['run', 'get', 'all', 'iterate'].filter((each) => each in prototype)) {
    watch(prototype, name, (statement) => beginQuery('sqlite', statement[textKey]), byReturn);
  }
}

/** @param {any} Database */
function hookBetterSqlite({ prototype }) {
  watch(prototype, 'exec', beginText, byReturn);
  // Only a statement leads to its class.
  let isHooked = false;
  wrap(prototype, 'prepare', (prepare, database, args) => {
    const statement = Reflect.apply(prepare, database, args);
    if (!isHooked) guarded(() => hookSynchronousStatement(Object.getPrototypeOf(statement), 'source'));
    isHooked = true;
    return statement;
  });
}

/** @param {any} exports */
function hookNodeSqlite({ DatabaseSync, StatementSync }) {
  watch(DatabaseSync.prototype, 'exec', beginText, byReturn);
  hookSynchronousStatement(StatementSync.prototype, 'sourceSQL');
}

/** @param {any} exports */
function hookSqlite3({ Database, Statement }) {
  for (const name of ['run', 'get', 'all', 'each', 'exec']) {
    /** @type {Parameters<typeof watch>[3]} Without a callback for the end, adding one would keep errors from being thrown. */
    const follow = (end, args) => {
      const callbacks = args.filter((argument) => typeof argument === 'function');
      if (callbacks.length < (name === 'each' ? 2 : 1) || !replaceCallback(end, args)) end();
      return undefined;
    };
    watch(Database.prototype, name, beginText, follow);
    if (name !== 'exec') watch(Statement.prototype, name, ({ sql }) => beginQuery('sqlite', sql), follow);
  }
}

module.exports = { hookBetterSqlite, hookNodeSqlite, hookSqlite3 };
