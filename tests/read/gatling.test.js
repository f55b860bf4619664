import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { InputError } from '../../dist/errors.js';
import { report } from '../../dist/index.js';
import {
  codesOf,
  contentOf,
  countBy,
  fileWith,
  fixture,
  inSlices,
  read,
  refuses,
  samplesOf,
  START_MS,
} from './support.js';

const logOf = (version) => readFileSync(fixture(`gatling/${version}.log`));
const own = parse(readFileSync(fixture('gatling/figures.csv')), { columns: true, cast: true });
const binary = logOf('3.15.1');
const request = (index, rest = 'OK\t ') =>
  `REQUEST\t\tHome\t${START_MS + index * 200}\t${START_MS + index * 201 + 10}\t${rest}`;
const textLog = (lines) => [`RUN\tShop\tshop\t${START_MS}\t \t3.9.5`, ...lines, ''].join('\n');

for (const version of new Set(own.map((row) => row.version))) {
  test(`a log of Gatling ${version} gives the figures of Gatling's own report`, async () => {
    const recording = await read(logOf(version));
    const rows = own.filter((row) => row.version === version);
    for (const { label, requests, failed, minMs, meanMs, maxMs } of rows) {
      const samples = samplesOf(recording).filter((each) =>
        label === 'All' ? each.kind === 'request' : each.label === label,
      );
      const latencies = samples.map(({ latencyMs }) => latencyMs);
      assert.deepEqual(
        [
          label,
          samples.length,
          samples.filter(({ cause }) => cause).length,
          Math.min(...latencies),
          Math.max(...latencies),
        ],
        [label, requests, failed, minMs, maxMs],
      );
      // Gatling rounds its mean, or cuts it.
      assert.ok(Math.abs(latencies.reduce((sum, each) => sum + each) / requests - meanMs) < 1, label);
    }
    assert.equal(recording.labels.length, rows.length - 1);
    assert.equal(countBy(recording, ({ kind, cause }) => `${kind} ${cause}`)['request HTTP 503'], 3);
    const peakUsers = Math.max(...recording.users.values());
    assert.ok(peakUsers >= 5 && peakUsers <= 10, `${peakUsers} users`);
    // 2.1 counts a request that it could not build as a failed one.
    assert.deepEqual(codesOf(recording), version === '2.1.7' ? [] : ['requests-missing']);
  });
}

test('a report names the engine, and gates on its figures', async () => {
  const lines = Array.from({ length: 30 }, (_, index) => request(index, index % 10 ? undefined : 'KO\tstatus was 500'));
  const { variants } = await report([fileWith(textLog(lines))]);
  const { engine, summary } = variants[0].runs[0];
  assert.deepEqual([engine, summary.requests, summary.failed], ['gatling', 30, 3]);
  const gateOf = async (log) =>
    (await report([fileWith(log)], { budget: ['p95<5s', 'error-rate<50%'], gate: true })).gate.outcome;
  assert.equal(await gateOf(textLog(lines.filter((line) => line.includes('OK')))), 'met');
  assert.equal(await gateOf(binary), 'unknown', 'six of its ten users could not build a request');
});

test('a rare error of the simulation is only a caution', async () => {
  const users = ['START', 'END'].flatMap((event) => Array(21).fill(`USER\tBuy\t${event}\t${START_MS}`));
  assert.deepEqual(codesOf(await read(textLog([...users, request(0), `ERROR\tNo attribute\t${START_MS}`]))), [
    'script-errors',
  ]);
});

test('odd names, stray fields and messages that came unasked', async () => {
  const recording = await read(
    textLog([
      request(0).replace('\t\tHome', '\tKO\tOK'),
      request(1, 'KO\tstatus.find.is(201), but actually found 200\textra'),
      `REQUEST\t\tsocket\t${START_MS}\t-9223372036854775808\tOK\t `,
      request(2, 'perhaps'),
      request(3),
    ]),
  );
  assert.deepEqual(
    samplesOf(recording).map(({ label, cause }) => [label, cause]),
    [
      ['KO / OK', ''],
      ['Home', 'status.find.is(201), but actually found 200'],
      ['Home', ''],
    ],
  );
  assert.match(recording.warnings[0].message, /1 bad record.*line 5/);
});

test('neither gzip, CRLF, a byte-order mark nor the size of a read changes a log', async () => {
  const text = logOf('3.9.5');
  assert.deepEqual(
    contentOf(await read(`\uFEFF${String(text).replaceAll('\n', '\r\n')}`)),
    contentOf(await read(text)),
  );
  const whole = contentOf(await read(binary));
  assert.deepEqual(contentOf(await read(gzipSync(binary))), whole);
  for (const windowBytes of [16, 33, 101])
    assert.deepEqual(contentOf(await read(binary, {}, inSlices(1000, 1, windowBytes))), whole);
});

