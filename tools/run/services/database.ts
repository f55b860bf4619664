// The scenario's `postgres`. A seed is loaded once a batch. Each run gets a server of its own on a copy of that whole
// cluster, so not even a role or a setting that a migration makes can reach another run.
import { AsyncLocalStorage } from 'node:async_hooks';
import { existsSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { say } from '../../caller.js';
import { UnsupportedError } from '../../errors.js';
import type { Environment } from '../../process/child.js';
import { knownSecrets } from '../../process/secrets.js';
import { temporaryFolder } from '../../process/temporary.js';
import type { BatchPlan } from '../../scenario/plan/plan.js';
import type { VariantPlan } from '../../scenario/plan/variant-plan.js';
import { batchFiles } from '../../store/layout.js';
import { inScope, type Scope } from '../scope.js';
import { postgresAccount } from './postgres-account.js';
import * as clusters from './postgres-cluster.js';
import { loadSeed, type Seed } from './seed.js';
import { LOOPBACK, startInTempFolder, type Service } from './service.js';

interface Seeded {
  cluster: clusters.Cluster;
  database: string;
}

const seeds = new AsyncLocalStorage<(plan: VariantPlan) => Promise<Seeded>>();

/** Each side of --against has its own tree's seed, since a branch may change the schema there; failing that, the working tree's. */
function findSeed({ settings, folder: own }: VariantPlan, { file }: BatchPlan): Seed | undefined {
  const seed = settings.postgres?.seed;
  if (seed === undefined) return undefined;
  const folder = existsSync(resolve(own, seed)) ? own : file.folder;
  return { path: resolve(folder, seed), folder };
}

async function createSeeded(seed: Seed | undefined, logFile: string, { onStop }: Scope): Promise<Seeded> {
  const account = await postgresAccount();
  const { folder, remove } = await temporaryFolder('loadlab-seed-', account.tempFolder);
  onStop(remove);
  const cluster = await clusters.createCluster(folder, account, logFile);
  knownSecrets().add({ text: cluster.password, shown: '${PGPASSWORD}' });
  // The write-ahead log is copied with the rest.
  const postgres = await clusters.serveCluster(cluster, { logFile, settings: ['max_wal_size=80MB', 'autovacuum=off'] });
  try {
    return { cluster, database: await loadSeed(postgres, seed, logFile) };
  } finally {
    await postgres.stop();
  }
}

/** Loads every seed of a batch before `work`, so that a bad one stops it before any load. */
export function withSeeds<Value>(batch: BatchPlan, batchFolder: string, work: () => Promise<Value>): Promise<Value> {
  return inScope(async (scope) => {
    const made = new Map<string | undefined, Promise<Seeded>>();
    function seededFor(plan: VariantPlan): Promise<Seeded> {
      const seed = findSeed(plan, batch);
      const key = JSON.stringify(seed);
      if (!made.has(key)) {
        if (seed)
          say(`Loading ${plan.settings.postgres!.seed}${seed.folder === batch.file.folder ? '' : ` of ${plan.name}`}`);
        made.set(key, createSeeded(seed, batchFiles(batchFolder).seedLog, scope));
      }
      return made.get(key)!;
    }
    for (const plan of batch.variants.filter(({ settings }) => settings.postgres)) {
      await seededFor(plan).catch((error: unknown) => {
        // That skips only the variants that need it, when their turn comes.
        if (!(error instanceof UnsupportedError)) throw error;
      });
    }
    return seeds.run(seededFor, work);
  });
}

function variablesFor(postgres: clusters.Postgres, database: string): Environment {
  const { port, password, tool } = postgres;
  const place = `${LOOPBACK}:${port}/${encodeURIComponent(database)}`;
  const path = Object.keys(process.env).find((name) => /^PATH$/i.test(name)) ?? 'PATH';
  return {
    ...clusters.libpqVariables(postgres, database),
    DATABASE_URL: `postgresql://${clusters.ROLE}:${password}@${place}`,
    JDBC_DATABASE_URL: `jdbc:postgresql://${place}?user=${clusters.ROLE}&password=${password}`,
    // For a hook that runs psql.
    [path]: [process.env[path] ?? [], dirname(tool.command)].flat().join(delimiter),
  };
}

/** A backend may report its session only as it ends, and is listed until then. */
async function countSessions(postgres: clusters.Postgres, database: string): Promise<number> {
  const count = `sessions + numbackends FROM pg_stat_database WHERE datname = '${database.replaceAll("'", "''")}'`;
  return Number(await clusters.query(postgres, `SELECT ${count}`, 'template1'));
}

/** Serves a fresh copy of a variant's seed. `env` leads to it. */
export async function startDatabase(plan: VariantPlan, logFile: string): Promise<Service & { env: Environment }> {
  const { cluster, database } = await seeds.getStore()!(plan);
  const { child: postgres, stop } = await startInTempFolder(cluster.account.tempFolder, 'postgresql', async (folder) =>
    clusters.serveCluster(await clusters.copyCluster(cluster, folder), { logFile }),
  );
  const sessions = () => countSessions(postgres, database).catch(() => NaN);
  const ofSeed = await sessions();
  return {
    child: postgres,
    version: cluster.tool.version,
    env: variablesFor(postgres, database),
    async stop() {
      if ((await sessions()) === ofSeed)
        say(
          `    Nothing connected to the database of \`postgres\`. If ${plan.name} uses another, pass it this one in \`env\`.`,
        );
      await stop();
    },
  };
}
