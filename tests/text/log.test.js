import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { followOutput } from '../../dist/process/log.js';
import { Secrets, withSecrets } from '../../dist/process/secrets.js';
import { maskFolder } from '../../dist/run/secrets.js';
import { workFolder } from '../run/support.js';

const masks = [{ text: 'pässwörd', shown: '${WORD}' }];
const big5 = Buffer.from([0xbf, 0xf9, 0xbb, 0x7e, 0x0a]);
const outputWith = (word) => Buffer.concat([big5, Buffer.from(`錯誤 ${word}\n`)]);

test('a log keeps output of any encoding byte for byte, and masks a secret that comes in pieces', async (t) => {
  const logFile = join(workFolder(t), 'server.log');
  const [pipe, lines] = [new PassThrough(), []];
  const log = withSecrets(new Secrets(masks), () =>
    followOutput([pipe], { logFile, onLine: (line) => lines.push(line) }),
  );
  for (const byte of outputWith('pässwörd')) await setImmediate(pipe.write(Buffer.of(byte)));
  await once(pipe.end(), 'end');
  log.close();
  assert.deepEqual(readFileSync(logFile), outputWith('${WORD}'));
  assert.equal(lines.at(-1), '錯誤 pässwörd');
  assert.match(log.lastOutput(), /\| 錯誤 \$\{WORD\}$/);
});

test('so does a log that a hook has brought', async (t) => {
  const folder = workFolder(t);
  writeFileSync(join(folder, 'remote.log'), outputWith('pässwörd'));
  await withSecrets(new Secrets(masks), () => maskFolder(folder));
  assert.deepEqual(readFileSync(join(folder, 'remote.log')), outputWith('${WORD}'));
});

test('a token that is printed before it is captured is masked, and so is one that ends a very long line', async (t) => {
  const logFile = join(workFolder(t), 'server.log');
  const [pipe, secrets, captured] = [new PassThrough(), new Secrets(masks), []];
  secrets.captures.add(() => captured.forEach((mask) => secrets.add(mask)));
  const log = withSecrets(secrets, () => followOutput([pipe], { logFile }));
  const long = 'x'.repeat(70_000);
  for (const piece of ['issued tk-early\n', `${long}päss`, 'wörd\n']) await setImmediate(pipe.write(piece));
  captured.push({ text: 'tk-early', shown: '{{token}}' });
  await once(pipe.end(), 'end');
  log.close();
  assert.equal(readFileSync(logFile, 'utf8'), `issued {{token}}\n${long}\${WORD}\n`);
});

test('a token whose reply comes long after it was printed is masked without waiting for the end', async (t) => {
  const logFile = join(workFolder(t, { 'server.log': '' }), 'server.log');
  const [pipe, secrets, captured] = [new PassThrough(), new Secrets(masks), []];
  secrets.captures.add(() => captured.forEach((mask) => secrets.add(mask)));
  const log = withSecrets(secrets, () => followOutput([pipe], { logFile }));
  t.after(() => log.close());
  async function becomes(text) {
    for (let tries = 0; tries < 200 && readFileSync(logFile, 'utf8') !== text; tries++) await setTimeout(50);
    assert.equal(readFileSync(logFile, 'utf8'), text);
  }
  pipe.write('issued tk-late\nnext\n');
  await becomes('issued tk-late\nnext\n');
  captured.push({ text: 'tk-late', shown: '{{token}}' });
  await becomes('issued {{token}}\nnext\n');
});
