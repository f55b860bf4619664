import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { engines as traits, type Engine } from '../../model/engines.js';
import type { Counting } from '../../model/journeys.js';
import type { Load } from '../../model/run-facts.js';
import { counted } from '../../text/words.js';
import type { Settings } from '../schema.js';
import { arrivalsOf } from '../stages.js';
import type { PlanningEngine, Script } from './engine.js';
import { SettingError, loadFactsOf, type LoadShape } from './load.js';
import type { Lookup } from './placeholders.js';
import type { Parameter } from './request.js';

export interface PlannedLoad {
  /** Null when only the script or plan knows. */
  shape: LoadShape | null;
  facts: Load;
  parameters: Parameter[];
  /** The longest that the engine says it can take, where it was asked. */
  maxSeconds: number | null;
  /** The parameters that the engine sets over the script's head. */
  imposed?: string[];
}

export interface Context {
  engines: Record<Engine, PlanningEngine>;
  folder: string;
  /** What the report says defined a load that is in the settings. */
  loadSource: string;
  lookup: Lookup;
}

interface Sender extends Counting {
  engine: PlanningEngine;
  script: Script;
  settings: Settings;
  request: Parameter[];
}

/** The path of the script that the scenario names for this engine, if it names one. */
export function namedScript({ name }: PlanningEngine, settings: Settings, folder: string): string | undefined {
  const path = settings[name] && resolve(folder, settings[name]);
  if (!path || existsSync(path)) return path;
  throw new SettingError(name, `There is no ${traits[name].scriptNoun} ${path}. Its path is relative to the scenario.`);
}

const readsStages = ({ engine, script }: Sender): boolean =>
  engine.stagesParameter !== undefined && script.reads(engine.stagesParameter);

/** A load that the scenario describes, and how the engine is told. */
export async function describedLoad(sender: Sender, shape: LoadShape, source: string): Promise<PlannedLoad> {
  const { engine, script, settings, request } = sender;
  const rateKey = settings.rate ? 'rate' : 'stages';
  const parameters = engine
    .loadParameters(shape, settings)
    .map((each) => (each.setting === 'stages' ? { ...each, setting: rateKey } : each));
  const facts = loadFactsOf(shape, source, sender);
  const vus = settings.vus ? [{ name: 'vus', value: String(settings.vus), setting: 'vus' }] : [];
  const imposed = sender.ownScript && (await engine.imposes?.(script, [...request, ...parameters, ...vus], settings));
  if (imposed?.length) return { shape, facts, parameters, maxSeconds: null, imposed };
  if (shape.kind === 'open' && engine.inspect && !sender.journeys && readsStages(sender)) {
    const made = await engine.inspect(script.path, [...request, ...parameters], settings);
    if (!isDeepStrictEqual(made.shape, shape)) {
      throw new SettingError(
        rateKey,
        `${basename(script.path)} reads STAGES, but does not run them as an arrival rate from zero. See k6/spike.js.`,
      );
    }
  }
  const others = sender.ownScript ? await otherParts(sender, shape, parameters) : 0;
  if (others === 0) return { shape, facts, parameters, maxSeconds: null };
  const description = `${facts.description}, and ${counted(others, 'other scenario')} of the script`;
  return { shape, facts: { ...facts, description, planned: null }, parameters, maxSeconds: null };
}

/** Refuses a script that reads a load of users and then makes another. Gives how many more parts it has. */
async function otherParts({ engine, script, settings, request }: Sender, shape: LoadShape, parameters: Parameter[]) {
  if (!engine.inspect || (shape.kind !== 'closed' && shape.kind !== 'think-time')) return 0;
  // One that is not read at all gets a plainer message later.
  if (parameters.some(({ name, setting }) => setting && !script.reads(name))) return 0;
  const { parts } = await engine.inspect(script.path, [...request, ...parameters], settings);
  const isAsked = ({ users, seconds, loops }: (typeof parts)[number]) =>
    users === shape.users && (shape.kind === 'closed' ? loops === shape.loops : seconds === shape.seconds);
  if (parts.some(isAsked)) return parts.length - 1;
  const made = parts.map(({ users, seconds, loops }) =>
    users === undefined
      ? 'an arrival rate'
      : `${counted(users, 'user')} ${loops ? `with ${counted(loops, 'loop')} each` : `for ${seconds} s`}`,
  );
  throw new SettingError(
    'users',
    `This load cannot take effect: given it, ${basename(script.path)} runs ${made.join(', and ')}. See k6/${shape.kind}.js.`,
  );
}

/** Without a load in the scenario, a script that can be inspected is the definition, for other engines too. */
export async function scriptedLoad(sender: Sender, { engines, folder }: Context): Promise<PlannedLoad> {
  const { engine, script, settings, request } = sender;
  const others = readsStages(sender) ? Object.values(engines).filter(({ name }) => settings[name]) : [];
  const definer = [engine, ...others].find(({ inspect }) => inspect);
  if (!definer?.inspect) {
    if (settings.jmeterServers) {
      throw new SettingError(
        'jmeterServers',
        'Each server would run the whole plan. Give the load in the scenario, so that it can be divided.',
      );
    }
    return { shape: null, facts: loadFactsOf(null, basename(script.path)), parameters: [], maxSeconds: null };
  }

  const path = namedScript(definer, settings, folder) ?? script.path;
  const { shape, model, maxSeconds } = await definer.inspect(path, request, settings);
  const facts = { ...loadFactsOf(shape, basename(path), sender), model };
  if (shape?.kind === 'open' && arrivalsOf(shape.startRate, shape.stages) < 1) {
    throw new SettingError(definer.name, `The stages in ${basename(path)} send no request. Raise a target.`);
  }
  if (definer === engine) return { shape, facts, parameters: [], maxSeconds };
  if (shape) return { shape, facts, parameters: engine.loadParameters(shape, settings), maxSeconds: null };
  throw new SettingError(
    definer.name,
    `${traits[engine.name].title} can follow only a single arrival-rate scenario, which ${basename(path)} is not. Give the load in the scenario.`,
  );
}
