import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readResults } from '../../dist/read/results.js';
import { codesOf, contentOf, countBy, fixture, inSlices, read, refuses, samplesOf } from './support.js';
import { JMETER_COLUMNS, jmeterCsv, jmeterXml, row, rows, xmlSample } from './writers.js';

const kindsOf = (recording) => samplesOf(recording).map(({ kind }) => kind);
const without = (...names) => ({ columns: JMETER_COLUMNS.filter((name) => !names.includes(name)) });
const transaction = {
  label: 'Visit',
  responseMessage: 'Number of samples in transaction : 2, number of failing samples : 0',
};

test('a recorded run has its requests, transactions and sub-results told apart', async () => {
  const recording = await readResults(fixture('jmeter.csv'));
  const expected = [
    ...[
      'transaction Visit: ',
      'request Step: ',
      'request Step-1: ',
      'transaction Покупка: HTTP 503',
      'request Moved: ',
    ],
    ...['sub-result Moved-0: ', 'sub-result Moved-1: ', 'request Busy: HTTP 503'],
    ...['request Binary: Expected "x", but got other text', 'request Reset: SocketException: Connection reset'],
  ];
  assert.deepEqual(
    countBy(recording, ({ kind, label, cause }) => `${kind} ${label}: ${cause}`),
    Object.fromEntries(expected.map((key) => [key, 4])),
  );
  assert.deepEqual([Math.max(...recording.users.values()), recording.loadModel, recording.warnings], [2, 'closed', []]);
});

test('the XML of the same run, with forbidden characters in its bodies, gives the same recording', async () => {
  assert.deepEqual(
    contentOf(await readResults(fixture('jmeter.xml'))),
    contentOf(await readResults(fixture('jmeter.csv'))),
  );
});

test('a recorded file with no header, pipes, dates and sub-results named by URL is read', async () => {
  const recording = await readResults(fixture('jmeter-unusual.csv'));
  assert.deepEqual(
    countBy(recording, ({ kind }) => kind),
    { request: 24, transaction: 8, 'sub-result': 8 },
  );
  assert.deepEqual([recording.hasConnectTimes, recording.warnings], [true, []]);
});

test('a sub-result needs its name, its thread and its time to agree', async () => {
  const parent = row({ label: 'Step' });
  const child = { at: 10, elapsed: 50, label: 'Step-1' };
  const kindOf = async (fields) => kindsOf(await read(jmeterCsv([parent, row({ ...child, ...fields })])))[1];
  assert.equal(await kindOf({}), 'sub-result');
  for (const other of [{ at: 100 }, { elapsed: 500 }, { threadName: 'Users 1-2' }, { label: 'Stop-1' }]) {
    assert.equal(await kindOf(other), 'request', JSON.stringify(other));
  }
});

test('one label can name both a sampler and a sub-result, at any depth', async () => {
  const inside = [
    ['Step', 100],
    ['Step-0', 20],
    ['Step-1', 70],
    ['Step-1-0', 30],
  ].map(([label, elapsed]) => row({ label, elapsed }));
  const recording = await read(jmeterCsv([...inside, row({ at: 100, label: 'Step-1' })]));
  assert.deepEqual(kindsOf(recording), ['request', 'sub-result', 'sub-result', 'sub-result', 'request']);
});

test("a transaction's children are requests, whatever their names", async () => {
  const children = [0, 1].map((number) => row({ at: number * 50, elapsed: 50, label: `Visit-${number}` }));
  assert.deepEqual(kindsOf(await read(jmeterCsv([row(transaction), ...children]))), [
    'transaction',
    'request',
    'request',
  ]);
});

test('without messages, a transaction is told by its lack of data and URL, with a warning', async () => {
  const records = [
    row(),
    row({ at: 100, dataType: '', URL: 'https://example.com/304' }),
    row({ ...transaction, dataType: '' }),
  ];
  const recording = await read(jmeterCsv(records, without('responseMessage')));
  assert.deepEqual(
    [kindsOf(recording), codesOf(recording)],
    [['request', 'request', 'transaction'], ['transactions-unclear']],
  );
  assert.deepEqual(codesOf(await read(jmeterCsv(records, without('responseMessage', 'URL')))), [
    'transactions-unclear',
  ]);
});

test('transactions count as requests, with a warning, when there is nothing else', async () => {
  const recording = await read(jmeterCsv(rows(2, () => transaction)));
  assert.deepEqual([kindsOf(recording), codesOf(recording)], [['request', 'request'], ['only-transactions']]);
  assert.deepEqual(codesOf(await read(jmeterCsv([...rows(2, () => transaction), row()]))), [
    'transactions-without-requests',
  ]);
});

test('the threads of several servers add up, and those of several groups on one server do not', async () => {
  const peakOf = async (names, options, fieldsOf = () => ({})) => {
    const records = names.map((threadName, index) =>
      row({ threadName, grpThreads: 10, allThreads: 30, ...fieldsOf(index) }),
    );
    return Math.max(...(await read(jmeterCsv(records, options))).users.values());
  };
  assert.equal(await peakOf(['Log-in 1-1', 'Check-out 2-1', 'setUp Thread Group 1-1']), 30);
  assert.equal(
    await peakOf(['gen-1:1099-Log-in 1-1', 'gen-2:1099-Log-in 1-7', 'gen-1:1099-Pay 2-1', 'gen-2:1099-Pay 2-1']),
    60,
  );
  assert.equal(
    await peakOf(['A 1-1', 'A 1-1'], { columns: [...JMETER_COLUMNS, 'Hostname'] }, (index) => ({
      Hostname: `h${index}`,
    })),
    60,
  );
  assert.equal(await peakOf(['A 1-1', 'B 2-1'], without('allThreads')), 20);
});

