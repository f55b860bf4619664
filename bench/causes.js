// Plants each fault in each runtime's shop, runs the real command against the healthy shop's report, and says how often
// the cause, the statement and the line were right: `node bench/causes.js [--runtime node] [--fault slow-call] [--keep DIR]`.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { machine } from './gate/shared.js';

const SHOPS = { node: 'node/shop.js', python: 'python/shop.js', jvm: 'jvm/programs.js', dotnet: 'dotnet/service.js' };
/** A cause has a statement and a line, and a finding a line. Of a larger reply, only the function is known. */
const FAULTS = {
  none: {},
  'n-plus-one': { cause: 'repeated-query', statement: /customer|rates/ },
  'dropped-index': { cause: 'slow-query', statement: /event/, needsDatabase: true },
  'slow-call': { cause: 'slow-call', statement: /rates/ },
  'small-pool': { cause: 'pool-exhausted', statement: /pool|PGSimple/i, needsDatabase: true },
  'connection-leak': { cause: 'connection-leak', statement: /pool/i, needsDatabase: true },
  'memory-leak': { finding: 'memory-growth' },
  'larger-reply': { finding: 'larger-reply', isNear: true },
};
const many = { type: 'string', multiple: true };
const { values: flags } = parseArgs({ options: { runtime: many, fault: many, keep: { type: 'string' } } });

await import('../scripts/build.js');
const { summarize } = await import('../dist/render/common/summary.js');
const { RATES, SEED } = await import('../tests/runtimes/calls/servers.js');
const { STEPS } = await import('../tests/runtimes/calls/shop.js');
const program = fileURLToPath(new URL('../bin/loadlab.js', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'loadlab-causes-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
const out = resolve(flags.keep ?? folder);

async function run(runtime, shop, fault, name, more = []) {
  const scenario = {
    command: `cd "${shop.folder}" && ${[shop.command, ...shop.args].map((word) => `"${word}"`).join(' ')}`,
    env: { ...shop.env, FAULT: fault, LOADLAB_PROJECT: shop.folder },
    ...(runtime !== 'dotnet' && { postgres: { seed: SEED } }),
    services: { rates: { command: `"${process.execPath}" "${RATES}"` } },
    ...{ ready: '/health', rate: 48, duration: '5s', warmup: '2s', timeout: '3s', repeat: 1 },
    flows: STEPS.map((step) => ({ name: step.name, steps: [step] })),
  };
  writeFileSync(join(folder, 'shop.yaml'), stringify(scenario));
  const json = join(out, `${runtime}-${name}.json`);
  rmSync(json, { force: true });
  const args = [program, 'run', 'shop.yaml', '--out', join(out, `${runtime}-${name}`), '--json', json, ...more];
  const { exitCode, stderr } = await execa(process.execPath, args, { cwd: folder, reject: false });
  if (!existsSync(json)) throw new Error(stderr);
  return { json, exitCode, report: JSON.parse(readFileSync(json, 'utf8')) };
}

const readLines = (shop, file) => (file ? readFileSync(join(shop.folder, file), 'utf8').split('\n') : []);

/** Whether the fault's mark is on the line, or with `isNear` below it in the same function. */
function checkLine({ file, line } = {}, fault, shop) {
  const [text = '', ...below] = readLines(shop, line && file).slice(line - 1);
  // No function of the shops has an empty line.
  const end = below.findIndex((each) => each.trim() === '');
  const lines = FAULTS[fault].isNear ? [text, ...below.slice(0, end)] : [text];
  return !lines.some((each) => each.includes(`FAULT:${fault}`)) && `line ${file}:${line}`;
}

/** What is wrong with the answer, if anything. */
function findMistakes({ variants: [{ runs }], findings = [] }, fault, shop) {
  const { cause, statement, finding } = FAULTS[fault];
  const [{ diagnoses, culprits = [] }] = runs;
  const [{ cause: named = 'none', ...diagnosis } = {}] = diagnoses;
  const kinds = findings.map(({ kind }) => kind);
  const found = findings.find(({ kind }) => kind === finding);
  if (finding) return [found ? checkLine(found.site, fault, shop) : `no ${finding}`].filter(Boolean);
  if (!cause)
    return [named, ...kinds, ...culprits.map(({ file, line }) => `${file}:${line}`)].filter((each) => each !== 'none');
  const [culprit = {}] = culprits;
  // Without a database, the N+1 is one of HTTP calls.
  const isCause =
    named === cause || (fault === 'n-plus-one' && /rates/.test(JSON.stringify(culprit)) && named === 'slow-call');
  return [
    !isCause && `cause ${named}`,
    !statement.test(JSON.stringify([diagnosis.headline, diagnosis.evidence, culprit.call])) && 'statement',
    checkLine(culprit, fault, shop),
  ].filter(Boolean);
}

console.log(`On ${machine}.`);
const results = [];
for (const runtime of flags.runtime ?? Object.keys(SHOPS)) {
  const shop = await (await import(`../tests/runtimes/${SHOPS[runtime]}`)).prepareShop();
  const { json } = await run(runtime, shop, 'none', 'baseline');
  for (const fault of flags.fault ?? Object.keys(FAULTS)) {
    if (runtime === 'dotnet' && FAULTS[fault].needsDatabase) continue;
    const { report, exitCode } = await run(runtime, shop, fault, fault, ['--baseline', json, '--gate']);
    const mistakes = findMistakes(report, fault, shop);
    results.push({ fault, isRight: mistakes.length === 0 });
    console.log(
      `${runtime} ${fault}: ${mistakes.length > 0 ? `WRONG (${mistakes.join(', ')})` : 'right'}, exit ${exitCode}\n    ${[report.verdict, ...summarize(report).lines].map(({ text }) => text).join(' ')}`,
    );
  }
}
for (const [name, isHealthy] of Object.entries({ Faults: false, 'Healthy shops': true })) {
  const own = results.filter(({ fault }) => (fault === 'none') === isHealthy);
  console.log(`${name}: ${own.filter(({ isRight }) => isRight).length} of ${own.length} right.`);
}
