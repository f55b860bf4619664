import { basename, dirname } from 'node:path';
import { engineNames, engines as traits } from '../../model/engines.js';
import { bundledPath } from '../../paths.js';
import type { Mask } from '../../text/masks.js';
import { beginningsOf } from '../flows/measures.js';
import type { PlannedFlows } from '../flows/journeys.js';
import { flowParameters, planFlows } from '../flows/plan.js';
import { withRedirectsAsFlow } from '../flows/single.js';
import type { Settings } from '../schema.js';
import { checkClientCertificate, withCertificatePaths } from './client-certificate.js';
import { checkDependencies } from './dependencies.js';
import type { PlanningEngine, Script } from './engine.js';
import { SettingError, loadShapeOf, type LoadShape } from './load.js';
import { fillAll } from './placeholders.js';
import { describedLoad, namedScript, scriptedLoad, type Context, type PlannedLoad } from './planned-load.js';
import { planPrometheus, type PrometheusPlan } from './prometheus.js';
import { INSECURE, requestParameters, type Parameter } from './request.js';
import { secretsOf } from './secrets.js';
import { checkTarget, targetOf, type TargetKind } from './target.js';
import type { VariantSettings } from './variants.js';

export interface VariantPlan extends VariantSettings {
  engine: PlanningEngine;
  script: string;
  /** Where the scenario's commands run. */
  folder: string;
  target: TargetKind;
  request: Parameter[];
  flows: PlannedFlows | undefined;
  load: PlannedLoad;
  secrets: Mask[];
  prometheus?: PrometheusPlan;
  /** The user wrote it, so it may send its requests anywhere. */
  isOwnScript: boolean;
  /** The script names its requests itself, perhaps by their URL. */
  hasOwnLabels: boolean;
  /** It notes the replies of its failures, as the bundled scripts and plans do. */
  takesNotes: boolean;
}

const LOAD_NAMES: Record<LoadShape['kind'], string> = {
  open: 'an arrival rate',
  closed: 'a number of loops for each user',
  'think-time': 'a load of users for a time',
  burst: 'bursts of requests at once',
};

/** Settles what one variant runs, and refuses every setting that could not take effect. */
export async function planVariant(variant: VariantSettings, context: Context): Promise<VariantPlan> {
  const { folder, lookup } = context;
  const settings = withCertificatePaths(withRedirectsAsFlow(variant.settings), folder);
  const flows = planFlows(settings, folder, lookup, settings.flows === variant.settings.flows);
  const shape = loadShapeOf(settings);
  const request = flows ? flowParameters(flows, shape) : requestParameters(settings, lookup);
  if (settings.insecure) request.push(INSECURE);
  fillAll(settings.parameters, 'parameters', lookup);
  const engine = engineOf(settings, context);
  const script = await engine.readScript(await scriptOf(engine, settings, shape, context), settings);

  const isOwn =
    script.path === namedScript(engine, settings, folder) && dirname(script.path) !== bundledPath(engine.name);
  const sender = {
    engine,
    script,
    settings,
    request,
    journeys: flows && beginningsOf(flows.journeys),
    ownScript: isOwn || undefined,
  };
  const load = await (shape ? describedLoad(sender, shape, context.loadSource) : scriptedLoad(sender, context));
  if (settings.vus && engine.takesVus)
    load.parameters.push({ name: 'vus', value: String(settings.vus), setting: 'vus' });
  checkParameters(engine, script, settings, [
    ...request,
    ...load.parameters.filter(({ name }) => !load.imposed?.includes(name)),
  ]);

  const target = targetOf(settings, script, lookup);
  if (variant.hasOwnUrl && !script.reads('baseUrl')) {
    throw new SettingError(
      'url',
      `A variant's own \`url\` cannot take effect: ${basename(script.path)} does not read ${engine.nameOf('baseUrl')}.`,
    );
  }
  checkTarget(target, settings, lookup);
  checkClientCertificate(settings, isOwn || Boolean(flows?.journeys.login.some(({ server }) => server)), lookup);
  checkDependencies(settings, folder, lookup);
  const secrets = secretsOf(settings, script.variables);
  const hasOwnLabels = !flows && !script.reads('label');
  return {
    ...variant,
    settings,
    engine,
    script: script.path,
    folder,
    target,
    request,
    flows,
    load,
    secrets,
    ...(settings.prometheus && { prometheus: planPrometheus(settings.prometheus, lookup) }),
    isOwnScript: isOwn,
    hasOwnLabels,
    takesNotes: script.reads('loadlabNotes'),
  };
}

function engineOf(settings: Settings, { engines }: Context): PlanningEngine {
  const engine = engines[settings.engine ?? engineNames.find((name) => settings[name]) ?? engineNames[0]];
  for (const other of Object.values(engines).filter((each) => each !== engine)) {
    const [key, advice] = Object.entries(other.ownKeys ?? {}).find(([each]) => each in settings) ?? [];
    if (key) throw new SettingError(key, `\`${key}\` needs the engine ${other.name}. ${advice}`);
  }
  return engine;
}

async function scriptOf(engine: PlanningEngine, settings: Settings, shape: LoadShape | null, context: Context) {
  const { name } = engine;
  const { title, scriptNoun } = traits[name];
  const named = namedScript(engine, settings, context.folder);
  if (!named && settings.route === undefined && !settings.flows) {
    throw new SettingError(
      name,
      `Give a \`route\` to request, \`flows\`, or a ${scriptNoun} of your own as \`${name}\`.`,
    );
  }
  if (!named && !shape && !Object.values(context.engines).some((each) => each.inspect && settings[each.name])) {
    throw new SettingError(
      settings.flows ? 'flows' : 'route',
      `Describe the load with \`rate\`, \`stages\`, \`users\`, \`burst\` or \`capacity\`${settings.flows ? '' : ', or name a k6 script that has stages'}.`,
    );
  }
  const kind = shape?.kind ?? 'open';
  if ((shape || !named) && !engine.loads.includes(kind)) {
    const able = Object.values(context.engines).filter(({ loads }) => loads.includes(kind));
    const choices = able.map((other) => `--engine ${other.name}`).join(' or ');
    throw new SettingError('engine', `${title} cannot make ${LOAD_NAMES[kind]}. Use ${choices}.`);
  }
  // Each bundled script makes one kind of load, and a flag or a capacity search may ask for another.
  const isReplaceable = settings.capacity ?? (shape && settings.route);
  return named && !(isReplaceable && dirname(named) === bundledPath(name)) ? named : engine.scriptFor(kind, settings);
}

function checkParameters(engine: PlanningEngine, script: Script, settings: Settings, given: Parameter[]): void {
  const unread = given.find(({ name, value, setting }) => setting && !script.reads(name, value));
  if (unread?.setting) {
    throw new SettingError(
      unread.setting,
      `${unread.setting === 'stages' ? 'The stages' : `\`${unread.setting}\``} cannot take effect: ${basename(script.path)} does not read ` +
        `${engine.nameOf(unread.name, unread.value)}. Have the ${traits[engine.name].scriptNoun} read it, or leave the setting out.`,
    );
  }
  const names = given.map(({ name }) => name).concat(script.reads('baseUrl') ? 'baseUrl' : []);
  const replaced = names.map((name) => engine.nameOf(name)).find((name) => name in (settings.parameters ?? {}));
  if (replaced) {
    throw new SettingError(
      'parameters',
      `loadlab sets ${replaced} itself, from keys such as \`url\` and \`route\`. Use those instead.`,
    );
  }
}
