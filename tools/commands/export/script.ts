import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { say } from '../../caller.js';
import { InputError, messageOf } from '../../errors.js';
import { engines as traits, type Engine } from '../../model/engines.js';
import { engines } from '../../run/engines/list.js';
import { CLIENT_CERTIFICATE } from '../../run/engines/standalone.js';
import { readScenario } from '../../scenario/file.js';
import { planFlows } from '../../scenario/flows/plan.js';
import { asOneStep } from '../../scenario/flows/single.js';
import { readClientCertificate } from '../../scenario/plan/client-certificate.js';
import { forOneGenerator } from '../../scenario/plan/engine.js';
import type { Lookup } from '../../scenario/plan/placeholders.js';
import { INSECURE } from '../../scenario/plan/request.js';
import { baseUrlOf } from '../../scenario/plan/target.js';
import type { VariantPlan } from '../../scenario/plan/variant-plan.js';
import { parseStages } from '../../scenario/stages.js';
import { planScenario } from '../plan.js';

export interface ScriptOptions {
  engine?: Engine;
  url?: string;
  variant?: string;
  stages?: string;
  full?: boolean;
  out: string;
}

/** The exported script reads `${NAME}` from its own environment, so none has to be set here. */
const anyValue: Lookup = (name) => process.env[name] || 'unset';

async function chooseVariant(scenario: string, { variant, stages, ...options }: ScriptOptions): Promise<VariantPlan> {
  const overrides = {
    ...options,
    variant: variant ? [variant] : undefined,
    stages: stages ? parseStages(stages) : undefined,
  };
  const file = readScenario(scenario);
  // An export is the whole load, for one generator.
  file.scenario = forOneGenerator(file.scenario, Object.values(engines));
  const { variants } = await planScenario(file, overrides, anyValue);
  const [plan] = variants;
  if (!plan || variants.length > 1) {
    throw new InputError(
      `An export holds one variant. Choose with --variant: ${variants.map(({ name }) => `"${name}"`).join(', ')}.`,
    );
  }
  const { settings, engine, load, target } = plan;
  if (settings.capacity) throw new InputError('An export cannot search for a capacity. Give it a load with --stages.');
  if (!load.shape || plan.script !== (await engine.scriptFor(load.shape.kind, settings))) {
    throw new InputError(
      `There is nothing to export: this scenario runs the ${traits[engine.name].scriptNoun} ${plan.script}.`,
    );
  }
  if (target !== 'running') throw new InputError('An export starts no server. Name a running one with --url.');
  return plan;
}

/** `loadlab export script`: a folder that the engine runs by itself. Gives the command that does. */
export async function exportScript(scenario: string, options: ScriptOptions): Promise<string> {
  const { out } = options;
  const plan = await chooseVariant(scenario, options);
  if (existsSync(out) && (!statSync(out).isDirectory() || readdirSync(out).length > 0)) {
    throw new InputError(`${out} is not an empty folder. Remove it, or choose another with --out.`);
  }
  const { journeys, data } = plan.flows ?? planFlows(asOneStep(plan.settings), plan.folder, anyValue, false)!;
  const clientPem = readClientCertificate(plan.settings);
  const { files, command, parameters } = await engines[plan.engine.name].standalone(plan.load.shape!.kind, [
    ...plan.load.parameters,
    ...(plan.settings.insecure ? [INSECURE] : []),
    ...(clientPem ? [CLIENT_CERTIFICATE] : []),
    { name: 'baseUrl', value: baseUrlOf(plan.settings.url!) },
    { name: 'timeoutSeconds', value: String(journeys.longestSeconds.journey) },
  ]);
  const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
  const secretFiles = {
    'data.json': json({ ...data, environment: {} }),
    ...(clientPem && { [CLIENT_CERTIFICATE.value]: clientPem }),
  };
  const all = { ...files, 'journeys.json': json({ ...journeys, parameters }), ...secretFiles };
  try {
    for (const [name, text] of Object.entries(all)) {
      await mkdir(dirname(join(out, name)), { recursive: true });
      await writeFile(join(out, name), text, name in secretFiles ? { mode: 0o600 } : {});
    }
  } catch (error) {
    throw new InputError(`${out} cannot be written (${messageOf(error)}).`);
  }
  if (plan.settings.data)
    say(`${join(out, 'data.json')} holds the rows of ${plan.settings.data}. Keep it as safe as that file.`);
  if (clientPem) say(`${join(out, CLIENT_CERTIFICATE.value)} holds the client's private key. Keep it safe.`);
  if (journeys.variables.length > 0) say(`It takes from its environment: ${journeys.variables.join(', ')}.`);
  return command;
}
