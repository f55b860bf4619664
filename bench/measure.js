import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import pidusage from 'pidusage';

/** Runs a Node program in a fresh process, and gives its wall time, peak memory and output. */
export function measureNode(args) {
  const preload = ['--require', join(import.meta.dirname, 'peak-memory.cjs')];
  const startMs = performance.now();
  const { status, output } = spawnSync(process.execPath, [...preload, ...args], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  const seconds = (performance.now() - startMs) / 1000;
  const [, stdout, stderr, peakKibibytes] = output;
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed:\n${stderr}`);
  return { seconds, megabytes: (Number(peakKibibytes) * 1024) / 1e6, stdout };
}

/** Runs any program. Its memory is sampled, so the peak may be a little low. */
export async function measureProgram(command, args, options) {
  const startMs = performance.now();
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'ignore', 'inherit'] });
  let peakBytes = 0;
  const sample = () =>
    pidusage(child.pid, (error, usage) => (peakBytes = Math.max(peakBytes, error ? 0 : usage.memory)));
  const timer = setInterval(sample, 500);
  const [status] = await once(child, 'exit').finally(() => clearInterval(timer));
  pidusage.clear();
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${status}.`);
  return { seconds: (performance.now() - startMs) / 1000, megabytes: peakBytes / 1e6 };
}

/** Runs the contenders in turn, several times over. Gives each one's median time and highest memory. */
export function interleaved(rounds, ...contenders) {
  const results = Array.from({ length: rounds }, () => contenders.map((contender) => contender()));
  return contenders.map((_, index) => {
    const runs = results.map((round) => round[index]).sort((a, b) => a.seconds - b.seconds);
    return { ...runs[rounds >> 1], megabytes: Math.max(...runs.map(({ megabytes }) => megabytes)) };
  });
}
