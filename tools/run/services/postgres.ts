import { postgresAccount } from './postgres-account.js';
import { DEFAULT_DATABASE, ROLE, createCluster, query, serveCluster } from './postgres-cluster.js';
import { LOOPBACK, type Service, startInTempFolder } from './service.js';

const CREATE_TABLE = `CREATE TABLE products AS SELECT id, 'Product ' || id AS name FROM generate_series(1, 5) AS id`;

/** Starts a server with the table that the bundled API reads. `env` points the API at it. */
export async function startPostgres(options: {
  logFile: string;
  throughControl?: boolean;
}): Promise<Service & { env: Record<string, string> }> {
  const account = await postgresAccount();
  const { child, stop } = await startInTempFolder(account.tempFolder, 'postgresql', async (folder) =>
    serveCluster(await createCluster(folder, account, options.logFile), { ...options, settings: ['autovacuum=off'] }),
  );
  await query(child, CREATE_TABLE).catch((error: unknown) => stop().then(() => Promise.reject(error)));

  const { tool, port, password } = child;
  // Spelled out, so that no inherited PG variable can lead to another database.
  const address = `host=${LOOPBACK} hostaddr=${LOOPBACK} port=${port} dbname=${DEFAULT_DATABASE} user=${ROLE}`;
  const connection = `${address} sslmode=disable gssencmode=disable options='' connect_timeout=30 password=${password}`;
  const env = { LOADLAB_DATABASE: connection, LOADLAB_LIBPQ: tool.env.LOADLAB_LIBPQ ?? '' };
  return { child, stop, version: tool.version, env };
}