test('two logs in one file are said to be two', async () => {
  for (const log of [binary, logOf('3.9.5')]) {
    const recording = await read(Buffer.concat([log, log]));
    assert.equal(countBy(recording, ({ kind }) => kind).request, 108);
    assert.ok(codesOf(recording).includes('appended-runs'));
  }
});

test('--by group makes a label of each group', async () => {
  const counts = countBy(await read(binary, { choice: { by: 'group' } }), ({ kind, label }) => `${kind} ${label}`);
  assert.deepEqual([counts['request Checkout'], counts['request Checkout / Card']], [12, 12]);
});

test('--by scenario makes a label of each scenario, where the log can tell', async () => {
  const choice = { by: 'scenario' };
  const counted = async (log) => countBy(await read(log, { choice }), ({ kind, label }) => `${kind} ${label}`);
  for (const version of ['2.1.7', '2.3.1', '3.3.1']) {
    const counts = await counted(logOf(version));
    // 2.1 counts a request that it could not build.
    assert.deepEqual([counts['request Buy'], counts['request Browse']], [36, version === '2.1.7' ? 24 : 18], version);
  }
  const alone = (name, ...requests) => [
    `USER\t${name}\tSTART\t${START_MS}`,
    ...requests,
    `USER\t${name}\tEND\t${START_MS}`,
  ];
  const inTurn = textLog([...alone('Buy', request(0), request(1)), ...alone('Browse', request(2))]);
  assert.deepEqual(await counted(inTurn), { 'request Buy': 2, 'request Browse': 1 });
  for (const log of [binary, logOf('3.9.5')])
    await refuses(read(log, { choice }), /"Buy" and "Browse" ran at the same time.*--by group/);
});

test('scenarios that overlap are told apart by when their users ran, or by a group around each', async () => {
  const choice = { by: 'scenario' };
  const labelsIn = async (...lines) =>
    samplesOf(await read(textLog(lines), { choice })).flatMap(({ kind, label }) => (kind === 'request' ? label : []));
  const user = (name, event, atMs) => `USER\t${name}\t${event}\t${START_MS + atMs}`;
  const sent = (groups, atMs) => `REQUEST\t${groups}\tHome\t${START_MS + atMs}\t${START_MS + atMs + 50}\tOK\t `;
  const group = (name) => `GROUP\t${name}\t${START_MS}\t${START_MS + 900}\t50\tOK`;
  const both = [user('Buy', 'START', 0), user('Browse', 'START', 20)];

  assert.deepEqual(await labelsIn(...both, sent('', 10), user('Buy', 'END', 70), sent('', 30)), ['Buy', 'Browse']);
  assert.deepEqual(
    await labelsIn(
      ...both,
      sent('Browse', 30),
      sent('Buy,Browse', 40),
      group('Buy,Browse'),
      group('Buy'),
      group('Browse'),
    ),
    ['Browse', 'Buy'],
  );
  const unknown = /ran at the same time.*one group of its name/;
  // The buyer browses first.
  await refuses(labelsIn(...both, sent('Browse', 30), sent('Browse', 40), group('Browse'), group('Browse')), unknown);
  await refuses(labelsIn(...both, sent('Checkout', 30)), unknown);
  await refuses(labelsIn(...both, user('Buy', 'END', 70), user('Browse', 'END', 80), sent('', 30)), unknown);
});

test('a cut binary log gives its whole records, and a damaged one is refused', async () => {
  const cut = await read(binary.subarray(0, 1500));
  const samples = samplesOf(cut);
  assert.deepEqual(samples, samplesOf(await read(binary)).slice(0, samples.length));
  assert.match(cut.warnings[0].message, /cut off at record \d+/);
  await refuses(
    read(Buffer.concat([binary.subarray(0, 900), binary.subarray(901)])),
    /Gatling 3.15.1 that cannot be read from record/,
  );
  await refuses(read(binary.subarray(0, 40)), /cut off before its first complete request/);
});

test('no damage to a binary log crashes the reader', async () => {
  const property = fc.asyncProperty(fc.nat(binary.length - 1), fc.nat(255), async (at, byte) => {
    const damaged = Buffer.from(binary).fill(byte, at, at + 1);
    await read(damaged).catch((error) => assert.ok(error instanceof InputError, error.stack));
  });
  await fc.assert(property, { seed: 13, numRuns: 300 });
});
