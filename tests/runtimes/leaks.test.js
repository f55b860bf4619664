// Each probe, once it is told to trace, finds the lines whose objects stay alive, and no other.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { addUpAllocations } from '../../dist/analyze/calls/memory.js';
import { readCallEvents } from '../../dist/read/calls/events.js';
import { traceAllocations } from '../../dist/run/allocations.js';
import { jvm } from '../../dist/runtimes/jvm/attach.js';
import { compile } from '../../dist/runtimes/jvm/build.js';
import { node } from '../../dist/runtimes/node/attach.js';
import { python } from '../../dist/runtimes/python/attach.js';
import { eventsIn } from './calls/shop.js';
import { javaCommand } from './jvm/service.js';
import { scratchFolder, startProbed, until } from './probed.js';

const folder = join(import.meta.dirname, 'leaks');

async function checkLines(t, runtime, program, source, functions) {
  const file = join(scratchFolder(t, { 'calls.jsonl': '' }), 'calls.jsonl');
  const variables = { LOADLAB_CALLS_FILE: file, LOADLAB_STACKS_FILE: undefined, PYTHONDONTWRITEBYTECODE: '1' };
  const service = await startProbed(t, runtime, { ...program, folder }, variables);
  const send = async (count) => {
    for (let turn = 0; turn < count; turn++) assert.equal(await service.request('/'), 200);
  };
  const list = (type) => eventsIn(file).filter((event) => event.type === type);
  await until(async () => (await service.request('/')) === 200);
  await until(() => list('heap').length > 0);
  assert.deepEqual(list('kept'), []);

  const fromMs = await traceAllocations(file, async () => {
    await send(5);
    const sentMs = Date.now();
    await until(() => list('kept').some(({ timeMs }) => timeMs > sentMs));
    await send(100);
  });
  const found = addUpAllocations(await readCallEvents(file), fromMs);
  const large = found.filter(({ bytesPerRequest }) => bytesPerRequest > 20_000).sort((a, b) => a.line - b.line);
  const lines = readFileSync(join(folder, source), 'utf8').split(/\r?\n/);
  assert.deepEqual(
    large.map((site) => `${site.file}:${site.line}`),
    lines.flatMap((text, index) => (text.endsWith('KEEPS') ? `${source}:${index + 1}` : [])),
    JSON.stringify([fromMs, found, list('problem')]),
  );
  assert.deepEqual([...new Set(large.map((site) => site.function))], functions);
  assert.ok(found[0].bytesPerRequest < 100_000, JSON.stringify(found));
}

describe('the lines of a leak', { concurrency: 3 }, () => {
  test('in Node', (t) =>
    checkLines(t, node, { command: process.execPath, args: ['leaks.cjs'] }, 'leaks.cjs', ['keepBuffers', 'keepRows']));

  test('in Python', (t) =>
    checkLines(t, python, { command: process.env.PYTHON ?? 'python3', args: ['leaks.py'] }, 'leaks.py', [
      'Handler.do_GET',
    ]));

  test('on the JVM', async (t) => {
    const classes = scratchFolder(t);
    await compile(folder, classes);
    const hooking = { ...jvm, probe: () => jvm.probe({ recordsCalls: true }) };
    const program = { command: await javaCommand(), args: ['-cp', classes, 'Leaks'] };
    await checkLines(t, hooking, program, 'Leaks.java', ['Leaks.answer']);
  });
});
