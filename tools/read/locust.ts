// The lines that locust/loadlab_record.py writes: a heading, one for each request, and each process's users each second.
import type { Collector } from './collect/collector.js';
import { addRequest } from './collect/request.js';
import { groupIn } from './collect/users.js';
import type { ResultFormat } from './format.js';
import { lineScanner } from './lines.js';

const HEADING_OR_REQUEST = /^\s*\{\s*("locust"\s*:\s*"|"startMs"\s*:[^,]*,\s*"latencyMs"|"timeMs"\s*:[^,]*,\s*"users")/;

function recordOf(line: string): Record<string, unknown> | undefined {
  try {
    const record: unknown = JSON.parse(line);
    return typeof record === 'object' && record !== null ? (record as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

const numberOf = (value: unknown): number => (typeof value === 'number' ? value : NaN);

function take(collector: Collector, line: string): string | undefined {
  const record = recordOf(line);
  if (!record) return 'it is not a JSON object';
  const { locust, timeMs, users, worker, startMs, latencyMs, label, failure = null, setup, bytes } = record;
  if (typeof locust === 'string') return void collector.observe('process-start');
  if (typeof timeMs === 'number' && typeof users === 'number')
    return void groupIn(collector.userGroups, String(numberOf(worker)), '').note(timeMs, users, 0);
  if (typeof label !== 'string') return 'its label is missing';
  if (failure !== null && typeof failure !== 'string') return 'its failure is not text';
  // An event may have no response time. If it failed, it was never answered, and like a refused one took none.
  const isUntimed = latencyMs === null;
  return addRequest(collector, {
    startMs: numberOf(startMs),
    latencyMs: isUntimed ? 0 : numberOf(latencyMs),
    label,
    kind: setup === true ? 'setup' : isUntimed && failure === null ? 'untimed' : 'request',
    isRepeat: record.repeat === true,
    failure,
    answered: typeof record.answered === 'boolean' ? record.answered : isUntimed ? false : undefined,
    receivedBytes: numberOf(bytes),
  });
}

export const locustLines: ResultFormat = (head) => {
  if (!HEADING_OR_REQUEST.test(new TextDecoder().decode(head.subarray(0, 1024)))) return undefined;
  return {
    engine: 'locust',
    preamble: { bytes: 0, lines: 0 },
    timeResolutionMs: 1,
    createScanner: (collector) => lineScanner(collector, { take: (line) => take(collector, line) }),
    startsSlice: () => true,
  };
};
