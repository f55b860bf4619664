// Loads a seed: SQL for psql, gzipped or not, or an archive of pg_dump.
import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { unlessInterrupted } from '../../caller.js';
import { InputError, messageOf } from '../../errors.js';
import { startChild, type Launch } from '../../process/child.js';
import { maskOutput } from '../../process/log.js';
import { inScope } from '../scope.js';
import { PSQL_OPTIONS, client, query, type Postgres } from './postgres-cluster.js';

export interface Seed {
  path: string;
  /** Where psql's `\i` and `\copy` start from. */
  folder: string;
}

const DATABASE = 'loadlab';

const PSQL_ERROR = /^psql:.*?: (ERROR|FATAL|error): /;
/** What a dump says of the server that it came from. The service connects as a superuser, so it needs no owner or grant. */
const HARMLESS =
  /ERROR: +(role ".*" does not exist|schema "public" already exists|unrecognized configuration parameter "transaction_timeout")$/;

/** This fails in a transaction that a seed has left open, which would be rolled back without a word. */
const LAST_COMMAND = 'DISCARD ALL';

const TABLES = `SELECT 1 FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema') LIMIT 1`;
const OTHER_DATABASES = `SELECT datname FROM pg_database WHERE NOT datistemplate AND datname <> '${DATABASE}'`;

const headOf = (path: string): Promise<Buffer> => buffer(createReadStream(path, { end: 511 }));

async function isArchive(path: string): Promise<boolean> {
  if (statSync(path).isDirectory()) return true;
  return /^(PGDMP|toc\.dat\0)/.test((await headOf(path)).toString('latin1'));
}

async function unzipped(path: string, scratchFolder: string): Promise<string> {
  if (statSync(path).isDirectory() || !(await headOf(path)).toString('latin1').startsWith('\x1f\x8b')) return path;
  const copy = join(scratchFolder, basename(path, '.gz'));
  await pipeline(createReadStream(path), createGunzip(), createWriteStream(copy));
  return copy;
}

/** Gives the first error. psql itself can stop at every error or at none, and then exits with 0. */
async function firstErrorOf(launch: Launch): Promise<string | undefined> {
  let error: string | undefined;
  const child = startChild({
    ...launch,
    onLine(line) {
      if (error || !PSQL_ERROR.test(line) || HARMLESS.test(line)) return;
      error = `\n  | ${maskOutput(line.replace(/^psql: ?/, ''))}`;
      void child.stop();
    },
  });
  const { exitCode, description } = await unlessInterrupted(child.ended).finally(child.stop);
  if (!error && child.lastOutput().includes(`${LAST_COMMAND} cannot run`)) return ' It has a BEGIN without a COMMIT.';
  return error ?? (exitCode === 0 ? undefined : ` ${launch.name} ${description}.${child.lastOutput()}`);
}

function restore(postgres: Postgres, { path, folder }: Seed, logFile: string): Promise<string | undefined> {
  return inScope(async ({ scratchFolder }) => {
    const file = await unzipped(path, scratchFolder);
    const [name, args] = (await isArchive(file))
      ? (['pg_restore', ['--no-password', '--no-owner', '--no-acl', '--exit-on-error', '-d', DATABASE, file]] as const)
      : (['psql', [...PSQL_OPTIONS, '--set=ON_ERROR_ROLLBACK=on', '--file', file, '--command', LAST_COMMAND]] as const);
    return firstErrorOf({ ...client(postgres, name, DATABASE), name, args, cwd: folder, logFile });
  }).catch((error: unknown) => {
    if (!(error instanceof Error && 'errno' in error)) throw error;
    return ` It cannot be read (${messageOf(error)}).`;
  });
}

/** A dump made with --create, or by pg_dumpall, makes its own database. */
async function findFilled(postgres: Postgres, { path }: Seed): Promise<string> {
  const hasTables = async (database: string) => (await query(postgres, TABLES, database)).length > 0;
  if (await hasTables(DATABASE)) return DATABASE;
  const filled: string[] = [];
  for (const name of await query(postgres, OTHER_DATABASES)) if (await hasTables(name)) filled.push(name);
  if (filled.length <= 1) return filled[0] ?? DATABASE;
  throw new InputError(`The seed ${path} fills several databases: ${filled.join(', ')}. Dump only the service's.`);
}

/** Makes the service's database, and gives its name. */
export async function loadSeed(postgres: Postgres, seed: Seed | undefined, logFile: string): Promise<string> {
  await query(postgres, `CREATE DATABASE ${DATABASE}`);
  if (!seed) return DATABASE;
  if (!existsSync(seed.path))
    throw new InputError(`There is no seed ${seed.path}. Its path is relative to the scenario.`);
  const error = await restore(postgres, seed, logFile);
  if (error) throw new InputError(`The seed ${seed.path} failed, so nothing was run.${error}`);
  const database = await findFilled(postgres, seed);
  // Without statistics and a visibility map, queries get other plans than in a database that has been in use.
  await query(postgres, 'VACUUM (ANALYZE)', database);
  return database;
}
