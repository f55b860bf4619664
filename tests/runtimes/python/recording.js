// Starts a Python service whose calls are recorded, and reads those of one request.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { python } from '../../../dist/runtimes/python/attach.js';
import { eventsIn } from '../calls/shop.js';
import { scratchFolder, startProbed, until } from '../probed.js';

export async function startRecorded(t, prepared, variables) {
  const file = join(scratchFolder(t), 'calls.jsonl');
  const service = await startProbed(t, python, prepared, {
    LOADLAB_CALLS_FILE: file,
    PYTHONDONTWRITEBYTECODE: '1',
    NO_PROXY: '127.0.0.1',
    no_proxy: '127.0.0.1',
    ...variables,
  });
  let ending;
  void service.ended.then((how) => (ending = how));
  await until(async () => (assert.equal(ending, undefined), (await service.request('/health')) === 200));

  const events = () => (existsSync(file) ? eventsIn(file) : []);
  let count = 0;
  /** Gives the reply's text, the request's event, and its calls, once each has ended and has passed `isSettled`. */
  async function ask(path, isSettled = () => true) {
    const label = `Ask%20${++count}`;
    const reply = await fetch(`http://127.0.0.1:${service.port}${path}`, { headers: { 'Loadlab-Label': label } });
    const text = await reply.text();
    assert.equal(reply.status, 200, `${text}\n${service.printed()}`);
    let requests, calls;
    await until(() => {
      const all = events();
      requests = all.filter((event) => event.label === label);
      calls = all.filter(
        ({ pid, request }) => requests.length > 0 && pid === requests[0].pid && request === requests[0].id,
      );
      return requests[0]?.end && calls.every((call) => call.end && isSettled(call));
    });
    assert.equal(requests.length, 1);
    return { text, request: requests[0], calls };
  }
  return { ...service, events, ask };
}

export const placeOf = ({ frames: [first] }) => (first ? `${first.file}:${first.line}` : 'nowhere');
