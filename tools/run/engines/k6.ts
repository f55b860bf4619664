import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { bundledPath } from '../../paths.js';
import { ensureTool } from '../../setup/tools.js';
import type { Environment } from '../../process/child.js';
import { readClientCertificate } from '../../scenario/plan/client-certificate.js';
import { loadKinds } from '../../scenario/plan/load.js';
import { INSECURE, type Parameter } from '../../scenario/plan/request.js';
import type { Settings } from '../../scenario/schema.js';
import type { LoadEngine } from './engine.js';
import { archiveOf, inspect } from './k6-inspect.js';
import { WITHOUT_SHORTCUTS, imposedLoad } from './k6-options.js';
import { followK6 } from './k6-output.js';
import { sourceOf } from './k6-source.js';
import { wrapperOf } from './k6-wrapper.js';
import { userParameters, variableFor, variablesOf } from './parameters.js';
import { k6Records } from './records-k6.js';
import { K6_INSECURE, standaloneScript } from './standalone.js';

// What the bundled scripts read. Such common names may be in the user's shell for other purposes.
const SCRIPT_VARIABLES =
  `APIPATH BASE_URL BODY BODY_FILE BURSTS BURST_SIZE DURATION_SECONDS EVERY_SECONDS HEADERS LABEL LOOPS METHOD
  OK_STATUSES RAMP_UP_SECONDS STAGES THINK_MAX_MS THINK_MIN_MS TIMEOUT_SECONDS TRIAL USERS VUS`.split(/\s+/);

/**
 * Go collects garbage each time its heap has doubled, and on a small heap that costs as much CPU as recording does.
 * Raising GOGC would multiply a large heap too; an idle block in the first VU adds at most twice its own size.
 */
export const BALLAST = { LOADLAB_BALLAST: String(128 * 2 ** 20) };

const isBundled = (script: string): boolean => dirname(script) === bundledPath('k6');

const FLOWS_SCRIPT = bundledPath('k6', 'flows.js');
/** Linux allows a variable 128 KiB, with its name. */
const LONGEST_VARIABLE_BYTES = 128 * 1024 - 'BODY='.length - 1;

/** What a variable cannot hold goes into a file, and NAME_FILE gives its path. */
function needsFile({ name, value }: Parameter): boolean {
  return name.startsWith('journey') || Buffer.byteLength(value) > LONGEST_VARIABLE_BYTES || value.includes('\0');
}

function nameOf(name: string, value = ''): string {
  // k6 itself reads this one, so it holds for any script.
  if (name === INSECURE.name) return K6_INSECURE;
  return variableFor(name) + (needsFile({ name, value }) ? '_FILE' : '');
}

/** Parameters travel in the environment, which other users of the machine cannot list. */
export function k6Environment(script: string, parameters: Parameter[], settings: Settings): Environment {
  const inherited = isBundled(script) ? SCRIPT_VARIABLES : [];
  const removed = Object.fromEntries(inherited.map((name) => [name, undefined]));
  const short = parameters.filter((each) => !needsFile(each));
  return { ...removed, ...variablesOf(k6, short, settings) };
}

export const k6: LoadEngine = {
  name: 'k6',
  resultFileName: 'k6.json.gz',
  startUpSeconds: 2,
  loads: loadKinds,
  stagesParameter: 'stages',
  takesVus: true,
  scriptFor: async (kind, { flows }) =>
    flows ? FLOWS_SCRIPT : bundledPath('k6', `${kind === 'open' ? 'spike' : kind}.js`),
  nameOf,
  standalone: (_, parameters) => standaloneScript(variablesOf(k6, parameters, {})),
  inspect: (path, parameters, settings) => inspect(path, k6Environment(path, parameters, settings)),
  records: k6Records,

  async readScript(path, settings) {
    // It cannot be loaded without its journeys.
    if (path === FLOWS_SCRIPT) return { path, text: '', variables: [], reads: () => true };
    const archive = await archiveOf(path, k6Environment(path, [], settings));
    const { text, variables } = sourceOf(archive);
    return { path, text, variables, reads: (parameter, value) => variables.includes(nameOf(parameter, value)) };
  },

  async imposes(script, parameters, settings) {
    return (await imposedLoad(script, parameters, k6Environment(script.path, parameters, settings)))?.sets ?? [];
  },

  loadParameters(shape) {
    if (shape.kind !== 'open') return userParameters(shape);
    const stages = shape.stages.map(({ seconds, target }) => `${seconds}s:${target}`).join(',');
    return [{ name: 'stages', value: stages, setting: 'stages' }];
  },

  async prepare({ script, parameters, settings, resultFile, notesFile, takesNotes, scratchFolder }) {
    const tool = await ensureTool('k6');
    const files: Environment = {};
    for (const { name, value } of parameters.filter(needsFile)) {
      await writeFile((files[nameOf(name, value)] = join(scratchFolder, name)), value);
    }
    // From the configuration it holds for any script, and stays out of the script's environment.
    const pem = readClientCertificate(settings);
    if (pem) {
      const config = JSON.stringify({ tlsAuth: [{ cert: pem, key: pem }] });
      await writeFile((files.K6_CONFIG = join(scratchFolder, 'config.json')), config, { mode: 0o600 });
    }
    const { onLine, account } = followK6();
    const env = k6Environment(script, parameters, settings);
    const imposed = isBundled(script)
      ? undefined
      : await imposedLoad(await k6.readScript(script, settings), parameters, env);
    const wrapper = isBundled(script)
      ? undefined
      : await wrapperOf(script, takesNotes ? null : notesFile, scratchFolder, imposed?.scenarios);
    return {
      launch: {
        name: 'k6',
        command: tool.command,
        args: [
          'run',
          '--address=',
          '--no-color',
          ...(resultFile ? ['--out', `json=${resultFile}`] : []),
          ...(takesNotes ? ['--console-output', notesFile] : []),
          wrapper?.path ?? script,
        ],
        env: {
          ...tool.env,
          ...env,
          ...(imposed && WITHOUT_SHORTCUTS),
          ...files,
          ...BALLAST,
          ...(takesNotes && { LOADLAB_NOTES: 'true' }),
        },
        cwd: dirname(script),
        input: wrapper?.input,
        unlogged: wrapper?.unlogged,
        onLine(line) {
          wrapper?.takeNote(line);
          onLine(line);
        },
      },
      versions: { k6: tool.version },
      account,
    };
  },
};
