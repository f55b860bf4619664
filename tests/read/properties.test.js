import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { Row } from '../../dist/read/csv/row.js';
import { isPlainOverLines, NOT_PLAIN, recordEnd, splitPlain } from '../../dist/read/csv/split.js';
import { forEachRow } from '../../dist/read/csv/table.js';
import { contentOf, inSlices, read, samplesOf, START_MS } from './support.js';
import * as write from './writers.js';

const seed = 4;
const delimiter = fc.constantFrom(',', ';', '\t', '|');
const awkwardText = (options) => fc.string({ unit: fc.constantFrom(...'ab1 ,;|\t"\r\n#!¬é首😀\\{}<&'), ...options });
const division = fc.record({
  sliceBytes: fc.integer({ min: 50, max: 3000 }),
  windowBytes: fc.integer({ min: 1, max: 700 }),
  threads: fc.constant(1),
});

test('whatever the fast path takes, csv-parse splits in the same way', () => {
  let taken = 0;
  const property = fc.property(awkwardText({ minLength: 1, maxLength: 24 }), delimiter, (text, delimiter) => {
    const row = new Row();
    row.pointAt(Buffer.from(`${text}\n"",,`));
    const [code, end] = [delimiter.charCodeAt(0), Buffer.byteLength(text)];
    const stop = recordEnd(row.bytes, 0, end, code);
    const isPlain = splitPlain(row, 0, code) !== NOT_PLAIN || (stop <= end && isPlainOverLines(row, 0, stop, code));
    if (!isPlain || stop === 0) return;
    taken++;
    assert.deepEqual(row.texts(), parse(text, { delimiter, to: 1 })[0]);
  });
  fc.assert(property, { seed, numRuns: 5000 });
  assert.ok(taken > 2000, `only ${taken} records were plain`);
});

test('any well-formed CSV gives the rows that csv-parse gives', () => {
  const table = fc.array(fc.array(awkwardText(), { minLength: 3, maxLength: 3 }), { minLength: 1 });
  const lineBreak = fc.constantFrom('\n', '\r\n', '\r');
  const property = fc.property(table, delimiter, lineBreak, fc.boolean(), (records, delimiter, lineBreak, quoted) => {
    const text = stringify(records, { delimiter, record_delimiter: lineBreak, quoted, quoted_match: /[\r\n]/ });
    const rows = [];
    forEachRow(Buffer.from(text), { delimiter, isPadded: false }, (cells) => void rows.push(cells));
    assert.deepEqual(rows, parse(text, { delimiter }));
  });
  fc.assert(property, { seed, numRuns: 500 });
});

const request = fc.record({
  at: fc.nat(20_000),
  durationMs: fc.nat(5000),
  connectMs: fc.nat(50),
  label: fc.oneof(
    fc.constantFrom('Home', 'https://example.com/a?b=1&c=2'),
    awkwardText().map((text) => `(${text})`),
  ),
  status: fc.constantFrom('200', '200', '404', '503'),
});

function asRow({ at, durationMs, connectMs, label, status }) {
  const success = String(status === '200');
  return write.row({ at, elapsed: durationMs + connectMs, Connect: connectMs, label, responseCode: status, success });
}

function asPoints({ at, durationMs, connectMs, label, status }) {
  const [failed, tags] = [Number(status !== '200'), { name: label, status }];
  return write.requestPoints({
    at: at + durationMs + connectMs,
    duration: durationMs,
    blocked: connectMs,
    failed,
    tags,
  });
}

const csvDialect = fc.record({
  delimiter,
  record_delimiter: fc.constantFrom('\n', '\r\n'),
  quoted: fc.boolean(),
  bom: fc.boolean(),
});
const jmeterTime = fc.constantFrom(String, (ms) =>
  new Date(ms)
    .toISOString()
    .replace(/T(.*)Z/, ' $1')
    .replaceAll('-', '/'),
);
const k6Time = fc.constantFrom(
  String,
  (ms) => `${ms}000`,
  (ms) => `${ms}000000`,
  (ms) => write.rfc3339(ms, -3),
);
const columnOrder = fc.shuffledSubarray(write.JMETER_COLUMNS, { minLength: write.JMETER_COLUMNS.length });
const writer = fc.oneof(
  fc
    .tuple(
      csvDialect,
      jmeterTime,
      fc.oneof(
        columnOrder.map((columns) => ({ columns })),
        fc.constant({ header: false }),
      ),
    )
    .map(
      ([dialect, timeOf, layout]) =>
        (requests) =>
          write.jmeterCsv(
            requests.map(asRow).map((row) => ({ ...row, timeStamp: timeOf(row.timeStamp) })),
            { ...dialect, ...layout },
          ),
    ),
  fc.constant((requests) => write.jmeterXml(requests.map(asRow).map((row) => write.xmlSample(row)))),
  fc
    .record({
      layout: fc.constantFrom(...Object.values(write.k6Layouts)),
      offsetHours: fc.integer({ min: -11, max: 12 }),
    })
    .map((options) => (requests) => write.k6Json(requests.flatMap(asPoints), options)),
  fc.tuple(csvDialect, k6Time).map(
    ([dialect, timeOf]) =>
      (requests) =>
        write.k6Csv(requests.flatMap(asPoints), { ...dialect, timeOf }),
  ),
);

