import type { Engine } from '../../model/engines.js';
import type { Load } from '../../model/run-facts.js';
import type { Settings } from '../schema.js';
import type { LoadShape } from './load.js';
import type { Parameter } from './request.js';

/** A script or plan, as far as its text tells. */
export interface Script {
  path: string;
  /** With that of everything it imports. */
  text: string;
  reads(parameter: string, value?: string): boolean;
  /** What it takes from the environment. */
  variables: string[];
}

export interface Inspection {
  /** The load, where the script has a single arrival rate. */
  shape: LoadShape | null;
  model: Load['model'];
  /** Its parts that run side by side or in turn. What one does not fix is left out. */
  parts: { users?: number | undefined; seconds?: number | undefined; loops?: number | undefined }[];
  /** Where it has one part, at one level. `seconds` is 0 if it counts iterations. */
  steady: { users?: number; rate?: number; seconds: number } | undefined;
  /** The longest that the engine can take over it. */
  maxSeconds: number;
}

/** What planning asks of an engine. `run/engines/` adds how to start one. */
export interface PlanningEngine {
  /** Also the scenario key that names a script of the user's own. */
  name: Engine;
  /** For the estimate of a batch's length. */
  startUpSeconds: number;
  /** Any other kind of load is refused. */
  loads: LoadShape['kind'][];
  /** The parameter that carries an arrival rate, if it can make one. */
  stagesParameter?: string;
  /** It makes an arrival rate with a fixed number of users, which `vus` sets. */
  takesVus: boolean;
  /** The scenario keys by which only this engine shares a load among generators, each with advice for users of another. */
  ownKeys?: Partial<Record<keyof Settings, string>>;
  /** How many generators those keys ask for. */
  generatorsOf?(settings: Settings): number;
  /** The path of the script, bundled or generated, that sends what the settings describe. */
  scriptFor(kind: LoadShape['kind'], settings: Settings): Promise<string>;
  readScript(path: string, settings: Settings): Promise<Script>;
  /** The name by which a script or plan reads a parameter, which may depend on whether its value needs a file. */
  nameOf(parameter: string, value?: string): string;
  loadParameters(shape: LoadShape, settings: Settings): Parameter[];
  /** Of a load's parameters, those that the engine sets by its own options, since the script does not read them. */
  imposes?(script: Script, parameters: Parameter[], settings: Settings): Promise<string[]>;
  /** The load that a script would make, if the engine can tell without sending it. */
  inspect?(path: string, parameters: Parameter[], settings: Settings): Promise<Inspection>;
}

/** The same settings, for a load that one process on this machine makes. */
export function forOneGenerator<Keys extends Settings>(settings: Keys, engines: PlanningEngine[]): Keys {
  const sharing = engines.flatMap(({ ownKeys = {} }) => Object.keys(ownKeys));
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !sharing.includes(key))) as Keys;
}
