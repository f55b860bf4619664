// What loadlab adds to a plan as it runs, and what it tells of the load afterwards.
import { readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { RunError } from '../../errors.js';
import { bundledPath } from '../../paths.js';
import { readClientCertificate } from '../../scenario/plan/client-certificate.js';
import type { Parameter } from '../../scenario/plan/request.js';
import { describeSeconds } from '../../text/durations.js';
import { counted } from '../../text/words.js';
import type { Job } from './engine.js';
import { atStart, groovy, setUpTls, timeOut } from './jmeter-elements.js';
import { arrivalsIn } from './jmeter-schedule.js';
import { asked, askedUsers, notTheLoad, otherUsers } from './sent-load.js';

/** Functions in the result file's name are the only code that JMeter runs between loading a plan and starting it. */
const ATTACHING_NAME = '${__P(loadlabResults)}${__groovy(evaluate(new File(props.loadlabAttach)))}';
const PLAIN_TIME_OUT = /<SampleTimeout[^]*?<hashTree\/>/;
const TOP_OF_PLAN = /(<\/TestPlan>|<TestPlan\b[^>]*\/>)\s*<hashTree>/;
/** A thread that wakes late on a busy machine can still send a request just after the end. */
const latestStartMsOf = (parameters: Parameter[]): number =>
  asked(parameters, 'durationSeconds') && 1100 * asked(parameters, 'durationSeconds') + 2000;

const KEEP_RELATIVE_PATHS = atStart(
  'Keep relative paths',
  'props.loadlabPlan?.with { org.apache.jmeter.services.FileServer.fileServer.setBaseForScript(new File(it)) }',
);

const ownTimeOut = (seconds: number) => [
  groovy(
    'PreProcessor',
    'Time out requests, and no pauses',
    `def isRequest = sampler instanceof org.apache.jmeter.samplers.Interruptible && !(sampler instanceof org.apache.jmeter.sampler.TestAction)
    vars.put('loadlabTimeoutMs', isRequest ? '${seconds * 1000}' : '0')`,
  ),
  ...timeOut('loadlabTimeoutMs'),
];

const SEND_LABELS = groovy(
  'PreProcessor',
  'Tell the probe the label',
  `import org.apache.jmeter.protocol.http.control.*
  if (sampler instanceof org.apache.jmeter.protocol.http.sampler.HTTPSamplerBase) {
    if (sampler.headerManager == null) sampler.headerManager = new HeaderManager()
    sampler.headerManager.removeHeaderNamed('Loadlab-Label')
    sampler.headerManager.add(new Header('Loadlab-Label', URLEncoder.encode(sampler.name.take(300), 'UTF-8').replace('+', '%20')))
  }`,
);

interface Attached {
  plan: string;
  /** What JMeter is given as the result file. */
  results: string | null;
  /** Properties for this JMeter alone, and those that its servers need too. */
  local?: Record<string, string>;
  shared?: Record<string, string>;
  /** Gets the load that the plan made. */
  sentFile?: string;
}

const isBundledPlan = (script: string): boolean => dirname(script) === bundledPath('jmeter');

/** For a plan that names no file, and for JMeter's servers, which run what they are sent. */
async function copyWith(elements: string[], { script, scratchFolder }: Job): Promise<string> {
  const given = await readFile(script, 'latin1');
  const text = isBundledPlan(script) ? given.replace(PLAIN_TIME_OUT, () => timeOut('timeoutMs').join('\n')) : given;
  if (!TOP_OF_PLAN.test(text)) throw new RunError(`${basename(script)} is not a JMeter plan with anything to run.`);
  const copy = join(scratchFolder, 'plan.jmx');
  await writeFile(
    copy,
    text.replace(TOP_OF_PLAN, (top) => [top, ...elements].join('\n')),
    'latin1',
  );
  return copy;
}

/** `given` are the plan's properties. */
export async function attach(job: Job, given: Record<string, string>): Promise<Attached> {
  const { script, parameters, settings, resultFile, scratchFolder } = job;
  const isBundled = settings.flows !== undefined || isBundledPlan(script);
  const mayUseTls = !isBundled || given.baseUrl?.startsWith('https:') || settings.login?.some(({ route }) => !route.startsWith('/'));
  // In the plan, since JMeter and its servers log their properties.
  const pem = readClientCertificate(settings);
  const clientPem = pem && `new String('${btoa(pem)}'.decodeBase64())`;
  const elements = [
    ...(mayUseTls && (pem || !given.insecure) ? [setUpTls('props.loadlabCertificates', !given.insecure, clientPem)] : []),
    ...(given.loadlabLabels && !isBundled ? [SEND_LABELS] : []),
    ...(settings.timeout && !isBundled ? ownTimeOut(settings.timeout) : []),
  ];
  const shared = { loadlabCertificates: await readFile(bundledPath('jmeter', 'certificates.groovy'), 'utf8') };
  if (isBundled) return { plan: await copyWith(elements, job), results: resultFile, shared };
  if (settings.jmeterServers) {
    const plan = await copyWith([KEEP_RELATIVE_PATHS, ...elements], job);
    return { plan, results: resultFile, local: { loadlabPlan: script }, shared };
  }

  const [elementsFile, sentFile] = [join(scratchFolder, 'elements.jmx'), join(scratchFolder, 'sent.json')];
  await writeFile(
    elementsFile,
    `<jmeterTestPlan version="1.2"><hashTree>${elements.join('\n')}</hashTree></jmeterTestPlan>`,
  );
  await writeFile(sentFile, '');
  const local = {
    loadlabAttach: bundledPath('jmeter', 'attach.groovy'),
    loadlabResults: resultFile ?? '',
    loadlabElements: elementsFile,
    loadlabSent: sentFile,
    loadlabUsers: String(askedUsers(parameters)),
    loadlabDurationMs: String(1000 * asked(parameters, 'durationSeconds')),
    loadlabLatestStartMs: String(latestStartMsOf(parameters)),
  };
  return { plan: script, results: ATTACHING_NAME, local, shared, sentFile };
}

const sentSchema = z.object({
  groups: z.array(z.object({ users: z.number(), userMs: z.number(), loops: z.number() })),
  labelCounts: z.array(z.number()),
  lastStartMs: z.number(),
});

function differenceOf(parameters: Parameter[], sent: z.infer<typeof sentSchema>, threadsStopped: boolean) {
  const total = (groups: typeof sent.groups, key: 'users' | 'userMs' | 'loops') =>
    groups.reduce((sum, group) => sum + group[key], 0);
  const schedule = parameters.find(({ name }) => name === 'schedule');
  if (schedule) {
    // Each arrival is a thread. The report itself tells of too few, which may be the machine's fault.
    const [arrivals, planned] = [total(sent.groups, 'users'), arrivalsIn(schedule.value)];
    const isMore = arrivals > 1.1 * planned + sent.groups.length;
    return isMore ? `started ${counted(arrivals, 'arrival')}, not ${Math.floor(planned)}` : undefined;
  }

  const users = askedUsers(parameters);
  // Beside the users, a group of one thread does a chore, such as renewing a token.
  const [busiest, ...others] = sent.groups.toSorted(
    (one, other) => other.users - one.users || other.userMs - one.userMs,
  );
  const withoutChores = busiest ? [busiest, ...others.filter((group) => group.users > 1)] : [];
  const groups = total(withoutChores, 'users') === users ? withoutChores : sent.groups;
  const other = otherUsers(parameters, { users: total(groups, 'users'), userSeconds: total(groups, 'userMs') / 1000 });
  if (other) return other;

  const seconds = asked(parameters, 'durationSeconds');
  if (seconds && sent.lastStartMs > latestStartMsOf(parameters))
    return `went on for ${describeSeconds(Math.round(sent.lastStartMs / 1000))}, not ${describeSeconds(seconds)}`;
  const loops = asked(parameters, 'loops') || asked(parameters, 'bursts');
  // The loop may be the thread group's or an inner one.
  if (loops && !threadsStopped && ![total(groups, 'loops'), ...sent.labelCounts].includes(users * loops))
    return `ran neither its thread groups nor any sampler ${counted(loops, 'time')} for each user`;
  return undefined;
}

/** Why the load of a user's own plan was not the scenario's, if it was not. */
export async function otherLoadIn(sentFile: string, parameters: Parameter[], threadsStopped: boolean) {
  const text = await readFile(sentFile, 'utf8');
  const difference = text && differenceOf(parameters, sentSchema.parse(JSON.parse(text)), threadsStopped);
  return difference ? notTheLoad('The plan', difference) : null;
}
