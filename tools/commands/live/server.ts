import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { LiveEvents } from '../../render/common/live-events.js';

const LOOPBACK = '127.0.0.1';
/** Any port, for a tunnel. Another name would be a web site's, which has pointed it at this machine to read the page. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;
/** For open pages to ask for the report, and then to read it. */
const [LONGEST_WAIT_MS, LINGER_MS] = [10_000, 1000];
const FINAL = 'Loadlab-Report';

/** A service worker. A served page may not go to a file, so the browser has to keep the report to show it again. */
const KEEPER = `
async function answer(request) {
  const kept = await caches.match(registration.scope).catch(() => {});
  const response = kept ?? (await fetch(request));
  if (!kept && response.headers.has('${FINAL}'))
    await caches.open('report').then((cache) => cache.put(registration.scope, response.clone())).catch(() => {});
  return response;
}
onfetch = (event) => event.request.mode === 'navigate' && event.respondWith(answer(event.request));
`;

/** Serves one page on loopback, and events to those who have it open. */
export async function serveLive(firstPage: () => string) {
  const listeners = new Set<ServerResponse>();
  /** The last event of each kind, for a page that opens later. */
  const lastEvents = new Map<string, string>();
  /** Other users of the machine can reach the port, but cannot guess this. */
  const home = `/${randomBytes(16).toString('hex')}/`;
  let report: string | undefined;
  let wasVisited = false;

  const server = createServer(({ headers, url = '' }, response) => {
    const answer = (status: number, type: string) =>
      response.writeHead(status, { 'Content-Type': `${type}; charset=utf-8`, 'Cache-Control': 'no-store' });
    const [path = ''] = url.split('?');
    if (!OWN_HOST.test(headers.host ?? '')) return answer(403, 'text/plain').end(`Open this page at ${LOOPBACK}.\n`);
    if (![home, `${home}events`, `${home}keeper.js`].includes(path))
      return answer(404, 'text/plain').end('Open the whole address that loadlab printed.\n');
    wasVisited = true;
    if (path === home && report) response.setHeader(FINAL, 'final');
    if (path === home) return answer(200, 'text/html').end(report ?? firstPage());
    if (path === `${home}keeper.js`) return answer(200, 'text/javascript').end(KEEPER);
    listeners.add(answer(200, 'text/event-stream').on('close', () => listeners.delete(response)));
    return response.write(`:\n\n${[...lastEvents.values()].join('')}`);
  });
  await once(server.listen(0, LOOPBACK), 'listening');

  function send<Kind extends keyof LiveEvents>(kind: Kind, data: LiveEvents[Kind]): void {
    const event = `event: ${kind}\ndata: ${JSON.stringify(data)}\n\n`;
    lastEvents.set(kind, event);
    // A page that has stopped reading skips news, and is not owed it.
    for (const listener of listeners) if (!listener.writableNeedDrain || kind === 'done') listener.write(event);
  }

  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${home}`,
    send,
    isOpen: () => listeners.size > 0,
    /** Serves this file in place of the first page, and has those who are watching load it. */
    async endOn(file: string): Promise<void> {
      report = await readFile(file, 'utf8');
      send('done', null);
      for (const endMs = Date.now() + LONGEST_WAIT_MS; listeners.size > 0 && Date.now() < endMs;) await setTimeout(50);
      if (wasVisited) await setTimeout(LINGER_MS);
    },
    close: () => server.close().closeAllConnections(),
  };
}
