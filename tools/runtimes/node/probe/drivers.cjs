// The libraries through which a service may reach a database, or another server by other means than HTTP/1.
const PACKAGE = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//;
/** Its own engine talks to the database, or calls an adapter on behalf of no request. The client may lie anywhere. */
const PRISMA_ENGINE = /prisma.*\/runtime\/(library|binary)\.[cm]?js$/;

/** @type {Record<string, string>} */
const ALIASES = { '@redis/client': 'redis', '@node-redis/client': 'redis' };
const DRIVERS = new Set(
  `pg pg-pool pg-native postgres mysql mysql2 mariadb better-sqlite3 sqlite3 ioredis iovalkey redis sequelize-pool tarn
  mongodb tedious msnodesqlv8 oracledb odbc ibm_db cassandra-driver couchbase neo4j-driver memcached memjs duckdb
  @duckdb/node-api libsql @libsql/client sql.js @electric-sql/pglite @neondatabase/serverless @valkey/valkey-glide
  @grpc/grpc-js node-libcurl`.split(/\s+/),
);

/** @param {string} path With forward slashes, or the name of one of Node's modules. */
function findDriver(path) {
  if (path === 'node:sqlite') return path;
  if (PRISMA_ENGINE.test(path)) return "Prisma's Rust engine";
  const name = PACKAGE.exec(path)?.[1] ?? '';
  return ALIASES[name] ?? (DRIVERS.has(name) ? name : undefined);
}

module.exports = { findDriver };
