import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import getPort from 'get-port';
import { bundledPath } from '../../paths.js';
import { ensureTool } from '../../setup/tools.js';
import { SettingError, loadKinds } from '../../scenario/plan/load.js';
import { runFiles } from '../../store/layout.js';
import type { LoadEngine } from './engine.js';
import { bundledPlanFor, flowsPlanFor } from './jmeter-flows.js';
import { LOG_LEVELS, stopsIn } from './jmeter-log.js';
import { scheduleOf } from './jmeter-schedule.js';
import { activeTextOf } from './jmeter-source.js';
import { userParameters, variablesOf } from './parameters.js';
import { jmeterRecords } from './records-jmeter.js';
import { standalonePlan } from './standalone.js';

const SAVE = 'jmeter.save.saveservice';
const SAVED = [
  'autoflush',
  'print_field_names',
  'time',
  'label',
  'successful',
  'response_code',
  'connect_time',
  'data_type',
  'url',
  'thread_name',
  'thread_counts',
  'assertion_results_failure_message',
];
// These override an installation's own settings, which could otherwise change what the result file means.
const FIXED_PROPERTIES = {
  'jmeterengine.force.system.exit': 'true', // Or the JVM lingers for a minute after an open model.
  'sampleresult.timestamp.start': 'true',
  'summariser.interval': '10',
  [`${SAVE}.output_format`]: 'csv',
  [`${SAVE}.timestamp_format`]: 'ms',
  [`${SAVE}.default_delimiter`]: ',',
  ...Object.fromEntries(SAVED.map((name) => [`${SAVE}.${name}`, 'true'])),
};
/** Functions in the result file's name are the only code that JMeter runs between loading a plan and starting it. */
const RESULTS_WITH_REPLIES = '${__P(loadlabResults)}${__groovy(evaluate(new File(props.loadlabReplies)))}';

/** Java's properties format, with everything but letters and digits escaped. */
function propertiesText(properties: Record<string, string>): string {
  const escape = (text: string): string =>
    text.replace(/[^\w.]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return Object.entries(properties)
    .map((pair) => `${pair.map(escape).join('=')}\n`)
    .join('');
}

export const jmeter: LoadEngine = {
  name: 'jmeter',
  resultFileName: 'jmeter.jtl',
  startUpSeconds: 5,
  loads: loadKinds,
  stagesParameter: 'schedule',
  // It starts a thread for each arrival.
  takesVus: false,
  ownKeys: { jmeterServers: 'For k6, see "loadlab export k6-operator".' },
  generatorsOf: ({ jmeterServers }) => jmeterServers?.length ?? 1,
  scriptFor: async (kind, { flows }) => (flows ? flowsPlanFor(kind) : bundledPlanFor(kind)),
  nameOf: (parameter) => parameter,
  standalone: (kind, parameters) => standalonePlan(kind, variablesOf(jmeter, parameters, {})),
  records: jmeterRecords,

  async readScript(path) {
    const text = activeTextOf(await readFile(path, 'utf8'));
    const reads = (parameter: string): boolean =>
      new RegExp(`(__P|__property|props\\.get\\w*)\\(\\s*['"]?${parameter}\\b`).test(text);
    return { path, text, reads, variables: text.match(/(?<=getenv\(['"])\w+/g) ?? [] };
  },

  loadParameters(shape, { jmeterServers }) {
    // In remote mode every server runs the whole plan, so each is given its part.
    const generators = jmeterServers?.length ?? 1;
    if (shape.kind === 'open') {
      return [{ name: 'schedule', value: scheduleOf(shape.startRate, shape.stages, generators), setting: 'stages' }];
    }
    return userParameters(shape, (users) => {
      if (users % generators === 0) return users / generators;
      throw new SettingError(
        'jmeterServers',
        `${users} users cannot be divided evenly among ${generators} JMeter servers.`,
      );
    });
  },

  async prepare({ script, parameters, settings, resultFile, notesFile, takesNotes, scratchFolder }) {
    const [tool, java] = [await ensureTool('jmeter'), await ensureTool('java')];
    const servers = settings.jmeterServers;
    // Ending the client leaves remote servers running. Only its control port passes a stop on to them.
    const controlPort = servers ? await getPort() : 0;
    const planProperties = variablesOf(jmeter, parameters, settings);
    const control = {
      'jmeterengine.nongui.port': String(controlPort),
      'jmeterengine.nongui.maxport': String(controlPort),
    };
    const listens = resultFile !== null && !takesNotes && !servers;
    const localFile = join(scratchFolder, 'local.properties');
    const remoteFile = join(scratchFolder, 'remote.properties');
    // JMeter writes this log itself, so it enters the result folder only once it is masked.
    const details = runFiles(scratchFolder).log('jmeter-details');
    await writeFile(details, '');
    await writeFile(
      localFile,
      propertiesText({
        ...planProperties,
        ...FIXED_PROPERTIES,
        ...control,
        loadlabNotes: notesFile,
        ...(listens && { loadlabResults: resultFile, loadlabReplies: bundledPath('jmeter', 'replies.groovy') }),
      }),
    );
    if (servers) await writeFile(remoteFile, propertiesText(planProperties));

    return {
      launch: {
        name: 'JMeter',
        command: tool.command,
        args: [
          '-Djava.awt.headless=true',
          ...(servers?.every((server) => /^(localhost|127\.)/.test(server))
            ? ['-Djava.rmi.server.hostname=127.0.0.1']
            : []),
          ...tool.args,
          ...['-n', '-t', script, '-q', localFile],
          ...['-j', details, ...LOG_LEVELS],
          ...(resultFile ? ['-l', listens ? RESULTS_WITH_REPLIES : resultFile] : []),
          ...(servers ? ['-R', servers.join(','), `-G${remoteFile}`] : []),
        ],
        env: tool.env,
        cwd: dirname(script),
        stopMessage: servers && { port: controlPort, text: 'StopTestNow' },
      },
      versions: { JMeter: tool.version, Java: java.version },
      ownLog: details,
      async account(exitCode) {
        const finished = exitCode === 0;
        const loops = parameters.find(({ name }) => name === 'loops' || name === 'bursts');
        return { finished, interrupted: null, ...(await stopsIn(details, finished ? Number(loops?.value ?? 0) : 0)) };
      },
      ...(servers && { loadIsMadeBy: 'other-machines' }),
    };
  },
};
