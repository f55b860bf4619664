// Runs `loadlab run --against main --gate` many times beside noisy neighbours:
// `node bench/gate.js [--equal 20] [--slower 10] [--factor 1.4] [--neighbours 2] [--seed 1] [--keep DIR] [-- FLAGS OF RUN]`.
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { machine, median, SLOWED, startNeighbours, WORK, workWith } from './gate/shared.js';

const DEFAULTS = { equal: 20, slower: 10, factor: 1.4, neighbours: 2, seed: 1 };
const { values: flags, positionals: runFlags } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries([...Object.keys(DEFAULTS), 'keep'].map((name) => [name, { type: 'string' }])),
});
const { equal, slower, factor, neighbours, seed } = Object.fromEntries(
  Object.entries(DEFAULTS).map(([name, value]) => [name, Number(flags[name] ?? value)]),
);
if (![equal, slower, neighbours, seed].every((count) => Number.isInteger(count) && count >= 0) || !(factor > 0))
  throw new Error('Give whole numbers, and a --factor above 0.');

await import('../scripts/build.js');
const program = fileURLToPath(new URL('../bin/loadlab.js', import.meta.url));
const repository = mkdtempSync(join(tmpdir(), 'loadlab-gate-'));
process.on('exit', () => rmSync(repository, { recursive: true, force: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const write = (name, text) => writeFileSync(join(repository, name), text);
const steps = Object.keys(WORK).map((name) => ({ name, route: `/${name}` }));
copyFileSync(new URL('gate/service.cjs', import.meta.url), join(repository, 'service.cjs'));
write('work.json', workWith(1));
write(
  'shop.yaml',
  stringify({ command: 'node service.cjs', rate: 10, duration: '4s', flows: [{ name: 'Buy', steps }] }),
);
const identity = ['user.name=Bench', 'user.email=bench@example.com', 'commit.gpgsign=false'].flatMap((each) => [
  '-c',
  each,
]);
for (const args of [
  ['init', '--initial-branch=main'],
  ['add', '.'],
  ['commit', '--message=First'],
])
  await execa('git', [...identity, ...args], { cwd: repository });

const percent = (ratio) => `${ratio >= 1 ? '+' : ''}${(100 * (ratio - 1)).toFixed(0)}%`;

async function runBatch(kind) {
  write('work.json', workWith(kind === 'slower' ? factor : 1));
  const out = flags.keep ? resolve(flags.keep, kind) : join(repository, '.git', 'results');
  const args = ['run', 'shop.yaml', '--against', 'main', '--gate', '--json', '-', '--out', out, ...runFlags];
  const { exitCode, stdout, stderr, durationMs } = await execa(process.execPath, [program, ...args], {
    cwd: repository,
    reject: false,
  });
  if (!stdout) throw new Error(`loadlab gave no report:\n${stderr}`);
  const { variants, comparisons } = JSON.parse(stdout);
  const slowed = comparisons[0]?.labels.find(({ name }) => name === SLOWED);
  return {
    kind,
    exitCode,
    seconds: durationMs / 1000,
    rounds: variants[0].runs.length,
    tookTurns: /^ +(.*)\nThe two sides take turns instead/m.exec(stderr)?.[1],
    ratio: slowed?.changes.find(({ metric }) => metric === 'p50')?.ratio ?? NaN,
    missable: variants[1].budgetResults.find((result) => result.couldHaveMissed)?.couldHaveMissed.ratio ?? NaN,
  };
}

function summary(batches) {
  const exits = [0, 1, 3].map((code) => `${batches.filter(({ exitCode }) => exitCode === code).length} exited ${code}`);
  const [rounds, seconds] = ['rounds', 'seconds'].map((key) => batches.map((batch) => batch[key]));
  const missable = batches.filter(({ exitCode }) => exitCode === 0).map((batch) => batch.missable);
  return [
    `${batches.length} batches, ${exits.join(', ')}`,
    `${batches.filter(({ tookTurns }) => tookTurns).length} took turns`,
    `median ${median(rounds)} rounds (most ${Math.max(...rounds)}) and ${median(seconds).toFixed(0)} s`,
    ...(missable.length > 0
      ? [`passes could have missed ${percent(median(missable))} (most ${percent(Math.max(...missable))})`]
      : []),
  ].join('; ');
}

// Mixed evenly, so that a benchmark that is cut short has some of each.
const kinds = Object.entries({ equal, slower })
  .flatMap(([kind, count]) => Array.from({ length: count }, (_, index) => ({ kind, at: (index + 0.5) / count })))
  .sort((a, b) => a.at - b.at)
  .map(({ kind }) => kind);

console.log(`On ${machine}, beside ${neighbours} neighbours. In "slower", ${SLOWED} does ${factor} times the work.`);
const stopNeighbours = startNeighbours(neighbours, seed);
const batches = [];
process.on('exit', () => {
  for (const kind of new Set(batches.map((batch) => batch.kind)))
    console.log(`${kind}: ${summary(batches.filter((batch) => batch.kind === kind))}`);
  if (batches.length > 0)
    console.log(`The median batch took ${median(batches.map(({ seconds }) => seconds)).toFixed(0)} s.`);
});
for (const kind of kinds) {
  const batch = await runBatch(kind);
  const { exitCode, rounds, seconds, ratio, missable, tookTurns } = batch;
  console.log(
    `${String(batches.push(batch)).padStart(2)} ${kind.padEnd(6)} exit ${exitCode}, ${rounds} rounds, ${seconds.toFixed(0)} s, ${SLOWED}'s median ${percent(ratio)}` +
      (exitCode === 0 ? `, could have missed ${percent(missable)}` : '') +
      (tookTurns ? `; took turns: ${tookTurns}` : ''),
  );
}
stopNeighbours();