test('a new thread for each arrival shows an open model', async () => {
  assert.equal(
    (await read(jmeterCsv(rows(50, (index) => ({ threadName: `Users 1-${index + 1}`, allThreads: 3 }))))).loadModel,
    'open',
  );
});

test('success is the column, else the status, and never a request without a response', async () => {
  const refused = {
    responseCode: 'Non HTTP response code: java.net.ConnectException',
    responseMessage: 'Non HTTP response message: Refused',
  };
  const records = [
    row({ responseCode: '404' }),
    row(refused),
    row({ success: 'FALSE', responseCode: 'E1', responseMessage: 'Lost' }),
  ];
  const causesOf = async (options) => samplesOf(await read(jmeterCsv(records, options))).map(({ cause }) => cause);
  assert.deepEqual(await causesOf(), ['', 'ConnectException: Refused', 'E1 Lost']);
  assert.deepEqual(await causesOf(without('success')), ['HTTP 404', 'ConnectException: Refused', 'E1 Lost']);
  assert.deepEqual(codesOf(await read(jmeterCsv(records, without('success', 'responseCode')))), ['success-unknown']);
});

test('without a header, older column sets are recognised and unknown ones are not guessed', async () => {
  const headerless = (...more) =>
    read(jmeterCsv(rows(3), { header: false, columns: [...JMETER_COLUMNS.slice(0, 8), ...more] }));
  const old = await headerless('bytes', 'Latency');
  assert.deepEqual(
    [old.labels, old.warnings],
    [
      [
        {
          name: 'Home',
          kind: 'request',
          receivedBytes: 1500,
          sentBytes: null,
          replies: { count: 3, bytes: 1500, squares: 750_000 },
        },
      ],
      [],
    ],
  );
  const unknown = await headerless('URL', 'bytes', 'Connect');
  assert.deepEqual(
    [samplesOf(unknown).length, unknown.labels[0].receivedBytes, codesOf(unknown)],
    [3, null, ['columns-unknown']],
  );
});

test('a later header may change the columns', async () => {
  const swapped = [
    'timeStamp',
    'Latency',
    ...JMETER_COLUMNS.slice(2).map((name) => (name === 'Latency' ? 'elapsed' : name)),
  ];
  const recording = await read(jmeterCsv(rows(20)) + jmeterCsv(rows(20), { columns: swapped }), {}, inSlices(200));
  assert.deepEqual(
    countBy(recording, ({ latencyMs }) => latencyMs),
    { 100: 40 },
  );
});

test('rows quoted inside a field stay there, wherever the slices fall', async () => {
  const failureMessage = jmeterCsv(rows(10), { header: false });
  const recording = await read(jmeterCsv([row(), row({ failureMessage }), row()]), {}, inSlices(150));
  assert.deepEqual([samplesOf(recording).length, recording.warnings], [3, []]);
});

test('a second run is told from think time and from bursts', async () => {
  const run = (at, firstThread = 1) =>
    [1, 2, 4, 4, 2, 1].map((allThreads, index) =>
      row({ at: at + index * 100, allThreads, threadName: `Users 1-${firstThread + (index % 4)}` }),
    );
  const codes = async (records) => codesOf(await read(jmeterCsv(records)));
  assert.deepEqual(await codes([...run(0), ...run(4000)]), ['appended-runs']);
  assert.deepEqual(await codes([...rows(5), ...rows(5, (index) => ({ at: 90_000 + index }))]), ['appended-runs']);
  assert.deepEqual(await codes([...run(0), ...run(120_000, 5)]), []);
  const burst = (at, threadsLeft) =>
    rows(20, (index) => ({ at: at + index, threadName: `Users 1-${index + 1}`, allThreads: threadsLeft(index) }));
  assert.deepEqual(await codes([...burst(0, () => 20), ...burst(120_000, (index) => 20 - index)]), []);
  assert.deepEqual(await codes(rows(10, (index) => ({ at: index * 90_000 }))), []);
});

test('XML that breaks off gives its complete samples', async () => {
  const whole = jmeterXml([xmlSample(row()), xmlSample(row({ at: 100 }), '<responseData>text</responseData>\n')]);
  for (const [ending, count, line] of [
    ['</testResults>', 2, 7],
    ['</responseData>', 1, 4],
    ['lb="Home" rc="200" rm="OK"', 1, 4],
  ]) {
    const recording = await read(whole.slice(0, whole.lastIndexOf(ending)));
    assert.equal(samplesOf(recording).length, count);
    assert.match(recording.warnings[0].message, new RegExp(`cut off at line ${line},`));
  }
});

test('a bad XML sample is reported with its line, and a missing end tag is refused', async () => {
  const recording = await read(jmeterXml([xmlSample(row()), xmlSample(row({ elapsed: 'x' }))]));
  assert.match(recording.warnings[0].message, /1 bad record.*line 4: its elapsed time t is "x"/);
  await refuses(
    read(jmeterXml([xmlSample(row()).replace('/>', '>'), xmlSample(row())])),
    /never closes the <httpSample> at line 3/,
  );
});

test('XML entities that a document defines are not expanded', async () => {
  const text = jmeterXml([xmlSample(row())])
    .replace('<testResults', '<!DOCTYPE t [<!ENTITY e "big">]>\n$&')
    .replace('Home', '&e;');
  assert.equal((await read(text)).labels[0].name, '&e;');
});