test('one set of requests gives the same samples in every format and dialect, however it is divided', async () => {
  const requests = fc.array(request, { minLength: 1, maxLength: 30, size: 'max' });
  const property = fc.asyncProperty(
    requests,
    writer,
    division,
    fc.boolean(),
    async (requests, textOf, division, isGzip) => {
      const text = textOf(requests);
      const recording = await read(isGzip ? gzipSync(text) : text, { timeZone: 'UTC' }, division);
      const expected = requests.map(({ at, durationMs, connectMs, label, status }) => {
        const cause = status === '200' ? '' : `HTTP ${status}`;
        return { startMs: START_MS + at, latencyMs: durationMs + connectMs, connectMs, label, kind: 'request', cause };
      });
      assert.deepEqual(samplesOf(recording), expected);
      assert.deepEqual(recording.warnings, []);
    },
  );
  await fc.assert(property, { seed, numRuns: 250 });
});

/** A sampler with its sub-results, on a thread of its own. */
function family([request, children], index) {
  const parent = { ...asRow(request), threadName: `gen-${index % 2}-Users 1-${index}`, allThreads: index % 7 };
  const child = (number) => ({ ...parent, label: `${parent.label}-${number}`, elapsed: parent.elapsed >> 1 });
  const lateness = { success: 'false', responseCode: '200', failureMessage: `Took ${request.durationMs} of 50 ms` };
  return [
    request.connectMs < 9 ? { ...parent, ...lateness } : parent,
    ...Array.from({ length: children }, (_, number) => child(number)),
  ];
}

test('the whole recording is the same in any order of rows', async () => {
  const rows = fc
    .array(fc.tuple(request, fc.nat(2)), { minLength: 1, maxLength: 25, size: 'max' })
    .map((all) => all.flatMap(family));
  const orders = rows.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
  const property = fc.asyncProperty(orders, division, async ([written, shuffled], division) => {
    assert.deepEqual(
      contentOf(await read(write.jmeterCsv(shuffled), {}, division)),
      contentOf(await read(write.jmeterCsv(written))),
    );
  });
  await fc.assert(property, { seed, numRuns: 60 });
});

test('a damaged file gives the same recording and line numbers, however it is divided', async () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(40), awkwardText({ maxLength: 2 })), {
    minLength: 1,
    maxLength: 3,
  });
  const requests = fc.array(request, { minLength: 10, maxLength: 20 });
  const property = fc.asyncProperty(requests, writer, damage, division, async (requests, textOf, damage, division) => {
    const text = damage.reduce((text, [place, length, insert]) => {
      const at = 400 + (place % (text.length - 400));
      return text.slice(0, at) + insert + text.slice(at + length);
    }, textOf(requests));
    const outcome = (reading) =>
      reading.then(contentOf, (error) => {
        assert.equal(error.exitCode, 2, error.stack);
        return error.message.replace(/^.*file-\d+/, '');
      });
    assert.deepEqual(await outcome(read(text, {}, division)), await outcome(read(text)));
  });
  await fc.assert(property, { seed, numRuns: 150 });
});

test('worker threads give what one thread gives', async () => {
  const requests = fc
    .sample(request, { seed, numRuns: 500 })
    .map((sample) => ({ ...sample, label: `Page ${sample.at % 5}` }));
  const extras = ({ at, status }) => [
    write.point('checks', at, Number(status === '200')),
    write.point('cart', at, at % 9),
  ];
  const jmeter = write.jmeterCsv(requests.map((sample, index) => [sample, index % 3]).flatMap(family));
  const k6 = write.k6Json(requests.flatMap((sample) => [...asPoints(sample), ...extras(sample)]));
  // Long enough that the workers have started before this thread is through.
  for (const text of [`${jmeter}broken\n`.repeat(20), `${k6}broken\n`.repeat(8)]) {
    const onProgress = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4);
    const threaded = await read(text, { onProgress }, inSlices(text.length >> 7, 3));
    assert.deepEqual(contentOf(threaded), contentOf(await read(text)));
  }
});
