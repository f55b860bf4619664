const mysql = require('./mysql.cjs');
const pg = require('./pg.cjs');
const pools = require('./pools.cjs');
const { hookPostgresJs } = require('./postgres-js.cjs');
const redis = require('./redis.cjs');
const sqlite = require('./sqlite.cjs');

/**
 * For drivers of ../../drivers.cjs: the files to hook. A hook gets the exports, and throws if they are not as it expects.
 * @type {Record<string, [RegExp, (exports: any) => unknown][]>}
 */
const hooks = {
  pg: [[/\/lib\/client\.js$/, pg.hookClient]],
  'pg-pool': [[/\/pg-pool\/index\.js$/, pg.hookPool]],
  postgres: [[/\/src\/query\.js$/, hookPostgresJs]],
  mysql: [
    [/\/lib\/Connection\.js$/, mysql.hookConnection],
    [/\/lib\/Pool\.js$/, (Pool) => mysql.hookPool(Pool, 'mysql pool')],
  ],
  mysql2: [
    [/\/lib\/(base\/)?connection\.js$/, mysql.hookConnection],
    [/\/lib\/(base\/)?pool\.js$/, (Pool) => mysql.hookPool(Pool, 'mysql2 pool')],
  ],
  'better-sqlite3': [[/\/lib\/index\.js$/, sqlite.hookBetterSqlite]],
  sqlite3: [[/\/lib\/sqlite3\.js$/, sqlite.hookSqlite3]],
  'node:sqlite': [[/^node:/, sqlite.hookNodeSqlite]],
  ioredis: [
    [/\/built\/(Redis|redis\/index)\.js$/, redis.hookIoredis],
    [/\/built\/[Pp]ipeline\.js$/, redis.hookPipeline],
  ],
  redis: [
    [/\/client\/commands-queue\.js$/, redis.hookNodeRedis],
    [/\/redis\/index\.js$/, redis.hookOldNodeRedis],
  ],
  'sequelize-pool': [[/\/lib\/Pool\.js$/, pools.hookSequelizePool]],
  tarn: [[/\/(dist|lib)\/Pool\.js$/, pools.hookTarn]],
};

module.exports = { hooks };
