// Starts a service as the extra run does, and reads the calls that its probe writes.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventsIn } from './calls/shop.js';
import { scratchFolder, startProbed, until } from './probed.js';

export async function startRecorded(t, runtime, prepared, variables = {}) {
  const file = join(scratchFolder(t), 'calls.jsonl');
  const files = { LOADLAB_CALLS_FILE: file, LOADLAB_STACKS_FILE: undefined };
  const service = await startProbed(t, runtime, prepared, { ...files, ...variables });
  let ending;
  service.ended.then((result) => (ending = result));
  await until(async () => ending ?? (await service.request('/health')) === 200);
  if (ending) throw new Error(`The service ended: ${ending.printed}`);

  const events = () => (existsSync(file) ? eventsIn(file) : []);
  let count = 0;
  return {
    ...service,
    events,
    /** Gives the reply, the request's event, and the calls that it made, once they have ended. */
    async send(path, options) {
      const label = `Request ${++count}`;
      const headers = { 'Loadlab-Label': label };
      const reply = await fetch(`http://127.0.0.1:${service.port}${path}`, { headers, ...options });
      const sent = { status: reply.status, body: await reply.text() };
      await until(() => {
        const all = events();
        const request = all.find((event) => event.label === label);
        const calls = all.filter((event) => request && event.request === request.id);
        Object.assign(sent, { request, calls });
        return request?.end && calls.every(({ end }) => end);
      });
      return sent;
    },
  };
}

/** `file:line` of the line that has the mark as a word of its own. */
export function findMark(folder, file, mark) {
  const lines = readFileSync(join(folder, file), 'utf8').split(/\r?\n/);
  const index = lines.findIndex((line) => line.split(' ').includes(mark));
  return index < 0 ? undefined : `${file}:${index + 1}`;
}

export const describeLine = ({ frames: [frame] }) => `${frame?.file}:${frame?.line}`;

/** By how much the live heap grows over some requests, after as many to warm up. */
export async function measureGrowth(service, path, count) {
  const measure = async () => {
    await Promise.all(Array.from({ length: count }, () => service.request(path)));
    const sinceMs = Date.now() + 1200;
    const find = () => service.events().find(({ type, timeMs, ms }) => type === 'heap' && timeMs - ms > sinceMs);
    await until(find);
    return find().bytes;
  };
  const before = await measure();
  return (await measure()) - before;
}
