import { readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import getPort from 'get-port';
import { say } from '../../caller.js';
import { bundledPath } from '../../paths.js';
import { CERTIFICATE_ADVICE } from '../../process/ready.js';
import { readClientCertificate } from '../../scenario/plan/client-certificate.js';
import { SettingError } from '../../scenario/plan/load.js';
import { DEFAULT_TIMEOUT_SECONDS } from '../../scenario/plan/request.js';
import type { Settings } from '../../scenario/schema.js';
import { ensureTool } from '../../setup/tools.js';
import type { LoadEngine } from './engine.js';
import { accountIn, otherLoadIn } from './locust-account.js';
import { mayQuitItself, readLocustfile } from './locust-source.js';
import { userParameters, variableFor, variablesOf } from './parameters.js';
import { locustRecords } from './records-locust.js';
import { CLIENT_CERTIFICATE } from './standalone.js';

const FOLDER = bundledPath('locust');
const LISTENERS = ['loadlab_tls.py', 'loadlab_record.py', 'loadlab_account.py'];
/** Before the listeners, one of which waits for the workers' last messages. */
const HOLDER = 'loadlab_hold.py';
/** Each after those that it imports. They are named to Locust, since a master sends its workers no other file. */
const MODULES = ['cookies', 'values', 'requests', 'steps', 'load'].map((name) => `loadlab_${name}.py`);
const WORKERS_WAIT_SECONDS = 60;

const isBundled = (script: string): boolean => dirname(script) === FOLDER;

function generatorsOf({ locustWorkers, locustProcesses }: Settings): number {
  if (locustWorkers && locustProcesses)
    throw new SettingError('locustProcesses', 'Give `locustProcesses` or `locustWorkers`, not both.');
  if (locustProcesses && process.platform === 'win32')
    throw new SettingError('locustProcesses', 'Locust cannot start its own processes on Windows. Use `locustWorkers`.');
  return locustWorkers?.count ?? locustProcesses ?? 1;
}

async function masterOptions({ locustWorkers, locustProcesses }: Settings): Promise<string[]> {
  // Also without workers, since a locust.conf may ask for some, and Locust would listen on every address.
  const [, host, port] = /^(.*):(\d+)$/.exec(locustWorkers?.listen ?? `127.0.0.1:${await getPort()}`)!;
  return [
    ...[`--master-bind-host=${host}`, `--master-bind-port=${port}`, `--master-host=${host}`, `--master-port=${port}`],
    `--expect-workers-max-wait=${WORKERS_WAIT_SECONDS}`,
    ...(locustWorkers ? ['--master', `--expect-workers=${locustWorkers.count}`] : []),
    ...(locustProcesses ? [`--processes=${locustProcesses}`] : []),
  ];
}

/** What the scenario asks of a user's own file. The bundled files set their load themselves. */
async function ownOptions(script: string, variables: Record<string, string>, { timeout }: Settings): Promise<string[]> {
  const { USERS, RAMP_UP_SECONDS, DURATION_SECONDS = '0', STAGES, INSECURE } = variables;
  const perSecond = Number(USERS) / (Number(RAMP_UP_SECONDS) || 1);
  return [
    // A run time of 0 sets aside that of a locust.conf.
    ...(USERS ? [`--users=${USERS}`, `--spawn-rate=${perSecond}`, `--run-time=${DURATION_SECONDS}`] : []),
    ...(USERS ? [`--loadlab-users=${USERS}`] : []),
    ...(USERS || STAGES || (await mayQuitItself(script)) ? [] : ['--loadlab-needs-end']),
    ...(timeout ? [`--loadlab-timeout=${timeout}`] : []),
    ...(INSECURE ? ['--loadlab-insecure'] : []),
  ];
}

export const locust: LoadEngine = {
  name: 'locust',
  resultFileName: 'locust.jsonl.gz',
  startUpSeconds: 3,
  // One Python thread sends a crowd one by one, and would count that time as the server's.
  loads: ['open', 'closed', 'think-time'],
  stagesParameter: 'stages',
  takesVus: false,
  ownKeys: {
    locustProcesses: 'The other engines use every core by themselves.',
    locustWorkers: 'For JMeter, see `jmeterServers`.',
  },
  generatorsOf,
  scriptFor: async (_, { flows }) => join(FOLDER, flows ? 'flows.py' : 'request.py'),
  nameOf: variableFor,
  records: locustRecords,

  async standalone(_, parameters) {
    const names = [...MODULES, 'flows.py', ...LISTENERS];
    const cert = parameters.includes(CLIENT_CERTIFICATE) ? ` --loadlab-cert ${CLIENT_CERTIFICATE.value}` : '';
    const files = await Promise.all(names.map(async (name) => [name, await readFile(join(FOLDER, name), 'utf8')]));
    return {
      files: Object.fromEntries(files),
      command: `locust -f ${names.join(',')} --headless --loadlab-results result.jsonl${cert}`,
      parameters: variablesOf(locust, parameters, {}),
    };
  },

  async readScript(path, settings) {
    generatorsOf(settings);
    return isBundled(path) ? { path, text: '', variables: [], reads: () => true } : readLocustfile(path, settings);
  },

  loadParameters(shape, settings) {
    if (shape.kind === 'open') {
      const stages = [{ seconds: 0, target: shape.startRate }, ...shape.stages];
      const value = stages.map(({ seconds, target }) => `${seconds}s:${target}`).join(',');
      return [{ name: 'stages', value, setting: 'stages' }];
    }
    const generators = generatorsOf(settings);
    return userParameters(shape, (users) => {
      if (users % generators === 0) return users;
      throw new SettingError(
        settings.locustWorkers ? 'locustWorkers' : 'locustProcesses',
        `${users} users cannot be divided evenly among ${generators} Locust workers.`,
      );
    });
  },

  async prepare({ script, parameters, settings, resultFile, notesFile, scratchFolder }) {
    const tool = await ensureTool('locust');
    const variables = variablesOf(locust, parameters, settings);
    const [parametersFile, accountFile] = [join(scratchFolder, 'parameters.json'), join(scratchFolder, 'account.json')];
    const sentFile = join(scratchFolder, 'sent.json');
    for (const file of [accountFile, sentFile]) await writeFile(file, '');
    await writeFile(parametersFile, JSON.stringify(variables));
    const [pem, pemFile] = [readClientCertificate(settings), join(scratchFolder, CLIENT_CERTIFICATE.value)];
    if (pem) await writeFile(pemFile, pem, { mode: 0o600 });
    const isOwn = !isBundled(script);
    const beside = [...(variables.LOADLAB_LABELS ? ['loadlab_labels.py'] : []), HOLDER, ...LISTENERS].map((name) =>
      join(FOLDER, name),
    );
    const files = isOwn ? [basename(script), ...beside] : [...MODULES, basename(script), ...LISTENERS];
    let [wasSignalled, hasAdvised] = [false, false];
    return {
      launch: {
        name: 'Locust',
        command: tool.command,
        args: [
          ...[`--locustfile=${files.join(',')}`, '--headless', '--exit-code-on-error=0'],
          // Or Locust would abandon the requests in flight at the end, which are the slowest.
          `--stop-timeout=${Math.ceil(Math.max(settings.timeout ?? 0, DEFAULT_TIMEOUT_SECONDS)) + 5}`,
          ...[`--loadlab-results=${resultFile ?? ''}`, `--loadlab-notes=${notesFile}`],
          `--loadlab-account=${accountFile}`,
          ...(pem ? [`--loadlab-cert=${pemFile}`] : []),
          ...(isOwn ? [`--loadlab-sent=${sentFile}`, ...(await ownOptions(script, variables, settings))] : []),
          ...(await masterOptions(settings)),
        ],
        env: {
          ...tool.env,
          ...(isOwn ? variables : { LOADLAB_PARAMETERS: parametersFile }),
          // Not as --host, which other users of the machine could list.
          ...(variables.BASE_URL && { LOCUST_HOST: variables.BASE_URL }),
        },
        cwd: dirname(script),
        onLine(line) {
          // It then ends in order, and with exit code 0.
          wasSignalled ||= line.endsWith('locust.main: Got SIGTERM signal');
          if (hasAdvised || !line.includes('CERTIFICATE_VERIFY_FAILED')) return;
          hasAdvised = true;
          say(`    Locust does not trust the server's certificate. ${CERTIFICATE_ADVICE}`);
        },
      },
      versions: { Locust: tool.version },
      loadIsMadeBy: settings.locustWorkers ? 'other-machines' : settings.locustProcesses ? 'descendants' : undefined,
      async account(exitCode) {
        const account = await accountIn(accountFile, wasSignalled ? undefined : exitCode);
        return { ...account, problem: account.problem ?? (await otherLoadIn(sentFile, parameters)) };
      },
    };
  },
};
