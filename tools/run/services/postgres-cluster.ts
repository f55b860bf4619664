// A cluster is PostgreSQL's word for one server's data folder.
import { randomBytes } from 'node:crypto';
import { constants, cp, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { execa } from 'execa';
import { RunError } from '../../errors.js';
import { runChild, startChild, type Child, type Environment } from '../../process/child.js';
import { waitUntilReady } from '../../process/ready.js';
import { ensureTool, type Tool } from '../../setup/tools.js';
import { giveTree, handOver, type Account } from './postgres-account.js';
import { startThroughControl } from './postgres-control.js';
import { LOOPBACK, freePort } from './service.js';

export const ROLE = 'loadlab';
/** Every cluster has this one. */
export const DEFAULT_DATABASE = 'postgres';

const SETTINGS = [
  `listen_addresses=${LOOPBACK}`,
  'unix_socket_directories=',
  // Well above the bundled API's pool of 200, so that a variant can raise the pool.
  'max_connections=1000',
  // The data is thrown away, and a disk's moods would only disturb the measurement.
  'fsync=off',
];

export interface Cluster {
  tool: Tool;
  account: Account;
  /** The server's program, where the account can run it. */
  program: string;
  /** Holds `data`. */
  folder: string;
  password: string;
}

/** A cluster that is being served. */
export interface Postgres extends Cluster, Child {
  port: number;
}

const beside = (program: string, name: string): string => join(dirname(program), name + extname(program));

const launchOf = ({ tool, folder, account }: Cluster, logFile: string) => ({
  env: { ...tool.env, LC_ALL: 'C', TZ: 'GMT' },
  cwd: folder,
  logFile,
  user: account.user,
});

/** Makes an empty cluster in an empty folder, which then belongs to the account. */
export async function createCluster(folder: string, account: Account, logFile: string): Promise<Cluster> {
  const tool = await ensureTool('postgresql');
  const password = randomBytes(16).toString('hex');
  await writeFile(join(folder, 'password'), password);
  const cluster = { tool, account, folder, password, program: await handOver(folder, tool, account) };
  const login = ['-U', ROLE, '--pwfile=password', '--auth=scram-sha-256'];
  await runChild({
    ...launchOf(cluster, logFile),
    name: "PostgreSQL's initdb",
    command: beside(cluster.program, 'initdb'),
    args: ['-D', 'data', ...login, '--encoding=UTF8', '--no-sync', '--no-instructions'],
  });
  return cluster;
}

/** Copies a cluster that is not being served into an empty folder. The original has to stay, since it may hold the program. */
export async function copyCluster(cluster: Cluster, folder: string): Promise<Cluster> {
  const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
  await cp(join(cluster.folder, 'data'), join(folder, 'data'), options);
  if (cluster.account.user) await giveTree(folder, cluster.account.user);
  return { ...cluster, folder };
}

export async function serveCluster(
  cluster: Cluster,
  options: { logFile: string; settings?: string[]; throughControl?: boolean | undefined },
): Promise<Postgres> {
  const { logFile, settings = [], throughControl = process.platform === 'win32' } = options;
  const port = await freePort();
  const launch = { ...launchOf(cluster, logFile), name: 'PostgreSQL' };
  const args = ['-p', String(port), ...[...SETTINGS, ...settings].flatMap((setting) => ['-c', setting])];
  const child = throughControl
    ? await startThroughControl({ ...launch, command: beside(cluster.program, 'pg_ctl') }, args)
    : // SIGTERM would wait for every client to leave.
      startChild({ ...launch, command: cluster.program, args: ['-D', 'data', ...args], stopSignal: 'SIGINT' });
  const postgres = { ...cluster, ...child, port };
  await waitUntilReady(child, { check: async () => void (await query(postgres, 'SELECT 1')), timeoutSeconds: 60 });
  return postgres;
}

/** libpq's variables, which most drivers read too. Inherited ones are removed, since they lead to the user's own database. */
export function libpqVariables({ tool, port, password }: Postgres, database: string): Environment {
  return {
    ...Object.fromEntries(Object.entries(tool.env).filter(([name]) => name.startsWith('PG'))),
    PGHOST: LOOPBACK,
    PGPORT: String(port),
    PGUSER: ROLE,
    PGPASSWORD: password,
    PGDATABASE: database,
    PGSSLMODE: 'disable',
  };
}

/** How to start one of PostgreSQL's client programs on a database. */
export function client(postgres: Postgres, name: 'psql' | 'pg_restore', database: string) {
  const fixed = { LC_ALL: 'C', PGCLIENTENCODING: 'UTF8', PGGSSENCMODE: 'disable', PGCONNECT_TIMEOUT: '30' };
  return { command: beside(postgres.tool.command, name), env: { ...libpqVariables(postgres, database), ...fixed } };
}

export const PSQL_OPTIONS = ['--no-psqlrc', '--no-password', '--quiet'];

/** Gives a line for each row. */
export async function query(postgres: Postgres, sql: string, database = DEFAULT_DATABASE): Promise<string[]> {
  const { command, env } = client(postgres, 'psql', database);
  const args = [...PSQL_OPTIONS, '--tuples-only', '--no-align', '--command', sql];
  const { failed, stdout, stderr, shortMessage } = await execa(command, args, { env, lines: true, reject: false });
  if (failed) throw new RunError(`PostgreSQL did not answer: ${stderr?.[0] ?? shortMessage}`);
  return stdout;
}
