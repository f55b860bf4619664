import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../../errors.js';
import { say } from '../../caller.js';
import { checkDestinations } from '../reporting/destinations.js';
import { writeWhole } from '../reporting/outputs.js';
import { ensureTool } from '../../setup/tools.js';
import { archiveOf } from '../../run/engines/k6-inspect.js';
import { k6, k6Environment } from '../../run/engines/k6.js';
import { variablesOf } from '../../run/engines/parameters.js';
import { planScenario } from '../plan.js';
import type { Lookup } from '../../scenario/plan/placeholders.js';
import { baseUrlOf, isLoopback } from '../../scenario/plan/target.js';
import type { VariantPlan } from '../../scenario/plan/variant-plan.js';
import { readScenario, type ScenarioFile } from '../../scenario/file.js';
import { serverKeyNames } from '../../scenario/schema.js';
import { parseStages } from '../../scenario/stages.js';

export interface OperatorOptions {
  url?: string;
  variant?: string;
  stages?: string;
  full?: boolean;
  parallelism: number;
  out?: string | undefined;
}

const CONFIG_MAP_LIMIT_BYTES = 2 ** 20;
const RESULTS_CLAIM = 'loadlab-results';
const SECRET = 'loadlab-secrets';
// Stands for ${NAME} until the manifest is written. No encoding changes it.
const standIn: Lookup = (name) => `__secret__${name}__end__`;
const STAND_IN = /__secret__(\w+?)__end__/g;

// The manifest is the load alone: how the server is started, and its settings, are the cluster's business.
const LEFT_OUT = serverKeyNames
  .filter((key) => !['url', 'ready', 'readyTimeout', 'insecure'].includes(key))
  .concat('queueLimit', 'database', 'warmup', 'jmeterServers');

/** `loadlab export k6-operator`. Gives the manifest, and writes it to `out` if there is one. */
export async function exportOperator(scenario: string, options: OperatorOptions): Promise<string> {
  const scenarioFile = readScenario(scenario);
  const plan = await chooseVariant(scenarioFile, options);
  const name = `loadlab-${scenarioFile.name.toLowerCase().replace(/[^a-z\d]+/g, '-')}`.slice(0, 40).replace(/-+$/, '');
  const { file, content } = await scriptContent(plan);
  const { env, secretNames } = runnerEnvironment(plan);
  // The operator's initializer sees only what -e gives it, and needs the load to divide it.
  const load = plan.load.parameters.map((parameter) => `-e ${k6.nameOf(parameter.name)}=${parameter.value}`);
  const image = `grafana/k6:${(await ensureTool('k6')).version}`;

  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, ...content };
  const testRun = {
    apiVersion: 'k6.io/v1alpha1',
    kind: 'TestRun',
    metadata: { name },
    spec: {
      parallelism: options.parallelism,
      script: { configMap: { name, file } },
      arguments: [...load, '--no-usage-report', '--out json=/results/$(POD_NAME).json.gz'].join(' '),
      // Left out, it would get the runners' variables, which k6-operator 1.3.1 to 1.5.0 pastes into a shell command.
      initializer: { image },
      runner: {
        image,
        env: [{ name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }, ...env],
        volumes: [{ name: 'results', persistentVolumeClaim: { claimName: RESULTS_CLAIM } }],
        volumeMounts: [{ name: 'results', mountPath: '/results' }],
      },
    },
  };
  // Kubernetes reads YAML 1.1, where a bare "on" or "10:30" is not text.
  const text = [configMap, testRun]
    .map((document) => stringify(document, { version: '1.1', lineWidth: 0 }))
    .join('---\n');
  if (options.out !== undefined) await writeWhole(options.out, text);
  const secret = secretNames.length > 0 ? `, and a Secret "${SECRET}" with ${secretNames.join(', ')}` : '';
  say(
    `Send it with "kubectl create -f". It needs a ReadWriteMany claim "${RESULTS_CLAIM}"${secret}. Join the runners' files with "loadlab report --merge".`,
  );
  return text;
}

