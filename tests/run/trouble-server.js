// A server that misbehaves as its paths say, and keeps what it saw.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { execa } from 'execa';
import { filesNamed, firstRuns, loadlab, readJson, workFolder } from './support.js';

const DRIP = { everyMs: 200, times: 100 };

function drip(socket, opening, drop, closing) {
  let left = DRIP.times;
  socket.write(opening);
  const timer = setInterval(() => (left-- > 0 ? socket.write(drop) : socket.end(closing)), DRIP.everyMs);
  socket.on('close', () => clearInterval(timer));
  return once(socket, 'close').then(
    () => left < 0,
    () => false,
  );
}

/** Answers too slowly for any time-out, in the body or in the headers. Gives whether the client waited for the end. */
export const drips = {
  'drip-body': (socket) => drip(socket, `HTTP/1.1 200 OK\r\nContent-Length: ${DRIP.times}\r\n\r\n`, 'x', ''),
  'drip-headers': (socket) => drip(socket, 'HTTP/1.1 200 OK\r\nContent-Length: 0\r\nX-Drip: ', 'x', '\r\n\r\n'),
};

/** `cutOff` are the label's requests as the server saw them. Their time-out is 3 s. */
export function assertTimedOut(run, label, cutOff) {
  const { failed, succeeded, latencyMs } = run.labels.find(({ name }) => name === label);
  assert.ok(cutOff.length > 0);
  assert.deepEqual([failed, succeeded], [cutOff.length, 0], label);
  assert.ok(latencyMs.all.min > 1500 && latencyMs.all.max < 12_000, `${label} took ${JSON.stringify(latencyMs.all)}`);
  assert.ok(cutOff.every(({ wasAnswered }) => !wasAnswered));
}

/** Under /later/, the first request of each path succeeds, for the trial. With a certificate, it speaks HTTPS. */
export async function troubleServer(t, certificate) {
  const received = [];
  const seen = (wanted) => received.filter(({ path }) => path === wanted);
  async function respond({ url, headers, socket }, response) {
    const [path] = url.split('?');
    const wasTrial = path.startsWith('/later/') && seen(path).length === 0;
    const request = { url, path, headers, timeMs: Date.now(), wasTrial, wasAnswered: false };
    received.push(request);
    const trouble = wasTrial ? '' : path.split('/').at(-1);
    if (Object.hasOwn(drips, trouble)) {
      request.wasAnswered = await drips[trouble](socket);
    } else if (trouble === 'drop' && seen(path).length % 4 === 0) {
      socket.destroy();
    } else {
      request.wasAnswered = true;
      response.writeHead(trouble === 'fail' ? 503 : 200).end('ok');
    }
  }
  const server = certificate ? https.createServer(certificate, respond) : http.createServer(respond);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `${certificate ? 'https' : 'http'}://127.0.0.1:${server.address().port}`, received, seen };
}

/** An authority's file, a certificate that it signed for loopback and one for another name, and one that it did not. */
export async function certificatesIn(cwd) {
  async function make(name, extensions, signer = [], type = 'ec -pkeyopt ec_paramgen_curve:P-256') {
    const args = `req -x509 -newkey ${type} -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
    await execa('openssl', [...args.split(' '), ...extensions.flatMap((each) => ['-addext', each]), ...signer], {
      cwd,
    });
    return { key: readFileSync(join(cwd, `${name}.key`)), cert: readFileSync(join(cwd, `${name}.pem`)) };
  }
  const signer = ['-CA', 'authority.pem', '-CAkey', 'authority.key'];
  const leafFor = (name) => [`subjectAltName=${name}`, 'basicConstraints=critical,CA:FALSE'];
  await make('authority', ['keyUsage=critical,keyCertSign']);
  return {
    authority: join(cwd, 'authority.pem'),
    trusted: await make('trusted', leafFor('IP:127.0.0.1'), signer),
    misnamed: await make('misnamed', leafFor('DNS:example.com'), signer),
    /** Its key is RSA, in the older of the two PEM forms. */
    async client() {
      await make('client', ['basicConstraints=critical,CA:FALSE'], signer, 'rsa:2048');
      await execa('openssl', 'rsa -traditional -in client.key -out client.key'.split(' '), { cwd });
      return { cert: join(cwd, 'client.pem'), key: join(cwd, 'client.key') };
    },
    selfSigned: await make('own', leafFor('IP:127.0.0.1')),
  };
}

/** Runs a scenario, however that ends. */
export async function outcomeOf(t, scenario, { files = {}, env = {} } = {}) {
  const folder = workFolder(t, { ...files, 's.yaml': scenario });
  const { exitCode, all } = await loadlab(folder, ['run', 's.yaml'], { env });
  const [report] = filesNamed(join(folder, 'results'), /^report\.json$/);
  if (!report && exitCode !== 3) throw new Error(all);
  const runs = report ? firstRuns(readJson(report)) : [];
  return { exitCode, all, runs, run: runs[0] };
}

export const countsByCause = ({ errors }) => Object.fromEntries(errors.map(({ cause, count }) => [cause, count]));
