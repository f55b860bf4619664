// Starts a service with a probe, sends it requests, and reads what the probe wrote.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, get } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';

export function scratchFolder(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'loadlab probe '));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export async function until(isMet) {
  for (const end = Date.now() + 30_000; !(await isMet()); await sleep(50)) {
    if (Date.now() > end) throw new Error(`Never met: ${isMet}`);
  }
}

const jsonLines = (file) =>
  existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1).map(JSON.parse) : [];

export function samplesIn(file) {
  const declared = new Map();
  return jsonLines(file).flatMap(({ pid, frames = [], defs = [], samples = [], fromMs }) => {
    for (const [id, name, file, line, own] of frames) declared.set(`${pid} frame ${id}`, { name, file, line, own });
    for (const [id, ids, activity, route] of defs) {
      declared.set(`${pid} ${id}`, { frames: ids.map((id) => declared.get(`${pid} frame ${id}`)), activity, route });
    }
    return samples.map(([id, ms]) => ({ ...declared.get(`${pid} ${id}`), pid, fromMs, ms }));
  });
}

/** The time under each deepest own frame, largest first. */
export function blame(samples) {
  const places = new Map();
  for (const { frames, activity, route, ms } of samples) {
    const own = frames.findLast((frame) => frame.own);
    if (!own) continue;
    const at = `${own.file}:${own.line} ${activity}`;
    const place = places.get(at) ?? { at, name: own.name, routes: new Set(), ms: 0 };
    places.set(at, { ...place, routes: route ? place.routes.add(route) : place.routes, ms: place.ms + ms });
  }
  return [...places.values()].sort((a, b) => b.ms - a.ms);
}

export async function firstBlamed(service) {
  await until(() => blame(service.samples())[0]?.ms > 500);
  return blame(service.samples())[0].at;
}

export function faultLine(path, fault) {
  const lines = readFileSync(path, 'utf8').split(/\r?\n/);
  return lines.findIndex((line) => line.endsWith(`FAULT:${fault}`)) + 1;
}

export async function startProbed(t, runtime, { command, args, folder, env: ownEnv }, variables = {}) {
  const port = await getPort({ host: '127.0.0.1' });
  const output = mkdtempSync(join(tmpdir(), 'loadlab probe '));
  const [readingsFile, stacksFile] = [join(output, 'readings.jsonl'), join(output, 'stacks.jsonl')];
  const env = {
    ...process.env,
    ...ownEnv,
    PORT: String(port),
    LOADLAB_PROBE_FILE: readingsFile,
    LOADLAB_STACKS_FILE: stacksFile,
    LOADLAB_PROJECT: folder,
    ...variables,
  };
  Object.assign(env, runtime.attach(await runtime.probe(), { settings: { command }, folder, env }));
  const child = spawn(command, args, { cwd: folder, env, detached: true });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
  let hasEnded = false;
  const ended = once(child, 'close').then(([code, signal]) => ((hasEnded = true), { code, signal, printed }));
  const agent = new Agent({ keepAlive: true });
  t.after(async () => {
    if (!hasEnded) process.kill(-child.pid, 'SIGKILL');
    await ended;
    agent.destroy();
    rmSync(output, { recursive: true });
  });

  const request = (path) =>
    new Promise((resolve) => {
      get({ host: '127.0.0.1', port, path, agent }, (response) => {
        response.resume().on('end', () => resolve(response.statusCode));
      }).on('error', () => resolve(0));
    });
  const service = {
    child,
    port,
    ended,
    printed: () => printed,
    request,
    readings: () => jsonLines(readingsFile),
    samples: () => samplesIn(stacksFile),
    /** Keeps `users` requests going to `path`, and one to the healthy endpoints. Gives the number that failed. */
    async load({ path = '/orders', users = 4, ms = 2200 } = {}) {
      await until(async () => (await request('/health')) === 200 && service.readings().length > 0);
      const end = Date.now() + ms;
      let failed = 0;
      const user = async (paths) => {
        for (let turn = 0; Date.now() < end; turn++, await sleep(5)) {
          if ((await request(paths[turn % paths.length])) !== 200) failed++;
        }
      };
      await Promise.all([user(['/a', '/b', '/c']), ...Array.from({ length: users }, () => user([path]))]);
      return failed;
    },
  };
  return service;
}

export const highest = (readings, key) => Math.max(...readings.map((reading) => reading[key] ?? -Infinity));
