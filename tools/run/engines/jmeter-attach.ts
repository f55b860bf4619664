// What loadlab adds to a plan as it runs.
import { readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { RunError } from '../../errors.js';
import { bundledPath } from '../../paths.js';
import { readClientCertificate } from '../../scenario/plan/client-certificate.js';
import type { Job } from './engine.js';
import { atStart, element, groovy, property, setUpTls, timeOut } from './jmeter-elements.js';
import { countingProperties } from './jmeter-sent.js';

/** Functions in the result file's name are the only code that JMeter runs between loading a plan and starting it. */
const ATTACHING_NAME = '${__P(loadlabResults)}${__groovy(evaluate(props.loadlabAttach))}';
const PLAIN_TIME_OUT = /<SampleTimeout[^]*?<hashTree\/>/;
const TOP_OF_PLAN = /(<\/TestPlan>|<TestPlan\b[^>]*\/>)\s*<hashTree>/;

/** They get no sample of the plan, since they lie under no sampler. A server's lines for the two files come through them. */
const ATTACH_ON_SERVER = atStart(
  'Attach loadlab',
  'evaluate(props.loadlabAttach)',
  ['loadlabNotes', 'loadlabSent'].map((file) =>
    element('ResultCollector', 'SimpleDataWriter', file, [property('filename', `\${__P(${file})}`)]),
  ),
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

/** Above the set-up too, which so compiles it before the load. A plan for flows has the class in its interpreter. */
async function exactClient(): Promise<string> {
  const source = await readFile(bundledPath('jmeter', 'flows', 'client.groovy'), 'utf8');
  return groovy('PreProcessor', 'Send the request as it is given', `${source}ExactClient.useIn(sampler)`);
}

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
  const mayUseTls =
    !isBundled || given.baseUrl?.startsWith('https:') || settings.login?.some(({ route }) => !route.startsWith('/'));
  // In the plan, since JMeter and its servers log their properties.
  const pem = readClientCertificate(settings);
  const clientPem = pem && `new String('${btoa(pem)}'.decodeBase64())`;
  const elements = [
    ...(mayUseTls && (pem || !given.insecure)
      ? [setUpTls('props.loadlabCertificates', !given.insecure, clientPem)]
      : []),
    ...(isBundledPlan(script) ? [await exactClient()] : []),
    ...(given.loadlabLabels && !isBundled ? [SEND_LABELS] : []),
    ...(settings.timeout && !isBundled ? ownTimeOut(settings.timeout) : []),
  ];
  const shared = {
    loadlabCertificates: await readFile(bundledPath('jmeter', 'certificates.groovy'), 'utf8'),
    loadlabAttach: await readFile(bundledPath('jmeter', 'attach.groovy'), 'utf8'),
    loadlabPlanFolder: dirname(script),
    ...(!isBundled && countingProperties(parameters)),
  };
  if (isBundled && !settings.jmeterServers) return { plan: await copyWith(elements, job), results: resultFile, shared };

  const [elementsFile, sentFile] = [join(scratchFolder, 'elements.jmx'), join(scratchFolder, 'sent.txt')];
  await writeFile(sentFile, '');
  const counted = { shared, ...(!isBundled && { sentFile }) };
  if (settings.jmeterServers) {
    const plan = await copyWith([ATTACH_ON_SERVER, ...elements], job);
    // A server would drop the body of a reply that failed before attach.groovy could note it.
    const keeping = !settings.flows && { sample_sender_strip_also_on_error: 'false' };
    return { ...counted, plan, results: resultFile, local: { loadlabSent: sentFile, ...keeping } };
  }
  await writeFile(
    elementsFile,
    `<jmeterTestPlan version="1.2"><hashTree>${elements.join('\n')}</hashTree></jmeterTestPlan>`,
  );
  const local = { loadlabResults: resultFile ?? '', loadlabElements: elementsFile, loadlabSent: sentFile };
  return { ...counted, plan: script, results: ATTACHING_NAME, local };
}
