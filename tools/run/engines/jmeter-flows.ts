// Makes the plan for flows: the bundled plan of the load, with a journey where its one request was.
import { createHash } from 'node:crypto';
import { mkdir, readFile, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bundledPath } from '../../paths.js';
import type { LoadShape } from '../../scenario/plan/load.js';
import { cacheFolder, fillOnce } from '../../setup/cache.js';
import { element, groovy, property, timeOut } from './jmeter-elements.js';

type Kind = LoadShape['kind'];

export const bundledPlanFor = (kind: Kind): string => bundledPath('jmeter', `${kind === 'open' ? 'spike' : kind}.jmx`);

const call = (type: string, name: string, method: string) =>
  groovy(type, name, `props.get('loadlab.journeys').${method}`);
/** It leaves no sample, but sets off what lies under it. */
const action = (name: string, under: string) =>
  element(
    'TestAction',
    'TestActionGui',
    name,
    ['<intProp name="ActionProcessor.action">1</intProp>', property('ActionProcessor.duration', '0')],
    [under],
  );
const loop = (name: string, variable: string, under: string[]) =>
  element(
    'WhileController',
    'WhileControllerGui',
    name,
    [property('WhileController.condition', `\${${variable}}`)],
    under,
  );

function steps(name: string, begin: string): string[] {
  const request = element(
    'HTTPSamplerProxy',
    'HttpTestSampleGui',
    'Step',
    ['<boolProp name="HTTPSampler.use_keepalive">true</boolProp>'],
    [
      call('PreProcessor', 'Fill in the request', 'prepare(vars, sampler)'),
      call('PostProcessor', 'Judge the reply', 'judge(vars, prev)'),
    ],
  );
  const think = action(
    'Think',
    element('ConstantTimer', 'ConstantTimerGui', 'Pause', [property('ConstantTimer.delay', '${pauseMs}')]),
  );
  return [
    action(name, call('PreProcessor', 'Choose the steps', begin)),
    loop('Each step', 'hasStep', [request, think]),
  ];
}

function setUpGroup(name: string, threads: number, under: string[]): string {
  const once = `<elementProp name="ThreadGroup.main_controller" elementType="LoopController" guiclass="LoopControlPanel" testclass="LoopController">${property('LoopController.loops', '1')}<boolProp name="LoopController.continue_forever">false</boolProp></elementProp>`;
  return element(
    'SetupThreadGroup',
    'SetupThreadGroupGui',
    name,
    [property('ThreadGroup.num_threads', String(threads)), property('ThreadGroup.ramp_time', '0'), once],
    under,
  );
}

const REQUEST = /<HTTPSamplerProxy[^]*?<\/HTTPSamplerProxy>\s*<hashTree>[^]*?<\/hashTree>/;
const LOGINS_AT_ONCE = 8;

/** As one script, since a plan that is sent to a JMeter server takes no file along. */
async function readInterpreter(): Promise<string> {
  const classes = (await readdir(bundledPath('jmeter', 'flows'))).sort().map((name) => `flows/${name}`);
  const texts = [...classes, 'flows.groovy'].map((name) => readFile(bundledPath('jmeter', name), 'utf8'));
  return (await Promise.all(texts)).join('\n');
}

export async function flowsPlanText(kind: Kind): Promise<string> {
  const [plan, runtime] = [await readFile(bundledPlanFor(kind), 'utf8'), await readInterpreter()];
  const allAtOnce = /<SyncTimer[^]*?<hashTree\/>/.exec(plan)?.[0];
  const journey = [
    ...timeOut('timeoutMs'),
    ...(kind === 'open' ? [] : steps('Log in, the first time', 'beginLogin(vars, ctx.threadNum)')),
    ...(allAtOnce ? [action('Wait for the others', allAtOnce)] : []),
    ...steps('Begin a journey', 'beginJourney(vars, ctx.thread)'),
  ];
  // Set-up groups run side by side, so the logins wait for the interpreter.
  const waiting = groovy('PreProcessor', 'Wait', "while (!props.get('loadlab.journeys')) Thread.sleep(20)");
  const logins = [
    ...timeOut('timeoutMs'),
    action('Wait for the interpreter', waiting),
    loop('Each user', 'hasUser', steps('Log in', 'beginEarlyLogin(vars)')),
  ];
  const setUp = [
    setUpGroup('Load the interpreter', 1, [groovy('Sampler', 'Read the journeys', runtime)]),
    ...(kind === 'open' ? [setUpGroup('Log the users in', LOGINS_AT_ONCE, logins)] : []),
  ];
  return plan
    .replace(REQUEST, () => journey.join('\n'))
    .replace('<SetupThreadGroup', (start) => `${setUp.join('\n')}\n${start}`);
}

/** It holds nothing of any scenario, so one copy serves all. */
export async function flowsPlanFor(kind: Kind): Promise<string> {
  const text = await flowsPlanText(kind);
  const folder = join(cacheFolder(), 'builds', `flows-${createHash('sha256').update(text).digest('hex').slice(0, 16)}`);
  const path = join(folder, 'flows.jmx');
  await fillOnce(folder, 'the plan for flows', async () => {
    await mkdir(folder);
    await writeFile(path, text);
  });
  return path;
}
