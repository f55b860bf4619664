import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Load } from '../../model/run-facts.js';
import { bundledPath } from '../../paths.js';
import type { LoadEngine } from '../engines/engine.js';
import { inspect, type Inspection } from '../engines/k6-inspect.js';
import { k6Environment } from '../engines/k6.js';
import { engines } from '../engines/list.js';
import type { Settings } from '../scenario/schema.js';
import { arrivalsOf } from '../scenario/stages.js';
import { secretsOf } from '../secrets.js';
import { SettingError, loadFactsOf, loadShapeOf, steadyLoad, type LoadShape } from './load.js';
import { fillAll, type Lookup } from './placeholders.js';
import { requestParameters, type Parameter } from './request.js';
import { baseUrlOf, checkTarget, isLoopback, type TargetKind } from './target.js';
import type { VariantSettings } from './variants.js';

export interface PlannedLoad {
  /** Null when only the script or plan knows. */
  shape: LoadShape | null;
  facts: Load;
  parameters: Parameter[];
  /** The longest that k6 says it can take, where it was asked. */
  maxSeconds: number | null;
}

export interface VariantPlan extends VariantSettings {
  engine: LoadEngine;
  script: string;
  /** Where the scenario's commands run. */
  folder: string;
  target: TargetKind;
  request: Parameter[];
  load: PlannedLoad;
  secrets: string[];
}

export interface Context {
  folder: string;
  /** What the report says defined a load that is in the settings. */
  loadSource: string;
  lookup: Lookup;
}

/** Settles what one variant runs, and refuses every setting that could not take effect. */
export async function planVariant(variant: VariantSettings, context: Context): Promise<VariantPlan> {
  const { settings } = variant;
  const engine = engines[settings.engine ?? (settings.jmeter && !settings.k6 ? 'jmeter' : 'k6')];
  const request = requestParameters(settings, context.lookup);
  for (const key of ['env', 'parameters'] as const) fillAll(settings[key], key, context.lookup);
  if (settings.jmeterServers && engine.name !== 'jmeter') {
    throw new SettingError(
      'jmeterServers',
      '`jmeterServers` needs the engine jmeter. For k6, see "loadlab export k6-operator".',
    );
  }

  let shape = loadShapeOf(settings);
  if (settings.capacity) {
    if (shape)
      throw new SettingError('capacity', '`capacity` chooses its own load. Remove it, or the other load keys.');
    shape = steadyLoad(settings.capacity.start, settings.capacity.duration);
  }
  const script = scriptOf(engine, settings, shape, context.folder);
  const source = await engine.sourceOf(script, settings);
  const reads = (parameter: string): boolean => engine.reads(source, parameter);
  const load = await planLoad({ engine, script, settings, request, shape, reads }, context);

  // JMeter needs no such setting: it starts a thread for each arrival.
  if (settings.vus && engine.name === 'k6')
    load.parameters.push({ name: 'vus', value: String(settings.vus), setting: 'vus' });
  const unread = [...request, ...load.parameters].find(({ name, setting }) => setting && !reads(name));
  if (unread?.setting) {
    throw new SettingError(
      unread.setting,
      `${unread.setting === 'stages' ? 'The stages' : `\`${unread.setting}\``} cannot take effect: ${basename(script)} does not read ` +
        `${engine.nameOf(unread.name)}. Have the ${engine.scriptNoun} read it, or leave the setting out.`,
    );
  }

  const target = targetOf(settings, source, reads('baseUrl'), context.lookup);
  checkTarget(target, settings);
  return {
    ...variant,
    engine,
    script,
    folder: context.folder,
    target,
    request,
    load,
    secrets: secretsOf(settings, source),
  };
}

function scriptOf(engine: LoadEngine, settings: Settings, shape: LoadShape | null, folder: string): string {
  const named = settings[engine.name];
  if (named) {
    const path = existingScript(engine, named, folder);
    // A capacity search needs an arrival rate, which of the bundled scripts only one makes.
    return settings.capacity && dirname(path) === bundledPath(engine.name) ? engine.bundledScript('open') : path;
  }
  if (settings.route === undefined) {
    throw new SettingError(
      engine.name,
      `Give a \`route\` to request, or a ${engine.scriptNoun} of your own as \`${engine.name}\`.`,
    );
  }
  if (!shape && !settings.k6) {
    throw new SettingError(
      'route',
      'Describe the load with `stages`, `users`, `burst` or `capacity`, or name a k6 script that has stages.',
    );
  }
  return engine.bundledScript(shape?.kind ?? 'open');
}

