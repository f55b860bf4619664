// JMeter cannot open a plan that names a class which it lacks, even in a disabled element.
import { existsSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { oncePerCall } from '../../process/once.js';
import { SettingError } from '../../scenario/plan/load.js';
import { fillAll } from '../../scenario/plan/placeholders.js';
import type { Settings } from '../../scenario/schema.js';
import { ensureTool } from '../../setup/tools.js';
import { classPath, missingFrom, readProperties } from './jmeter-classes.js';
import { activeTextOf, listParts } from './jmeter-source.js';

const FUNCTIONS = 'kg.apc.jmeter.functions.';
/** Without its plug-in, JMeter sends such a call as text. */
const FUNCTION_CALL =
  /\$\{(__(?:base64(?:En|De)code|caseFormat|chooseRandom|doubleSum|env|fifo(?:Get|Pop|Put|Size)|if|isDefined|iterationNum|MD5|strLen|strReplace(?:Regex)?|substring|(?:upper|lower)case))[(}]/;

const PLUG_INS: [RegExp, string][] = [
  [/^(com\.blazemeter|kg\.apc)\.jmeter\.threads\.|\.VirtualUserController$/, 'Custom Thread Groups (jpgc-casutg)'],
  [/^kg\.apc\.jmeter\.timers\./, 'Throughput Shaping Timer (jpgc-tst)'],
  [/^kg\.apc\.jmeter\.functions\./, 'Custom JMeter Functions (jpgc-functions)'],
  [/^kg\.apc\.jmeter\.perfmon\./, 'PerfMon (jpgc-perfmon)'],
  [/^kg\.apc\..*\.Dummy/, 'Dummy Sampler (jpgc-dummy)'],
  [/^kg\.apc\.jmeter\.vizualizers\./, 'for graphs, such as 3 Basic Graphs (jpgc-graphs-basic)'],
  [/^com\.atlantbh\.jmeter\.plugins\.jsonutils\./, 'JSON/YAML Plugins (jpgc-json)'],
  [/^com\.blazemeter\.jmeter\.controller\.Parallel/, 'Parallel Controller & Sampler (bzm-parallel)'],
  [/^com\.blazemeter\.jmeter\.RandomCSV/, 'Random CSV Data Set (bzm-random-csv)'],
  [/^com\.blazemeter\.jmeter\.http2\./, 'HTTP/2 Sampler (bzm-http2)'],
  [/^eu\.luminis\.jmeter\.wssampler\./, 'WebSocket Samplers (websocket-samplers)'],
];

function plugInFor(className: string): string {
  const module = /^org\.apache\.jmeter\.protocol\.(\w+)/.exec(className)?.[1];
  if (module) return `JMeter's ${module.toUpperCase()} module, which its full distribution has`;
  return `the plug-in ${PLUG_INS.find(([pattern]) => pattern.test(className))?.[1] ?? `that has ${className}`}`;
}

/** Those of a plan, and of the plans that it includes. */
function partsOfPlan(path: string, folder: string, seen = new Set<string>()): ReturnType<typeof listParts> {
  if (seen.has(path) || !existsSync(path)) return [];
  seen.add(path);
  const plan = readFileSync(path, 'utf8');
  const parts = listParts(plan);
  const call = FUNCTION_CALL.exec(activeTextOf(plan))?.[1];
  const included = parts.flatMap(({ isActive, include }) => (isActive && include ? resolve(folder, include) : []));
  return [
    ...parts,
    ...(call ? [{ type: FUNCTIONS, name: call, isActive: true }] : []),
    ...included.flatMap((each) => partsOfPlan(each, folder, seen)),
  ];
}

const aliasFile = (home: string): string => join(home, 'bin', 'saveservice.properties');

function findMissing(script: string, { parameters }: Settings) {
  return oncePerCall(JSON.stringify(['plug-ins', script, parameters]), async () => {
    const { home } = await ensureTool('jmeter');
    const folder = dirname(script);
    const aliases = new Map(
      Object.entries(readProperties(aliasFile(home))).flatMap(([names, to]) =>
        names.split(',').map((name) => [name, to]),
      ),
    );
    const renamed = readProperties(join(home, 'bin', 'upgrade.properties'));
    const parts = partsOfPlan(script, folder).map((part) => {
      const className = aliases.get(part.type) ?? part.type;
      return { ...part, className: renamed[className] ?? className };
    });
    const own = parts.flatMap(({ libraries }) => libraries ?? []).map((path) => resolve(folder, path));
    // A value from the environment is not known to every caller, and is rarely a path.
    const given = fillAll(parameters, 'parameters', (name) => process.env[name] || 'unset');
    const classes = [...new Set(parts.map(({ className }) => className))].filter((name) =>
      /^[\w$]+\.[\w.$]+$/.test(name),
    );
    const missing = missingFrom([...classPath(home, folder, given), ...own], classes);
    return parts.filter(({ className }) => missing.includes(className));
  });
}

export async function refuseMissingPlugIns(script: string, settings: Settings): Promise<void> {
  const needed = new Map<string, string>();
  for (const { className, name, isActive } of await findMissing(script, settings))
    if (isActive && !needed.has(plugInFor(className))) needed.set(plugInFor(className), name);
  if (needed.size === 0) return;
  throw new SettingError(
    'jmeter',
    `${basename(script)} needs what this JMeter lacks:\n` +
      [...needed].map(([plugIn, name]) => `  ${plugIn}, for "${name}"\n`).join('') +
      'Point JMETER_HOME at a JMeter that has it, or put its jars in a folder beside the plan and set ' +
      '`parameters: { search_paths: FOLDER }`. If the load can do without the element, disable it.',
  );
}

/** The properties with which JMeter reads a disabled element of a class that it lacks as an empty one, and then drops it. */
export async function standInsFor(
  script: string,
  settings: Settings,
  scratchFolder: string,
): Promise<Record<string, string>> {
  const types = new Set((await findMissing(script, settings)).map(({ type }) => type));
  if (types.size === 0) return {};
  const { home } = await ensureTool('jmeter');
  const lines = Object.entries(readProperties(aliasFile(home))).flatMap(([names, to]) => {
    const kept = names.split(',').filter((name) => !types.has(name));
    if (names === 'ConfigTestElement') kept.push(...types);
    return kept.length > 0 ? `${kept.join(',')}=${to}\n` : [];
  });
  const file = join(scratchFolder, 'saveservice.properties');
  await writeFile(file, lines);
  return { saveservice_properties: file };
}
