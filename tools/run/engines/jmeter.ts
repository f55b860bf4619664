import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import getPort from 'get-port';
import { say } from '../../caller.js';
import { bundledPath } from '../../paths.js';
import { CERTIFICATE_ADVICE } from '../../process/ready.js';
import { ensureTool } from '../../setup/tools.js';
import { SettingError, loadKinds } from '../../scenario/plan/load.js';
import type { Settings } from '../../scenario/schema.js';
import { runFiles } from '../../store/layout.js';
import type { LoadEngine } from './engine.js';
import { attach } from './jmeter-attach.js';
import { bundledPlanFor, flowsPlanFor } from './jmeter-flows.js';
import { LOG_LEVELS, stopsIn } from './jmeter-log.js';
import { refuseMissingPlugIns, standInsFor } from './jmeter-plugins.js';
import { scheduleOf } from './jmeter-schedule.js';
import { otherLoadIn } from './jmeter-sent.js';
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
/** The scenario's `parameters` can change these. */
const DEFAULT_PROPERTIES = {
  // An installation's retries would hide the requests that the server dropped.
  'httpclient4.retrycount': '0',
  // JMeter would send unchecked on a connection that has idled for 4.9 s, and blame a server that has closed it.
  'httpclient4.validate_after_inactivity': '900',
};

/** Java's properties format, with everything but letters and digits escaped. */
function propertiesText(properties: Record<string, string>): string {
  const escape = (text: string): string =>
    text.replace(/[^\w.]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return Object.entries(properties)
    .map((pair) => `${pair.map(escape).join('=')}\n`)
    .join('');
}

const isOwn = (plan: string, { flows }: Settings): boolean => !flows && dirname(plan) !== bundledPath('jmeter');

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

  async readScript(path, settings) {
    if (isOwn(path, settings)) await refuseMissingPlugIns(path, settings);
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

  async prepare(job) {
    const { script, parameters, settings, resultFile, notesFile, scratchFolder } = job;
    const [tool, java] = [await ensureTool('jmeter'), await ensureTool('java')];
    const servers = settings.jmeterServers;
    // Ending the client leaves remote servers running. Only its control port passes a stop on to them.
    const controlPort = servers ? await getPort() : 0;
    const given = variablesOf(jmeter, parameters, settings);
    const { plan, results, local, shared, sentFile } = await attach(job, given);
    const planProperties = { ...DEFAULT_PROPERTIES, ...given, ...shared };
    const control = {
      'jmeterengine.nongui.port': String(controlPort),
      'jmeterengine.nongui.maxport': String(controlPort),
    };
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
        ...(isOwn(script, settings) && (await standInsFor(script, settings, scratchFolder))),
        loadlabNotes: notesFile,
        ...local,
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
          ...['-n', '-t', plan, '-q', localFile],
          ...['-j', details, ...LOG_LEVELS],
          ...(results ? ['-l', results] : []),
          ...(servers ? ['-R', servers.join(','), `-G${remoteFile}`] : []),
        ],
        env: tool.env,
        cwd: dirname(script),
        onLine(line) {
          if (line.startsWith("The server's certificate is not trusted"))
            say(`    JMeter does not trust the server's certificate. ${CERTIFICATE_ADVICE}`);
        },
        stopMessage: servers && { port: controlPort, text: 'StopTestNow' },
      },
      versions: { JMeter: tool.version, Java: java.version },
      ownLog: details,
      async account(exitCode) {
        const finished = exitCode === 0;
        const loops = parameters.find(({ name }) => name === 'loops' || name === 'bursts');
        const { problem, warnings } = await stopsIn(details, finished ? Number(loops?.value ?? 0) : 0);
        const otherLoad =
          sentFile && resultFile
            ? await otherLoadIn(sentFile, parameters, warnings.length > 0, finished ? servers?.length : 0)
            : null;
        return { finished, interrupted: null, problem: problem ?? otherLoad, warnings };
      },
      ...(servers && { loadIsMadeBy: 'other-machines' }),
    };
  },
};
