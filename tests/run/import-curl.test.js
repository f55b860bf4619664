// The same commands go to one server from a real shell with real curl, and from the scenario that they become.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { ENVIRONMENT, FILES, generateCommands, writeForBash, writeForPowerShell } from '../scenario/import-commands.js';
import { setLoops } from '../scenario/import-support.js';
import { ensurePowerShell } from '../setup/powershell.js';
import { matrix } from '../wide.js';
import { loadlab, recordingServer, reportOf, workFolder } from './support.js';

const HEADERS = ['authorization', 'cookie', 'range', 'referer', 'x-case', 'x-empty', 'x-gone', 'x-note', 'x-tight'];

/** Without what the manual or a notice says may differ. `words` is the command that sent it. */
function describe({ method, url, headers, body }, words) {
  const gives = (...options) => options.some((option) => words.includes(option));
  const [, boundary = '\0'] = /boundary=(.+)/.exec(headers['content-type']) ?? [];
  return {
    method,
    url: Buffer.from(url, 'latin1')
      .toString()
      .replace(/\?$/, '')
      .replace(/(%[\da-f]{2})+/gi, (run) => run.toUpperCase())
      .replace(/[[\]{}é]/g, encodeURIComponent),
    body: body.replaceAll(boundary, 'BOUNDARY'),
    type: gives('-T') ? 'any' : headers['content-type']?.replace(boundary, 'BOUNDARY'),
    accept: headers.accept ?? '*/*',
    agent: gives('-A', '--user-agent') && headers['user-agent'],
    ...Object.fromEntries(HEADERS.map((name) => [name, headers[name]])),
  };
}

async function compare(t, { commands, script, runShell, server, engines }) {
  const folder = workFolder(t, { ...FILES, 'commands.txt': script });
  // curl is to read no settings of the user's.
  await runShell({ cwd: folder, env: { CURL_HOME: folder, no_proxy: '*' }, stdout: 'ignore' }, folder);
  const describeAll = (requests) => requests.map((request) => describe(request, commands[request.headers['x-case']]));
  const byCurl = describeAll(server.received.splice(0));
  assert.equal(new Set(byCurl.map((request) => request['x-case'])).size, commands.length);

  const { exitCode, all } = await loadlab(folder, ['init', 'perf', '--from', 'commands.txt']);
  assert.equal(exitCode, 0, all);
  assert.doesNotMatch(all, /Switched off|Left out/);
  setLoops(join(folder, 'perf', 'loadlab.yaml'), 1, 1);
  const differences = [];
  for (const engine of engines) {
    await reportOf(folder, ['run', 'perf/loadlab.yaml', '--engine', engine], {
      env: ENVIRONMENT,
    });
    const byEngine = describeAll(server.received.splice(0).slice(-byCurl.length));
    for (const [index, expected] of byCurl.entries()) {
      const keys = Object.keys(expected).filter((key) => expected[key] !== byEngine[index]?.[key]);
      differences.push(
        ...keys.map((key) => JSON.stringify([engine, expected['x-case'], key, expected[key], byEngine[index]?.[key]])),
      );
    }
  }
  assert.deepEqual(differences, []);
}

test('generated commands send from a scenario what they send from bash', async (t) => {
  const server = await recordingServer(t);
  const commands = generateCommands(server.url, 150, 20);
  const script = commands.map(writeForBash).join('\n');
  const runShell = (options) => execa('bash', ['-e', 'commands.txt'], options);
  await compare(t, { commands, script, runShell, server, engines: matrix(['k6', 'jmeter', 'locust']) });
});

test('generated commands send what they send from PowerShell', async (t) => {
  const server = await recordingServer(t);
  const commands = generateCommands(server.url, 60, 21);
  const script = commands.map(writeForPowerShell).join('\n');
  const { command, args, env } = await ensurePowerShell();
  const runShell = (options, folder) => {
    writeFileSync(join(folder, 'commands.ps1'), `if (-not $IsWindows) { Set-Alias curl.exe curl }\n${script}`);
    return execa(command, [...args, '-File', 'commands.ps1'], { ...options, env: { ...options.env, ...env } });
  };
  await compare(t, { commands, script, runShell, server, engines: ['k6'] });
});
