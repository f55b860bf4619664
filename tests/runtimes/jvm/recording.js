// Starts a service as the extra run does, and gives the calls of single requests.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { jvm } from '../../../dist/runtimes/jvm/attach.js';
import { eventsIn } from '../calls/shop.js';
import { faultLine, scratchFolder, startProbed, until } from '../probed.js';

const START_MS = 240_000;
const hooking = { ...jvm, probe: () => jvm.probe({ recordsCalls: true }) };
/** Only the first compiler, as these programs are too short to gain from the second. */
const QUICK = '-XX:TieredStopAtLevel=1';

export async function startRecording(t, program, variables, runtime = hooking) {
  const file = join(scratchFolder(t, { 'calls.jsonl': '' }), 'calls.jsonl');
  const port = await getPort({ host: '127.0.0.1' });
  const env = { PORT: port, LOADLAB_CALLS_FILE: file, LOADLAB_STACKS_FILE: undefined, ...variables };
  env.JAVA_TOOL_OPTIONS = `${QUICK} ${env.JAVA_TOOL_OPTIONS ?? ''}`;
  const service = await startProbed(t, runtime, program, env);
  const get = (path, headers) => fetch(`http://127.0.0.1:${port}${path}`, { headers }).then((reply) => reply.text());
  let ending;
  void service.ended.then((ended) => (ending = ended));
  for (const end = Date.now() + START_MS; (await get('/health').catch(() => null)) === null; await sleep(100)) {
    if (ending || Date.now() > end) throw new Error(`The service did not start. ${ending?.printed}`);
  }

  const events = (type) => eventsIn(file).filter((event) => !type || event.type === type);
  let count = 0;
  /** Sends one request, and waits until it and its calls have ended. */
  async function call(path) {
    const label = `Step%20${++count}`;
    const reply = await get(path, { 'Loadlab-Label': label });
    const find = () => {
      const all = events();
      const requests = all.filter((event) => event.label === label);
      return {
        requests,
        request: requests[0],
        calls: all.filter((event) => event.request && event.request === requests[0]?.id),
      };
    };
    await until(() => find().request?.end && find().calls.every(({ end }) => end));
    return { reply, ...find() };
  }
  const at = (source, mark) => `${source}:${faultLine(join(program.folder, source), mark)}`;
  return { ...service, get, events, call, at };
}

export const placeOf = (frame) => frame && `${frame.file}:${frame.line}`;
export const tookMs = ({ timeMs, end }) => end.timeMs - timeMs;
/** What was called, and from where. */
export const describeCalls = (calls) =>
  calls.map(({ statement, method, url, pool, frames }) => [
    statement ?? pool ?? `${method} ${url}`,
    placeOf(frames[0]),
  ]);

export function toJdbc(address) {
  const { host, pathname, username, password } = new URL(address);
  return `//${host}${pathname}?user=${username}&password=${password}`;
}
