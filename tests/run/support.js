// Runs the real command in throwaway folders, against throwaway servers on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { bundledPath } from '../../dist/paths.js';

export const program = bundledPath('bin', 'loadlab.js');

/** A folder with a space in its path. A file given as an object is written as YAML. */
export function workFolder(test, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'loadlab test '));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : stringify(content));
  }
  return folder;
}

/** The extra run comes or not with the service's memory, and adds requests. So a scenario has to ask for it with `calls`. */
function withoutExtraRun(cwd, args) {
  const file = args[0] === 'run' && /\.ya?ml$/.test(args[1]) && resolve(cwd, args[1]);
  const scenario = file && existsSync(file) && statSync(file).isFile() ? readFileSync(file, 'utf8') : '';
  return /\bcommand"?:/.test(scenario) && !/\bcalls"?:/.test(scenario) ? [...args, '--no-calls'] : args;
}

export function loadlab(cwd, args, options = {}) {
  return execa(process.execPath, [program, ...withoutExtraRun(cwd, args)], {
    cwd,
    reject: false,
    all: true,
    timeout: 240_000,
    ...options,
  });
}

/** Runs a command that must succeed, and returns its report. */
export async function reportOf(cwd, args, options) {
  const { exitCode, stdout, stderr } = await loadlab(cwd, [...args, '--json', '-'], options);
  assert.equal(exitCode, 0, stderr);
  return JSON.parse(stdout);
}

export function assertRefused({ exitCode, stderr }, pattern, expectedCode = 2) {
  assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /\n\s+at .*:\d+:\d+\)?\n.*\.js:\d+/, 'a stack trace');
  assert.equal(exitCode, expectedCode, stderr);
}

/** The paths of the files with this name anywhere under a folder, in order. */
export function filesNamed(folder, pattern) {
  if (!existsSync(folder)) return [];
  const files = readdirSync(folder, { recursive: true, withFileTypes: true });
  return files
    .filter((file) => file.isFile() && pattern.test(file.name))
    .map((file) => join(file.parentPath, file.name))
    .sort();
}

/** What the servers printed, without the marks that loadlab adds. */
export const serverLogIn = (folder) =>
  filesNamed(folder, /^server\.log$/)
    .map((file) => readFileSync(file, 'utf8').replace(/^\[loadlab .*\n/gm, ''))
    .join('');

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
export const firstRuns = (report) => report.variants.map((variant) => variant.runs[0]);

/** A server in this process that keeps what it was sent. */
export async function recordingServer(test, respond = (request, response) => response.end('ok')) {
  const received = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    received.push({ method, url, headers, body: await text(request), timeMs: Date.now() });
    respond(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  test.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}

export async function until(condition, what) {
  for (const deadline = Date.now() + 120_000; !(await condition()); await setTimeout(50)) {
    assert.ok(Date.now() < deadline, `Gave up waiting for ${what}.`);
  }
}

/** A service of another stack. It notes each request in a file, and dies after DIE_AFTER of them. */
export const nodeService = `
  import { appendFileSync } from 'node:fs';
  import { createServer } from 'node:http';
  let requests = 0;
  createServer((request, response) => {
    if (request.url === '/health') return response.end();
    appendFileSync('requests.txt', process.env.NAME + '\\n');
    if (++requests > Number(process.env.DIE_AFTER)) throw new Error('out of tickets');
    for (const end = performance.now() + Number(process.env.BUSY_MS ?? 0); performance.now() < end; );
    setTimeout(() => response.end('ok'), Number(process.env.WAIT_MS ?? 5));
  }).listen(process.env.PORT, '127.0.0.1');
`;