async function chooseVariant(file: ScenarioFile, options: OperatorOptions): Promise<VariantPlan> {
  const { url, variant, stages, full, out } = options;
  const leftOut = new Set<string>();
  for (const part of [file.scenario, file.scenario.full ?? {}, ...(file.scenario.variants ?? [])]) {
    for (const key of LEFT_OUT) if (key in part && Reflect.deleteProperty(part, key)) leftOut.add(key);
  }
  const overrides = {
    engine: k6.name,
    url,
    full,
    variant: variant ? [variant] : undefined,
    stages: stages ? parseStages(stages) : undefined,
  };
  const { variants } = await planScenario(file, overrides, (name) =>
    file.scenario.url?.includes(`\${${name}}`) ? process.env[name] : standIn(name),
  );
  const [plan] = variants;
  if (!plan || variants.length > 1) {
    throw new InputError(
      `A TestRun holds one variant. Choose with --variant: ${variants.map(({ name }) => `"${name}"`).join(', ')}.`,
    );
  }
  if (plan.flows)
    throw new InputError('A TestRun cannot hold `flows`. Write their script with "loadlab export script".');
  if (plan.load.imposed)
    throw new InputError(
      `A TestRun cannot set the load of ${basename(plan.script)}, which does not read it. Set it there.`,
    );
  if (plan.settings.capacity)
    throw new InputError('A TestRun cannot search for a capacity. Give it a load with --stages.');
  if (plan.target === 'bundled' || (plan.settings.url && isLoopback(new URL(baseUrlOf(plan.settings.url)).hostname))) {
    throw new InputError('The runners need a server that they can reach. Name it with --url.');
  }
  if (out !== undefined) await checkDestinations([{ flag: '--out', path: out }], [file.path, plan.script]);
  if (leftOut.size > 0) say(`The manifest holds only the load. See to these yourself: ${[...leftOut].join(', ')}.`);
  return plan;
}

/** The script as text if it stands alone, and otherwise k6's archive of it. */
async function scriptContent({ script, settings, load }: VariantPlan): Promise<{ file: string; content: object }> {
  const source = await readFile(script, 'utf8');
  const standsAlone = !/(from|import|require\()\s*['"][./]|\bopen\(/.test(source);
  const bytes = standsAlone
    ? Buffer.from(source)
    : await archiveOf(script, k6Environment(script, load.parameters, settings));
  if (bytes.length > CONFIG_MAP_LIMIT_BYTES) {
    throw new InputError(
      `${basename(script)} and its files exceed the 1 MiB of a ConfigMap. Put them on a volume instead.`,
    );
  }
  if (!standsAlone)
    return { file: 'archive.tar', content: { binaryData: { 'archive.tar': bytes.toString('base64') } } };
  const file = basename(script).replace(/[^\w.-]/g, '_');
  return { file, content: { data: { [file]: source } } };
}

function runnerEnvironment(plan: VariantPlan): { env: object[]; secretNames: string[] } {
  const values = {
    ...variablesOf(k6, plan.request, plan.settings, standIn),
    ...(plan.settings.url && { BASE_URL: baseUrlOf(plan.settings.url) }),
  };
  const secretNames = [
    ...new Set(Object.values(values).flatMap((value) => [...value.matchAll(STAND_IN)].map(([, name = '']) => name))),
  ];
  const env = [
    ...secretNames.map((name) => ({
      name: `SECRET_${name}`,
      valueFrom: { secretKeyRef: { name: SECRET, key: name } },
    })),
    // Kubernetes expands $(NAME) in a value, and reads $$ as one dollar sign.
    ...Object.entries(values).map(([name, value]) => ({
      name,
      value: value.replaceAll('$', '$$$$').replace(STAND_IN, '$$(SECRET_$1)'),
    })),
  ];
  return { env, secretNames };
}
