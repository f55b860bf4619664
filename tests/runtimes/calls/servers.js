// Real servers for the drivers to call. Each gives its `url`, and a `stop` that also removes its data.
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { runChild, startChild } from '../../../dist/process/child.js';
import { listens, waitUntilReady } from '../../../dist/process/ready.js';
import { startPostgres as startEmptyPostgres } from '../../../dist/run/services/postgres.js';
import { freePort, startInTempFolder } from '../../../dist/run/services/service.js';
import { condaCommand, fromCondaForge } from '../../../dist/setup/conda.js';
import { provide } from '../../../dist/setup/provide.js';
import { ask } from '../../../dist/setup/recipe.js';
import { ensureTool } from '../../../dist/setup/tools.js';
import { tmpdir } from 'node:os';

export const SEED = fileURLToPath(new URL('seed.sql', import.meta.url));
export const RATES = fileURLToPath(new URL('rates.js', import.meta.url));

async function install(packageName, pinnedVersion, program) {
  const manual = condaCommand(packageName);
  const { command } = await provide({
    name: packageName,
    title: packageName,
    // Not the machine's own, which may be set up in any way.
    program: `loadlab-${program}`,
    places: [`bin/${program}`],
    async inspect(command) {
      const [version = ''] = /\d+(\.\d+)+/.exec((await ask(command, ['--version'])).replace(command, '')) ?? [];
      return { version, command, args: [], env: {}, home: dirname(command) };
    },
    ...fromCondaForge(packageName, pinnedVersion),
    manual: { linux: manual, darwin: manual, win32: manual },
  });
  return command;
}

async function listening(launch, port) {
  const child = startChild(launch);
  await waitUntilReady(child, { check: () => listens(`http://127.0.0.1:${port}`), timeoutSeconds: 120 });
  return child;
}

/** With the tables of seed.sql. */
export async function startPostgres() {
  const { env, stop } = await startEmptyPostgres({});
  const { port, user, password, dbname } = Object.fromEntries(env.LOADLAB_DATABASE.split(' ').map((e) => e.split('=')));
  const tool = await ensureTool('postgresql');
  const args = ['-Xqw', '-v', 'ON_ERROR_STOP=1', '-d', env.LOADLAB_DATABASE, '-f', SEED];
  await execa(join(dirname(tool.command), 'psql'), args, { env: tool.env });
  return { url: `postgres://${user}:${password}@127.0.0.1:${port}/${dbname}`, stop };
}

/** With no table. `SELECT 1` and `CREATE TEMPORARY TABLE` need none. */
export async function startMysql() {
  const [command, port] = [await install('mysql-server', '8.4.2', 'mysqld'), await freePort()];
  const { stop } = await startInTempFolder(tmpdir(), 'mysql', async (folder) => {
    const small = ['--performance-schema=OFF', '--innodb-flush-method=nosync', '--innodb-redo-log-capacity=8M'];
    const args = ['--no-defaults', `--datadir=${folder}/data`, ...small, ...(process.getuid() ? [] : ['--user=root'])];
    await runChild({ name: 'MySQL', command, args: [...args, '--initialize-insecure'] });
    const address = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${folder}/socket`, '--mysqlx=OFF'];
    // The only way to log in that Node's `mysql` knows. MySQL 9 no longer has it.
    address.push('--mysql-native-password=ON');
    return listening({ name: 'MySQL', command, args: [...args, ...address], stopSignal: 'SIGKILL' }, port);
  });
  return { url: `mysql://root@127.0.0.1:${port}/mysql`, stop };
}

export async function startRedis() {
  const [command, port] = [await install('redis-server', '8.6.2', 'redis-server'), await freePort()];
  const args = ['--bind', '127.0.0.1', '--port', String(port), '--save', ''];
  const { stop } = await startInTempFolder(tmpdir(), 'redis', (cwd) =>
    listening({ name: 'Redis', command, args, cwd }, port),
  );
  return { url: `redis://127.0.0.1:${port}`, stop };
}

export async function startRates() {
  const child = execa(process.execPath, [RATES], { env: { PORT: '0' }, reject: false });
  const [port] = await once(child.stdout, 'data');
  return { url: `http://127.0.0.1:${String(port).trim()}`, stop: async () => void (child.kill(), await child) };
}