function existingScript(engine: LoadEngine, named: string, folder: string): string {
  const path = resolve(folder, named);
  if (existsSync(path)) return path;
  throw new SettingError(
    engine.name,
    `There is no ${engine.scriptNoun} ${path}. Its path is relative to the scenario.`,
  );
}

interface LoadQuestion {
  engine: LoadEngine;
  script: string;
  settings: Settings;
  request: Parameter[];
  shape: LoadShape | null;
  reads(parameter: string): boolean;
}

async function planLoad(
  { engine, script, settings, request, shape, reads }: LoadQuestion,
  context: Context,
): Promise<PlannedLoad> {
  const inspectK6 = (path: string, parameters: Parameter[]): Promise<Inspection> =>
    inspect(path, k6Environment(path, [...request, ...parameters], settings));

  if (shape) {
    const parameters = engine.loadParameters(shape, settings);
    const facts = loadFactsOf(shape, settings.capacity ? 'the capacity search' : context.loadSource);
    if (engine.name === 'k6' && shape.kind === 'open' && reads('stages')) {
      if (!isDeepStrictEqual((await inspectK6(script, parameters)).shape, shape)) {
        throw new SettingError(
          'stages',
          `${basename(script)} reads STAGES, but does not run them as an arrival rate from zero. See k6/spike.js.`,
        );
      }
    }
    return { shape, facts, parameters, maxSeconds: null };
  }

  // Without a load in the scenario, the k6 script's own stages are the definition, for JMeter too.
  const usesK6Stages = engine.name === 'k6' || (settings.k6 !== undefined && reads('schedule'));
  if (!usesK6Stages) {
    if (settings.jmeterServers) {
      throw new SettingError(
        'jmeterServers',
        'Each server would run the whole plan. Give the load in the scenario, so that it can be divided.',
      );
    }
    return { shape: null, facts: loadFactsOf(null, basename(script)), parameters: [], maxSeconds: null };
  }
  const k6Script =
    settings.k6 && engine.name !== 'k6' ? existingScript(engines.k6, settings.k6, context.folder) : script;
  const own = await inspectK6(k6Script, []);
  const facts = { ...loadFactsOf(own.shape, basename(k6Script)), model: own.model };
  if (own.shape?.kind === 'open' && arrivalsOf(own.shape.startRate, own.shape.stages) < 1) {
    throw new SettingError('k6', `The stages in ${basename(k6Script)} send no request. Raise a target.`);
  }
  if (engine.name === 'k6') return { shape: own.shape, facts, parameters: [], maxSeconds: own.maxSeconds };
  if (!own.shape) {
    throw new SettingError(
      'k6',
      `JMeter can follow only a single arrival-rate scenario, which ${basename(k6Script)} is not. Give the load in the scenario.`,
    );
  }
  return { shape: own.shape, facts, parameters: engine.loadParameters(own.shape, settings), maxSeconds: null };
}

function targetOf(settings: Settings, source: string, readsBaseUrl: boolean, lookup: Lookup): TargetKind {
  const { url, command, proxy, jmeterServers } = settings;
  const named =
    url === undefined
      ? undefined
      : new URL(baseUrlOf(url, (name) => (command && name === 'PORT' ? '1' : lookup(name))));
  if (
    jmeterServers?.some((server) => !isLoopback(server.replace(/:\d+$/, ''))) &&
    (!named || isLoopback(named.hostname))
  ) {
    throw new SettingError(
      'jmeterServers',
      'A remote JMeter server would send the load to itself. Give a `url` that the servers can reach.',
    );
  }
  if (readsBaseUrl) return command ? 'command' : url ? 'running' : 'bundled';
  if (!url && !command) return 'script';

  const scriptNamesIt =
    named && !proxy && !url?.includes('${PORT}') && source.includes(named.hostname) && source.includes(named.port);
  if (scriptNamesIt) return command ? 'command' : 'running';
  throw new SettingError(
    url ? 'url' : 'command',
    'The load would not go to this server: the script neither reads BASE_URL (in JMeter, baseUrl) nor names it. ' +
      'Have it read that, or give the `url` that it names.',
  );
}
